package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.ElementKernels;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.util.Arrays;

/** Element-wise kernels as plain loops. The subclass replaces the loops over one row with vector ones. */
class FloatElements implements ElementKernels {
    /** The sigmoid is 0 or 1 to rounding beyond this. */
    static final float SIGMOID_LIMIT = 40;

    static final int DOUBLINGS = 7;

    /** 1 / k for the terms of the series of eʸ − 1 that this precision needs, last first. */
    static final float[] SERIES = new float[Float.BYTES + 4];

    static {
        for (int i = 0; i < SERIES.length; i++) {
            SERIES[i] = (float) (1.0 / (SERIES.length - i));
        }
    }

    private static final int SPLAT_LENGTH = 512;

    /** The rows of a transpose that are being written stay in the first-level cache. */
    private static final int TRANSPOSE_COLUMNS = 64;

    @Override
    public final void fill(double value, View out) {
        for (int row = 0; row < out.rows(); row++) {
            Arrays.fill(array(out), offset(out, row), offset(out, row) + out.columns(), (float) value);
        }
    }

    @Override
    public final void map(Unary function, View in, View out) {
        for (int row = 0; row < out.rows(); row++) {
            map(function, array(in), offset(in, row), array(out), offset(out, row), out.columns());
        }
    }

    /** Math.exp and Math.log may round differently once they are compiled. */
    void map(Unary function, float[] in, int inAt, float[] out, int outAt, int count) {
        for (int i = 0; i < count; i++) {
            float x = in[inAt + i];
            out[outAt + i] = switch (function) {
                case SQRT -> (float) Math.sqrt(x);
                case EXP -> (float) StrictMath.exp(x);
                case LOG -> (float) StrictMath.log(x);
                case SIGMOID -> sigmoid(x);
                case STEP -> x > 0 ? 1 : 0;
                case RECIPROCAL_OR_ZERO -> Math.abs(x) < Float.MIN_NORMAL ? 0 : 1 / x;
            };
        }
    }

    /** With u = exp(−x / 128) − 1 from its series, each u (2 + u) doubles the exponent and keeps the relative accuracy. */
    private static float sigmoid(float x) {
        float y = Math.min(SIGMOID_LIMIT, Math.max(-SIGMOID_LIMIT, x)) / -(1 << DOUBLINGS);
        float u = 0;
        for (float factor : SERIES) {
            u = y * factor * (1 + u);
        }
        for (int step = 0; step < DOUBLINGS; step++) {
            u *= 2 + u;
        }
        return 1 / (2 + u);
    }

    @Override
    public final void zip(Binary function, View a, View b, View out) {
        int columns = out.columns();
        if (b.columns() == columns) {
            for (int row = 0; row < out.rows(); row++) {
                zip(
                        function,
                        array(a),
                        offset(a, row),
                        array(b),
                        offset(b, row),
                        array(out),
                        offset(out, row),
                        columns);
            }
            return;
        }
        float[] splat = new float[Math.min(columns, SPLAT_LENGTH)];
        for (int row = 0; row < out.rows(); row++) {
            Arrays.fill(splat, array(b)[offset(b, row)]);
            for (int j = 0; j < columns; j += splat.length) {
                zip(
                        function,
                        array(a),
                        offset(a, row) + j,
                        splat,
                        0,
                        array(out),
                        offset(out, row) + j,
                        Math.min(splat.length, columns - j));
            }
        }
    }

    void zip(Binary function, float[] a, int aAt, float[] b, int bAt, float[] out, int outAt, int count) {
        for (int i = 0; i < count; i++) {
            float x = a[aAt + i];
            float y = b[bAt + i];
            out[outAt + i] = switch (function) {
                case ADD -> x + y;
                case SUBTRACT -> x - y;
                case MULTIPLY -> x * y;
                case DIVIDE -> x / y;
                case MAX -> Math.max(x, y);
                case MIN -> Math.min(x, y);
            };
        }
    }

    @Override
    public final void addScaled(double alpha, View a, double beta, View out) {
        for (int row = 0; row < out.rows(); row++) {
            if (alpha == 1 && beta == 0) {
                System.arraycopy(array(a), offset(a, row), array(out), offset(out, row), out.columns());
            } else {
                addScaled(
                        (float) alpha,
                        array(a),
                        offset(a, row),
                        (float) beta,
                        array(out),
                        offset(out, row),
                        out.columns());
            }
        }
    }

    void addScaled(float alpha, float[] a, int aAt, float beta, float[] out, int outAt, int count) {
        for (int i = 0; i < count; i++) {
            out[outAt + i] = alpha * a[aAt + i] + (beta == 0 ? 0 : beta * out[outAt + i]);
        }
    }

    @Override
    public final void transpose(View in, View out) {
        for (int left = 0; left < in.columns(); left += TRANSPOSE_COLUMNS) {
            transpose(
                    1,
                    in.columns(left, Math.min(TRANSPOSE_COLUMNS, in.columns() - left)),
                    array(out),
                    offset(out, left),
                    out.stride());
        }
    }

    /** Four rows at a time, so that each cache line of the target is visited a quarter as often. */
    static void transpose(float factor, View source, float[] out, int outAt, int outStride) {
        float[] in = array(source);
        int stride = source.stride();
        int row = 0;
        for (; row + 4 <= source.rows(); row += 4) {
            for (int from = offset(source, row), end = from + source.columns(), to = outAt + row;
                    from < end;
                    from++, to += outStride) {
                out[to] = factor * in[from];
                out[to + 1] = factor * in[from + stride];
                out[to + 2] = factor * in[from + 2 * stride];
                out[to + 3] = factor * in[from + 3 * stride];
            }
        }
        for (; row < source.rows(); row++) {
            for (int from = offset(source, row), end = from + source.columns(), to = outAt + row;
                    from < end;
                    from++, to += outStride) {
                out[to] = factor * in[from];
            }
        }
    }

    @Override
    public final void addSpectralProduct(boolean conjugate, View a, View b, View out) {
        float[] left = array(a);
        float[] right = array(b);
        float[] sums = array(out);
        float sign = conjugate ? -1 : 1;
        for (int row = 0; row < a.rows(); row++) {
            for (int i = offset(a, row), j = offset(b, row), k = offset(out, row), end = i + a.columns();
                    i < end;
                    i += 2, j += 2, k += 2) {
                float re = left[i];
                float im = sign * left[i + 1];
                sums[k] += re * right[j] - im * right[j + 1];
                sums[k + 1] += re * right[j + 1] + im * right[j];
            }
        }
    }

    @Override
    public final void reduceRows(Reduction function, View in, View out) {
        float[] values = array(in);
        for (int row = 0; row < in.rows(); row++) {
            int from = offset(in, row);
            int to = from + in.columns();
            array(out)[offset(out, row)] = (float)
                    switch (function) {
                        case SUM -> sum(values, from, to);
                        case NORM -> Math.sqrt(sumOfSquares(values, from, to));
                        case NON_ZEROS -> countNonZeros(values, from, to);
                        case MAX -> extreme(1, values, from, to);
                        case MIN -> -extreme(-1, values, from, to);
                        case PEAK -> Math.max(extreme(1, values, from, to), extreme(-1, values, from, to));
                    };
        }
    }

    int countNonZeros(float[] values, int from, int to) {
        int count = 0;
        for (int i = from; i < to; i++) {
            count += values[i] == 0 ? 0 : 1;
        }
        return count;
    }

    private static double sum(float[] values, int from, int to) {
        double sum = 0;
        for (int i = from; i < to; i++) {
            sum += values[i];
        }
        return sum;
    }

    /** Four sums hide the latency of the addition. */
    private static double sumOfSquares(float[] values, int from, int to) {
        double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int i = from;
        for (; i < to - 3; i += 4) {
            double x0 = values[i], x1 = values[i + 1], x2 = values[i + 2], x3 = values[i + 3];
            s0 += x0 * x0;
            s1 += x1 * x1;
            s2 += x2 * x2;
            s3 += x3 * x3;
        }
        for (; i < to; i++) {
            double x = values[i];
            s0 += x * x;
        }
        return s0 + s1 + s2 + s3;
    }

    /** The largest of the values times the sign. */
    private static float extreme(float sign, float[] values, int from, int to) {
        float best = sign * values[from];
        for (int i = from + 1; i < to; i++) {
            if (sign * values[i] > best) {
                best = sign * values[i];
            }
        }
        return best;
    }

    @Override
    public final void quantize(View in, View low, View inverseStep, Memory bytes) {
        for (int row = 0; row < in.rows(); row++) {
            quantize(
                    array(in),
                    offset(in, row),
                    array(low),
                    offset(low, 0),
                    array(inverseStep),
                    offset(inverseStep, 0),
                    HeapMemory.bytes(bytes),
                    offset(bytes) + row * in.columns(),
                    in.columns());
        }
    }

    private static void quantize(
            float[] in,
            int inAt,
            float[] low,
            int lowAt,
            float[] scale,
            int scaleAt,
            byte[] out,
            int outAt,
            int count) {
        for (int i = 0; i < count; i++) {
            out[outAt + i] = (byte) (int) ((in[inAt + i] - low[lowAt + i]) * scale[scaleAt + i] + 0.5f);
        }
    }

    @Override
    public final void dequantize(Memory bytes, View low, View step, View out) {
        for (int row = 0; row < out.rows(); row++) {
            dequantize(
                    HeapMemory.bytes(bytes),
                    offset(bytes) + row * out.columns(),
                    array(low),
                    offset(low, 0),
                    array(step),
                    offset(step, 0),
                    array(out),
                    offset(out, row),
                    out.columns());
        }
    }

    void dequantize(
            byte[] in, int inAt, float[] low, int lowAt, float[] step, int stepAt, float[] out, int outAt, int count) {
        for (int i = 0; i < count; i++) {
            out[outAt + i] = (in[inAt + i] & 0xFF) * step[stepAt + i] + low[lowAt + i];
        }
    }
}
