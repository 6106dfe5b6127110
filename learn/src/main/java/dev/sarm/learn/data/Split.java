package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.support.Sampling;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Labelled data cut at random into a part to train on and a part to test on. Every class is in the first. */
public final class Split {
    private final Dataset all;
    private final int[] trained;
    private final int[] held;

    private interface Rule {
        /** Whether to test on the sample at this place in a random order of its class. */
        boolean holdsOut(int place, int classSize);
    }

    private Split(Dataset all, long seed, Rule rule) {
        this.all = all;
        Labels labels = all.labels();
        int[] sizes = labels.classSizes();
        int[] seen = new int[sizes.length];
        int[] order = Sampling.distinct(labels.count(), labels.count(), new Random(seed));
        // In a loop of their own, these reads miss the cache side by side.
        int[] classes = Arrays.stream(order).map(labels::classOf).toArray();
        BitSet heldOut = new BitSet(order.length);
        for (int i = 0; i < order.length; i++) {
            if (rule.holdsOut(seen[classes[i]]++, sizes[classes[i]])) {
                heldOut.set(order[i]);
            }
        }
        held = heldOut.stream().toArray();
        heldOut.flip(0, order.length);
        trained = heldOut.stream().toArray();
    }

    /** Tests on this share of each class, rounded to the nearest sample. */
    public static Split holdOut(Dataset all, double share, long seed) {
        require(share > 0 && share < 1, "the share to hold out must be above 0 and below 1, not %s", share);
        return new Split(all, seed, (place, size) -> place >= Math.max(1, size - Math.round(share * size)));
    }

    /** Trains on so many samples of each class, and tests on the rest. */
    public static Split perClass(Dataset all, int count, long seed) {
        require(count >= 1, "at least 1 sample of each class is needed for training, not %s", count);
        int[] sizes = all.labels().classSizes();
        for (int label = 0; label < sizes.length; label++) {
            require(
                    sizes[label] >= count,
                    "class '%s' has only %s samples, and %s of each were asked for",
                    all.labels().classes().get(label),
                    sizes[label],
                    count);
        }
        return new Split(all, seed, (place, size) -> place >= count);
    }

    /** The splits of cross-validation. Each sample is tested once, unless it is alone in its class. */
    public static List<Split> folds(Dataset all, int count, long seed) {
        require(count >= 2, "cross-validation needs at least 2 folds, not %s", count);
        return IntStream.range(0, count)
                .mapToObj(fold -> new Split(all, seed, (place, size) -> size > 1 && place % count == fold))
                .filter(split -> split.held.length > 0)
                .toList();
    }

    public Dataset train() {
        return all.select(trained);
    }

    public int testCount() {
        return held.length;
    }

    public Dataset test() {
        require(held.length > 0, "the split leaves none of the %s samples to test on", trained.length);
        return all.select(held);
    }
}
