package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.PoolPass;
import dev.sarm.cpu.Winograd;
import dev.sarm.spi.Memory;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The tile kernels as plain loops, for a JVM without the Vector API. A "vector" is four neighbouring values. */
final class FloatPlainTiles extends FloatTiles {
    private static final int L = 4;
    private static final double[][][] INPUT = {Winograd.input(6), Winograd.input(8)};
    private static final double[][][][] OUTPUT = {outputs(6), outputs(8)};

    FloatPlainTiles() {
        super(L);
    }

    private static double[][][] outputs(int points) {
        return IntStream.range(1, points)
                .mapToObj(step -> Winograd.output(points, step))
                .toArray(double[][][]::new);
    }

    /** Two rows by four columns of sums, with their six operands, fill the sixteen registers. */
    @Override
    int multiplyRows(
            int rows,
            int width,
            int depth,
            int[] offsets,
            float[] a,
            int aAt,
            float[] b,
            int bAt,
            float[] c,
            int cAt,
            int cStride) {
        for (int n = 0; n < width; n += L) {
            float c00 = 0, c01 = 0, c02 = 0, c03 = 0, c10 = 0, c11 = 0, c12 = 0, c13 = 0;
            for (int k = 0, j = bAt + n; k < depth; k++, j += width) {
                int i = aAt + offsets[k];
                float a0 = a[i], a1 = a[i + L];
                float b0 = b[j], b1 = b[j + 1], b2 = b[j + 2], b3 = b[j + 3];
                c00 += a0 * b0;
                c01 += a0 * b1;
                c02 += a0 * b2;
                c03 += a0 * b3;
                c10 += a1 * b0;
                c11 += a1 * b1;
                c12 += a1 * b2;
                c13 += a1 * b3;
            }
            store(c, cAt + n, c00, c01, c02, c03);
            store(c, cAt + n + cStride, c10, c11, c12, c13);
        }
        return 2;
    }

    private static void store(float[] out, int at, float v0, float v1, float v2, float v3) {
        out[at] = v0;
        out[at + 1] = v1;
        out[at + 2] = v2;
        out[at + 3] = v3;
    }

    @Override
    void inputLines(
            int points,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip) {
        apply(INPUT[points / 8], count, in, inAt, inStep, inSkip, out, outAt, outStep, outSkip);
    }

    @Override
    void outputLines(
            int points,
            int results,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip) {
        apply(OUTPUT[points / 8][results - 1], count, in, inAt, inStep, inSkip, out, outAt, outStep, outSkip);
    }

    private void apply(
            double[][] matrix,
            int count,
            float[] in,
            int inAt,
            int inStep,
            int inSkip,
            float[] out,
            int outAt,
            int outStep,
            int outSkip) {
        int points = matrix[0].length;
        float[] line = new float[points * L];
        for (int done = 0; done < count; done++, inAt += inSkip, outAt += outSkip) {
            copyVectors(points, in, inAt, inStep, line, 0, L);
            for (int i = 0; i < matrix.length; i++) {
                float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
                for (int j = 0; j < points; j++) {
                    float weight = (float) matrix[i][j];
                    s0 += weight * line[L * j];
                    s1 += weight * line[L * j + 1];
                    s2 += weight * line[L * j + 2];
                    s3 += weight * line[L * j + 3];
                }
                store(out, outAt + i * outStep, s0, s1, s2, s3);
            }
        }
    }

    @Override
    void copyVectors(int count, float[] in, int inAt, int inStep, float[] out, int outAt, int outStep) {
        for (int i = 0, at = inAt; i < count; i++, at += inStep) {
            store(out, outAt + i * outStep, in[at], in[at + 1], in[at + 2], in[at + 3]);
        }
    }

    @Override
    public void addSquares(Memory panel, int pixels, int width, Memory sums) {
        float[] in = array(panel);
        float[] out = array(sums);
        for (int pixel = 0; pixel < pixels; pixel++) {
            for (int n = 0; n < width; n++) {
                float value = in[offset(panel) + pixel * width + n];
                out[offset(sums) + pixel * L + n % L] += value * value;
            }
        }
    }

    @Override
    public void threshold(Memory panel, int pixels, int width, Memory thresholds, Memory norms) {
        float[] values = array(panel);
        float[] fixed = array(thresholds);
        int fixedAt = offset(thresholds);
        for (int pixel = 0, at = offset(panel); pixel < pixels; pixel++, at += width) {
            float norm = array(norms)[offset(norms) + pixel];
            for (int n = 0; n < width; n++) {
                float excess = values[at + n] - fixed[fixedAt + n] - norm;
                values[at + n] = 0.5f * (excess + Math.abs(excess)); // ReLU with no branch to mispredict
            }
        }
    }

    @Override
    void poolWindow(
            PoolPass pass,
            boolean two,
            float[] weights,
            int first,
            int taps,
            float[] in,
            int inAt,
            float[] out,
            int outAt) {
        for (int batch = 0; batch < (two ? 2 : 1); batch++) {
            poolRun(
                    pass,
                    weights,
                    first,
                    taps,
                    in,
                    inAt + batch * pass.sourceBatch(),
                    out,
                    outAt + batch * pass.targetBatch());
        }
    }

    private static void poolRun(
            PoolPass pass, float[] weights, int first, int taps, float[] in, int inAt, float[] out, int outAt) {
        int length = pass.length();
        if (!pass.accumulate()) {
            Arrays.fill(out, outAt, outAt + length, 0);
        }
        for (int tap = 0, at = inAt; tap < taps; tap++, at += pass.sourceStep()) {
            float weight = weights[first + tap];
            for (int i = 0; i < length; i++) {
                float term = weight * in[at + i];
                out[outAt + i] = pass.maximum() ? Math.max(out[outAt + i], term) : out[outAt + i] + term;
            }
        }
    }
}
