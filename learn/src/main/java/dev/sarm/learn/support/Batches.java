package dev.sarm.learn.support;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;

/** Mini-batches that go through the signals in a new random order on each pass. */
public final class Batches {
    private final int count;
    private final int size;
    private final IntFunction<Random> randomForPass;
    private int pass = -1;
    private int[] order = new int[0];

    public Batches(int count, int size, IntFunction<Random> randomForPass) {
        this.count = count;
        this.size = size;
        this.randomForPass = randomForPass;
    }

    /** The positions of one round's batch. Those of a pass differ in size by at most one. */
    public int[] of(int round) {
        int perPass = Math.ceilDiv(count, size);
        if (pass != round / perPass) {
            pass = round / perPass;
            order = Sampling.distinct(count, count, randomForPass.apply(pass));
        }
        return part(order, round % perPass, perPass);
    }

    /** One of so many consecutive parts of an order, which differ in size by at most one. */
    public static int[] part(int[] order, long index, int parts) {
        return Arrays.copyOfRange(
                order, (int) (index * order.length / parts), (int) ((index + 1) * order.length / parts));
    }
}
