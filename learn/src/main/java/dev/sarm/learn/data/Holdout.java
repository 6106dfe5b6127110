package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.BitSet;
import java.util.stream.IntStream;

/** Unlabelled samples in two parts: those to learn from, and those that are kept to judge the result. */
public record Holdout(Samples kept, Samples heldOut) {
    private static final int RUNS = 32;

    /**
     * Holds out so many samples, in 32 evenly spaced runs. Neighbours, such as the tokens of a text or overlapping
     * patches, then stay on one side, and sorted data are still covered.
     */
    public static Holdout of(Samples samples, int count) {
        int total = samples.count();
        require(count >= 0 && count < total, "cannot hold out %s of %s samples", count, total);
        BitSet held = new BitSet();
        for (long run = 0; run < RUNS; run++) {
            long gaps = (run + 1) * (total - count) / RUNS;
            held.set((int) (gaps + run * count / RUNS), (int) (gaps + (run + 1) * count / RUNS));
        }
        return new Holdout(
                count == 0
                        ? samples
                        : samples.select(IntStream.range(0, total)
                                .filter(position -> !held.get(position))
                                .toArray()),
                samples.select(held.stream().toArray()));
    }

    /** At most so many evenly spread positions below a total. */
    public static int[] spread(int total, int most) {
        int count = Math.min(total, most);
        return IntStream.range(0, count)
                .map(i -> (int) ((long) i * total / count))
                .toArray();
    }
}
