package dev.sarm.learn.restore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Measures noise that need not be white, at the middle frequencies of an image's flattest blocks. Compression and a
 * camera's processing take away the high frequencies, and the picture itself fills the low ones.
 */
final class FlatBlocks {
    private static final int SIDE = 8;
    private static final int SAMPLED = 8000;
    private static final int FEWEST = 500;

    /** The sums of a frequency's two indices that count as the middle. */
    private static final int LOWEST = 3;

    private static final int HIGHEST = 7;

    /** A channel is clipped at an end of its range that holds this share of its values. */
    private static final double PILE = 0.001;

    /** Blocks within this share of the range from such an end have lost some of their noise. */
    private static final double MARGIN = 0.08;

    private static final double[][] COSINES = IntStream.range(0, SIDE)
            .mapToObj(k -> IntStream.range(0, SIDE)
                    .mapToDouble(x -> Math.sqrt((k == 0 ? 1.0 : 2.0) / SIDE) * Math.cos(Math.PI * k * (x + 0.5) / SIDE))
                    .toArray())
            .toArray(double[][]::new);

    /** The frequencies form two interleaved halves. Each is measured where the other is weak, lest weak noise be picked. */
    private final List<Half> first = new ArrayList<>();

    private final List<Half> second = new ArrayList<>();

    /**
     * @param middle the mean square at this half's middle frequencies
     * @param rest the energy of the other half
     */
    private record Half(double middle, double rest) {}

    private record Range(double low, double high) {
        /** Where a block's mean must lie for its noise to be whole. */
        static Range unclipped(float[] plane) {
            float low = plane[0];
            float high = plane[0];
            for (float value : plane) {
                low = Math.min(low, value);
                high = Math.max(high, value);
            }
            int atLow = 0;
            int atHigh = 0;
            for (float value : plane) {
                atLow += value == low ? 1 : 0;
                atHigh += value == high ? 1 : 0;
            }
            double margin = MARGIN * ((double) high - low);
            double pile = 1 + PILE * plane.length;
            return new Range(low + (atLow > pile ? margin : 0), high - (atHigh > pile ? margin : 0));
        }
    }

    FlatBlocks(Planes image, Random random) {
        if (image.height < SIDE || image.width < SIDE) {
            return;
        }
        List<Range> ranges = Arrays.stream(image.values).map(Range::unclipped).toList();
        for (int corner : image.sample(SAMPLED, SIDE, random)) {
            double[] energies = new double[SIDE * SIDE];
            boolean whole = true;
            for (int plane = 0; whole && plane < image.values.length; plane++) {
                double mean = addEnergies(image.values[plane], corner, image.width, energies);
                whole = mean >= ranges.get(plane).low && mean <= ranges.get(plane).high;
            }
            if (whole) {
                add(energies, image.values.length);
            }
        }
        first.sort(Comparator.comparingDouble(Half::rest));
        second.sort(Comparator.comparingDouble(Half::rest));
    }

    /** Adds the squares of a block's DCT, and returns its mean. A block that is the same everywhere adds exactly 0. */
    private static double addEnergies(float[] plane, int corner, int width, double[] energies) {
        double origin = plane[corner];
        double[] across = new double[SIDE * SIDE];
        for (int y = 0; y < SIDE; y++) {
            for (int k = 0; k < SIDE; k++) {
                for (int x = 0; x < SIDE; x++) {
                    across[k * SIDE + y] += COSINES[k][x] * (plane[corner + y * width + x] - origin);
                }
            }
        }
        double mean = origin;
        for (int at = 0; at < energies.length; at++) {
            double coefficient = 0;
            for (int y = 0; y < SIDE; y++) {
                coefficient += COSINES[at / SIDE][y] * across[at % SIDE * SIDE + y];
            }
            energies[at] += coefficient * coefficient;
            mean += at == 0 ? coefficient / SIDE : 0;
        }
        return mean;
    }

    private void add(double[] energies, int channels) {
        double[] all = new double[2];
        double[] middle = new double[2];
        int[] counts = new int[2];
        for (int at = 1; at < energies.length; at++) {
            int down = at / SIDE;
            int across = at % SIDE;
            int half = (down + across / 2) % 2;
            all[half] += energies[at];
            if (down + across >= LOWEST && down + across <= HIGHEST) {
                middle[half] += energies[at];
                counts[half] += channels;
            }
        }
        if (all[0] + all[1] > 0) {
            first.add(new Half(middle[0] / counts[0], all[1]));
            second.add(new Half(middle[1] / counts[1], all[0]));
        }
    }

    /** In the blocks between two shares, counted from the flattest. It is 0 if there are too few to tell. */
    double deviation(double from, double to) {
        return first.size() < FEWEST
                ? 0
                : Math.sqrt(IntStream.range((int) (from * first.size()), (int) (to * first.size()))
                        .mapToDouble(rank -> (first.get(rank).middle + second.get(rank).middle) / 2)
                        .average()
                        .orElseThrow());
    }
}
