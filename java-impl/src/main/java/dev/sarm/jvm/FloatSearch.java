package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.SearchKernels;
import dev.sarm.spi.Memory;

/** The kernels for large dictionaries, as plain loops. The subclass has the vector form of the products. */
class FloatSearch implements SearchKernels {
    /** The rows of the right side that are multiplied at once, which hides the latency of the sums. */
    static final int GROUP = 4;

    @Override
    public final void dots(Listed a, Listed b, double[] out) {
        int[] starts = new int[GROUP];
        float[] sums = newSums();
        for (int first = 0; first < b.count(); first += GROUP) {
            int count = Math.min(GROUP, b.count() - first);
            for (int j = 0; j < GROUP; j++) {
                starts[j] = offset(b.matrix(), b.rows()[first + Math.min(j, count - 1)]);
            }
            for (int i = 0; i < a.count(); i++) {
                dotGroup(
                        array(a.matrix()),
                        offset(a.matrix(), a.rows()[i]),
                        array(b.matrix()),
                        starts,
                        a.matrix().columns(),
                        sums);
                for (int j = 0; j < count; j++) {
                    out[i * b.count() + first + j] = sums[j];
                }
            }
        }
    }

    /** Room for the results of {@link #dotGroup}, which may use more than those. */
    float[] newSums() {
        return new float[GROUP];
    }

    /** The products of one vector with the rows of a group. */
    void dotGroup(float[] vector, int at, float[] rows, int[] starts, int length, float[] sums) {
        float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        for (int k = 0, r0 = starts[0], r1 = starts[1], r2 = starts[2], r3 = starts[3]; k < length; k++) {
            float value = vector[at + k];
            s0 += value * rows[r0 + k];
            s1 += value * rows[r1 + k];
            s2 += value * rows[r2 + k];
            s3 += value * rows[r3 + k];
        }
        sums[0] = s0;
        sums[1] = s1;
        sums[2] = s2;
        sums[3] = s3;
    }

    @Override
    public final int advance(Step step, Memory products, Memory scales, Memory state, int length, double[] best) {
        update((float) step.amount(), products, scales, state, length);
        float[] values = array(state);
        float noise = (float) step.noise();
        float dependent = (float) step.dependent();
        boolean divide = step.orderRecursive();
        float bestScore = (float) best[0];
        int winner = -1;
        for (int j = 0, at = offset(state); j < length; j++, at++) {
            float score = values[at] * values[at] - noise;
            float divisor = divide ? values[at + length] : 1;
            if (score > bestScore * divisor && values[at + length] > dependent) {
                bestScore = score / divisor;
                winner = j;
            }
        }
        best[0] = bestScore;
        return winner;
    }

    /** The first half of {@link #advance}. */
    void update(float amount, Memory products, Memory scales, Memory state, int length) {
        float[] in = array(products), factors = array(scales), values = array(state);
        for (int j = 0, from = offset(products), scale = offset(scales), at = offset(state); j < length; j++) {
            float u = in[from + j] * factors[scale + j];
            values[at + j] -= amount * u;
            values[at + length + j] -= u * u;
        }
    }
}
