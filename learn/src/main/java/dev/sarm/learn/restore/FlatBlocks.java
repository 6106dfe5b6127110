package dev.sarm.learn.restore;

import static dev.sarm.learn.restore.NoiseSpectrum.AREA;
import static dev.sarm.learn.restore.NoiseSpectrum.SIDE;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The spectrum of the flattest of some blocks, and of the next flattest. Noise is as strong in both. Texture grows from
 * the one to the other, so a measurement divided by its growth is close to the noise alone.
 *
 * <p>The frequencies form two interleaved halves. Each is measured where the other is weak, lest weak noise be picked.
 */
final class FlatBlocks {
    /** The shares of the blocks at which the two sets end. */
    private static final double FLATTEST = 0.08;

    private static final double NEXT = 0.3;

    /** Few blocks overlap a great deal, so the first set takes this many, up to half of all. */
    private static final int FEWEST = 300;

    /** A frequency with this many times the median of its band holds a pattern. */
    private static final double PEAK = 3;

    private static final int[] HALVES =
            IntStream.range(0, AREA).map(at -> (at / SIDE + at % SIDE / 2) % 2).toArray();

    private final double[] flattest = new double[AREA];
    private final double[] next = new double[AREA];
    private double mean;

    /** The mean over the flattest blocks of the fourth power of each coefficient. */
    private final double[] fourths = new double[AREA];

    /** The frequencies whose two indices have a sum in this range. */
    record Band(int lowest, int highest) {
        static final Band LOW = new Band(1, 2);
        static final Band MIDDLE = new Band(3, 6);
        static final Band HIGH = new Band(9, 14);

        double[] sorted(double[] spectrum) {
            double[] values = new double[AREA];
            int count = 0;
            for (int at = 0; at < AREA; at++) {
                if (ring(at) >= lowest && ring(at) <= highest) {
                    values[count++] = spectrum[at];
                }
            }
            Arrays.sort(values, 0, count);
            return Arrays.copyOf(values, count);
        }

        /** The mean with no value above a limit. */
        double mean(double[] spectrum, double limit) {
            double[] values = sorted(spectrum);
            double sum = 0;
            for (double value : values) {
                sum += Math.min(limit, value);
            }
            return sum / values.length;
        }

        double mean(double[] spectrum) {
            return mean(spectrum, Double.POSITIVE_INFINITY);
        }

        double median(double[] spectrum) {
            double[] values = sorted(spectrum);
            return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
        }
    }

    /**
     * @param coefficients the DCT of each block in turn
     * @param guide the same of the channel that decides which are flat
     * @param blocks those to choose from, at least two
     */
    FlatBlocks(float[] coefficients, float[] guide, int[] blocks) {
        int first = Math.min(blocks.length / 2, Math.max(FEWEST, (int) (FLATTEST * blocks.length)));
        int second = Math.max(2 * first, (int) (NEXT * blocks.length));
        for (int half = 0; half < 2; half++) {
            int other = 1 - half;
            int[] order = sorted(blocks, block -> energy(guide, block, other));
            for (int rank = 0; rank < first; rank++) {
                add(coefficients, order[rank], half, 2, flattest, first);
                add(coefficients, order[rank], half, 4, fourths, first);
                mean += coefficients[order[rank] * AREA] / (2.0 * first * SIDE);
            }
            for (int rank = first; rank < second; rank++) {
                add(coefficients, order[rank], half, 2, next, second - first);
            }
        }
    }

    /** In the rising order of a key, which is compared in float32. */
    static int[] sorted(int[] blocks, IntToDoubleFunction key) {
        long[] keyed = new long[blocks.length];
        for (int i = 0; i < blocks.length; i++) {
            int bits = Float.floatToIntBits((float) key.applyAsDouble(blocks[i]));
            keyed[i] = (long) (bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << Integer.SIZE | blocks[i];
        }
        Arrays.sort(keyed);
        return Arrays.stream(keyed).mapToInt(pair -> (int) pair).toArray();
    }

    private static int ring(int frequency) {
        return frequency / SIDE + frequency % SIDE;
    }

    /** As a norm, which fits float32 at any scale. */
    private static double energy(float[] coefficients, int block, int half) {
        double sum = 0;
        for (int at = 1; at < AREA; at++) {
            double value = coefficients[block * AREA + at];
            sum += HALVES[at] == half ? value * value : 0;
        }
        return Math.sqrt(sum);
    }

    private static void add(float[] coefficients, int block, int half, int power, double[] spectrum, int count) {
        for (int at = 1; at < AREA; at++) {
            double value = coefficients[block * AREA + at];
            spectrum[at] += HALVES[at] == half ? value * value * (power == 4 ? value * value : 1) / count : 0;
        }
    }

    /** The mean value in the flattest blocks. */
    double brightness() {
        return mean;
    }

    /** The mean square of a band in the flattest blocks, with any texture. */
    double level(Band band) {
        return band.mean(flattest);
    }

    /** At least 1. */
    double growth(Band band) {
        return level(band) > 0 ? Math.max(1, band.mean(next) / level(band)) : 1;
    }

    /** Of the coefficients of a band in the flattest blocks. It is 3 for Gaussian noise. */
    double kurtosis(Band band) {
        return band.mean(fourths)
                / band.mean(
                        Arrays.stream(flattest).map(square -> square * square).toArray());
    }

    /** The noise's variance in a band. */
    double noise(Band band) {
        return band.mean(flattest, PEAK * band.median(flattest)) / growth(band);
    }

    /** Whether one direction stands out at some middle frequency, as in stripes or a weave. */
    boolean hasPeak() {
        return IntStream.rangeClosed(Band.LOW.highest, Band.MIDDLE.highest)
                .mapToObj(ring -> new Band(ring, ring))
                .anyMatch(ring -> {
                    double[] values = ring.sorted(flattest);
                    return values[values.length - 1] > PEAK * ring.median(flattest);
                });
    }

    /** The noise's variance at each frequency, up to a limit. That of a block's mean is taken from the lowest others. */
    double[] spectrum(double limit) {
        double[] spectrum = new double[AREA];
        for (int at = 1; at < AREA; at++) {
            spectrum[at] = Math.min(limit, flattest[at] / growth(new Band(ring(at), ring(at))));
        }
        spectrum[0] = Math.max(spectrum[1], spectrum[SIDE]);
        return spectrum;
    }
}
