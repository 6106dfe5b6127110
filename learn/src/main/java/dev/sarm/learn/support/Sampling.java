package dev.sarm.learn.support;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded random choices. {@link Random}'s sequence is fixed by its specification, so it is the same on every JDK. */
public final class Sampling {
    private Sampling() {}

    /** {@code count} distinct numbers below {@code total}, in random order. */
    public static int[] distinct(int total, int count, Random random) {
        int[] order = IntStream.range(0, total).toArray();
        for (int i = 0; i < count; i++) {
            int other = i + random.nextInt(total - i);
            int chosen = order[other];
            order[other] = order[i];
            order[i] = chosen;
        }
        return Arrays.copyOf(order, count);
    }

    /** A matrix of values drawn evenly from -1 to 1. */
    public static Tensor uniform(int rows, int columns, Random random) {
        double[] values = new double[Shape.of(rows, columns).size()];
        Arrays.setAll(values, i -> 2 * random.nextFloat() - 1);
        return Tensor.of(values, rows, columns);
    }
}
