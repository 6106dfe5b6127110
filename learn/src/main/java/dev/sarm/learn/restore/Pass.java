package dev.sarm.learn.restore;

import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The settings of one pass over a picture, which filters groups of patches with the last estimate as its pilot.
 *
 * @param stride from one reference patch to the next
 * @param kept the share of the noise that the last pass was given that this one is given
 * @param strength multiplies the noise's variance
 * @param gain as in {@code GroupFilter}
 * @param tapering the power of the sine that weighs a patch's pixels
 */
record Pass(PatchSearch search, int stride, double kept, double strength, List<Double> gain, double tapering) {
    private static final List<Double> WIENER = List.of(1.0, -1.0);

    /** 1 − (3g² − 2g³): steeper than Wiener's gain, since the pilot still holds some noise. */
    private static final List<Double> STEEP = List.of(1.0, 0.0, -3.0, 2.0);

    private static final double TAPERING = 0.5;

    /**
     * @param strong whether the noise rivals the picture's contrast, which calls for larger patches and groups
     * @param white whether the noise is white, and so known well enough for a bolder first pass
     */
    static List<Pass> schedule(Denoiser.Effort effort, boolean strong, boolean white) {
        boolean best = effort == Denoiser.Effort.BEST;
        int reach = best ? 32 : 16;
        List<Pass> passes = new ArrayList<>();
        passes.add(first(
                new PatchSearch(strong ? 6 : 5, reach, strong ? 80 : 64),
                best ? 3 : 4,
                white ? (best ? 0.2 : 0.3) : 0.7));
        passes.add(
                new Pass(new PatchSearch(8, reach, (strong && !best) ? 64 : 48), best ? 4 : 5, 1, 1, STEEP, TAPERING));
        if (best) {
            int[] sides = strong ? new int[] {8, 8, 8, 7, 6, 5} : new int[] {8, 7, 6, 6, 5, 4};
            double[] kept = {0.45, 0.6, 0.6, 0.55, 0.5, 0.4};
            for (int i = 0; i < sides.length; i++) {
                passes.add(new Pass(
                        new PatchSearch(sides[i], reach, 44),
                        i < sides.length - 1 ? 4 : 3,
                        kept[i],
                        1.15,
                        WIENER,
                        TAPERING));
            }
        }
        return passes;
    }

    /**
     * The pilot is the noisy picture, whose variance s in each direction includes the noise's, of 1. The gain is
     * 1 − (1 + a) / (s + a), which is 0 for noise alone, and a keeps it finite.
     */
    private static Pass first(PatchSearch search, int stride, double a) {
        return new Pass(search, stride, 1, a, List.of(1.0, -(1 + a) / a), 0);
    }

    /** With patches small enough for a picture of this size to have many, and groups no larger than that. */
    Pass within(int height, int width) {
        int side = Math.min(search.side(), (Math.min(height, width) + 1) / 2);
        PatchSearch fitting = new PatchSearch(side, search.reach(), search.count());
        int count = Math.min(search.count(), fitting.span(height) * fitting.span(width));
        return new Pass(
                new PatchSearch(side, search.reach(), count), Math.min(stride, side), kept, strength, gain, tapering);
    }

    /** The weights along a side of a patch, which knows its middle better than its edges. */
    double[] taper() {
        int side = search.side();

        return IntStream.range(0, side)
                .mapToDouble(x -> Math.pow(Math.sin(Math.PI * (x + 0.5) / side), tapering))
                .toArray();
    }

    GroupFilter filter(NoiseSpectrum noise) {
        double[] taper = taper();
        return new GroupFilter(
                Tensor.table(taper.length, taper.length, (y, x) -> taper[y] * taper[x]),
                search.count(),
                noise.covariance(taper.length),
                gain);
    }
}
