package dev.sarm.learn.confidence;

import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;

/** The values that some measure took on samples of the known classes, for telling how rarely it is as low as another. */
final class Tail {
    private final double[] sorted;

    Tail(double[] values) {
        sorted = values.clone();
        Arrays.sort(sorted);
    }

    static Tail read(Weights stored, String name) {
        return new Tail(stored.get(name, stored.rows(name)).toDoubleArray());
    }

    Tensor toTensor() {
        return Tensor.of(sorted, sorted.length);
    }

    /**
     * The share of new samples of those classes that would have at most this value: (1 + those here that do) / (1 + all).
     * Below them all it keeps falling, at the exponential rate at which it fell from their median.
     */
    double shareUpTo(double value) {
        int count = sorted.length;
        if (value < sorted[0]) {
            int middle = count / 2;
            return Math.pow(middle + 2.0, (value - sorted[0]) / (sorted[middle] - sorted[0])) / (count + 1);
        }
        int atMost = 0;
        for (int step = Integer.highestOneBit(count); step > 0; step /= 2) {
            atMost += atMost + step <= count && sorted[atMost + step - 1] <= value ? step : 0;
        }
        return (atMost + 1.0) / (count + 1);
    }
}
