package dev.sarm.learn.head;

import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;

/**
 * The passes that each part of the samples runs alone, before the parts' weights are averaged.
 *
 * @param attempt counts the restarts, each of which halves the step
 * @param batches in a pass over one part
 * @param passes in the whole attempt, of which this round runs those from {@code from} to below {@code to}
 */
record Round(int attempt, int batches, int passes, int from, int to) {
    Tensor toTensor() {
        return Tensor.of(new double[] {attempt, batches, passes, from, to}, 5);
    }

    static Round read(Weights arguments) {
        int[] values = Arrays.stream(arguments.get("round", 5).toDoubleArray())
                .mapToInt(value -> (int) value)
                .toArray();
        return new Round(values[0], values[1], values[2], values[3], values[4]);
    }
}
