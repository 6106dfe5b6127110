package dev.sarm.learn.support;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded random choices. {@link Random}'s sequence is fixed by its specification, so it is the same on every JDK. */
public final class Sampling {
    private Sampling() {}

    /** Random choices that depend only on a seed and a number, so that work that is resumed or done again makes the same ones. */
    public static Random stream(long seed, long number) {
        return new Random(new SplittableRandom(seed + number * 0x632BE59BD9B4E019L).nextLong());
    }

    /** {@code count} distinct numbers below {@code total}, in random order. */
    public static int[] distinct(int total, int count, Random random) {
        int[] order = IntStream.range(0, total).toArray();
        int[] chosen = new int[count];
        // A draw waits for all earlier stores, so drawing first lets the swaps miss the cache side by side.
        Arrays.setAll(chosen, i -> i + random.nextInt(total - i));
        for (int i = 0; i < count; i++) {
            int other = chosen[i];
            chosen[i] = order[other];
            order[other] = order[i];
        }
        return chosen;
    }

    /** A matrix of values drawn evenly from -1 to 1. */
    public static Tensor uniform(int rows, int columns, Random random) {
        return Tensor.table(rows, columns, (row, column) -> 2 * random.nextFloat() - 1);
    }

    /** A float32 matrix of Gaussian rows, each scaled to unit norm. */
    public static Tensor directions(int rows, int columns, Random random) {
        double[] row = new double[columns];
        return Tensor.build(DType.FLOAT32, Shape.of(rows, columns), values -> {
            for (int index = 0; index < rows; index++) {
                Arrays.setAll(row, i -> random.nextGaussian());
                double norm =
                        Math.sqrt(Arrays.stream(row).map(value -> value * value).sum());
                Arrays.setAll(row, i -> row[i] / norm);
                Buffers.copy(DoubleBuffer.wrap(row), 0, values, index * columns, columns);
            }
        });
    }
}
