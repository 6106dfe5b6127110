package dev.sarm.jvm;

import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A DFT as a product of sparse real matrices, one for each radix of Stockham's algorithm. Entry 2 p + 1 of a vector is
 * the imaginary part of element p. The transposed stages, in reverse, give the inverse times the length.
 */
final class FourierStages {
    private FourierStages() {}

    /** The prime factors, with pairs of twos joined. */
    static List<Integer> radices(int length) {
        List<Integer> radices = new ArrayList<>();
        int rest = length;
        for (; rest % 4 == 0; rest /= 4) {
            radices.add(4);
        }
        for (int factor = 2; rest > 1; factor++) {
            for (; rest % factor == 0; rest /= factor) {
                radices.add(factor);
            }
        }
        return radices.isEmpty() ? List.of(1) : radices;
    }

    /** The stages in order. A real input has no imaginary entries, and gets only the frequencies up to half the length. */
    static List<SparseMatrix> of(int length, boolean real) {
        double[] cosines = IntStream.range(0, length)
                .mapToDouble(i -> exactZero(StrictMath.cos(2 * Math.PI * i / length)))
                .toArray();
        double[] sines = IntStream.range(0, length)
                .mapToDouble(i -> exactZero(-StrictMath.sin(2 * Math.PI * i / length)))
                .toArray();
        List<SparseMatrix> stages = new ArrayList<>();
        int done = 1;
        for (int radix : radices(length)) {
            boolean realInput = real && stages.isEmpty();
            int joined = done * radix;
            int groups = length / joined;
            int rows = 2 * (real && joined == length ? length / 2 + 1 : length);
            int[] starts = new int[rows + 1];
            int[] indices = new int[rows * 2 * radix];
            double[] values = new double[indices.length];
            int count = 0;
            for (int row = 0; row < rows; row++) {
                // Frequency k of group j joins frequency k mod done of the groups j + q · groups.
                int group = row / 2 / joined;
                int frequency = row / 2 % joined;
                for (int term = 0; term < 2 * radix; term += realInput ? 2 : 1) {
                    int angle = term / 2 * frequency % joined * groups;
                    int source = (group + term / 2 * groups) * done + frequency % done;
                    indices[count] = realInput ? source : 2 * source + term % 2;
                    values[count] = row % 2 == term % 2 ? cosines[angle] : row % 2 == 0 ? -sines[angle] : sines[angle];
                    count += values[count] == 0 ? 0 : 1;
                }
                starts[row + 1] = count;
            }
            stages.add(SparseMatrix.of(
                    realInput ? length : 2 * length,
                    starts,
                    Arrays.copyOf(indices, count),
                    Tensor.of(Arrays.copyOf(values, count), count)));
            done = joined;
        }
        return stages;
    }

    private static double exactZero(double value) {
        return Math.abs(value) < 1e-15 ? 0 : value;
    }
}
