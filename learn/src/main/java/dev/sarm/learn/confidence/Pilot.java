package dev.sarm.learn.confidence;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Sampling;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** The samples for a second, smaller fit of a head, and others on which that fit gives {@link HeldOut} scores. */
public final class Pilot {
    /** Of more samples than this, it trains on this many or a quarter. */
    private static final int ENOUGH_SAMPLES = 8192;

    private final int[] trained;
    private final int[] held;

    private Pilot(int[] trained, int[] held) {
        this.trained = trained;
        this.held = held;
    }

    /** Every class is trained on. There is none if no class has a sample to spare. */
    public static Optional<Pilot> draw(Labels labels, Random random) {
        int[] order = Sampling.distinct(labels.count(), labels.count(), random);
        int[] places = HeldOut.choose(labels.at(order));
        double share = Math.max(0.25, (double) ENOUGH_SAMPLES / labels.count());
        int[] sizes = labels.classSizes();
        int[] taken = new int[sizes.length];
        IntStream.Builder trained = IntStream.builder();
        for (int place = 0; place < order.length; place++) {
            int label = labels.classOf(order[place]);
            if (Arrays.binarySearch(places, place) < 0 && taken[label]++ < share * sizes[label]) {
                trained.add(order[place]);
            }
        }
        return places.length == 0
                ? Optional.empty()
                : Optional.of(new Pilot(
                        trained.build().sorted().toArray(),
                        Arrays.stream(places).map(place -> order[place]).toArray()));
    }

    public int[] trained() {
        return trained;
    }

    public int[] held() {
        return held;
    }
}
