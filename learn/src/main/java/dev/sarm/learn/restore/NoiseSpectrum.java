package dev.sarm.learn.restore;

import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** The noise of one component, as its variance at each frequency of a block's DCT. */
final class NoiseSpectrum {
    /** The side of a block, and so the largest side of a patch. */
    static final int SIDE = 8;

    static final int AREA = SIDE * SIDE;

    /** Smoothed noise is measured too low and varies over the picture, and too weak a filter costs more than too strong a one. */
    private static final double MARGIN = 1.5;

    /** Differences of colour are mostly flat, where a stronger filter gains more than it loses at their edges. */
    private static final double COLOUR_MARGIN = 1.25;

    private final double variance;

    /** The covariance of a block's pixels over the variance, or nothing for white noise. */
    private final Optional<double[]> correlations;

    private NoiseSpectrum(double variance, Optional<double[]> correlations) {
        this.variance = variance;
        this.correlations = correlations;
    }

    static NoiseSpectrum white(double variance) {
        return new NoiseSpectrum(variance, Optional.empty());
    }

    /**
     * From variances of which some are positive.
     *
     * @param leastShare of the largest, to which each is raised
     */
    static NoiseSpectrum of(double[] measured, double leastShare) {
        double floor = leastShare * Arrays.stream(measured).max().orElseThrow();
        double[] variances =
                Arrays.stream(measured).map(value -> Math.max(floor, value)).toArray();
        double variance = Arrays.stream(variances).average().orElseThrow();
        double[] cosines = Cosines.ofBlock(SIDE).toDoubleArray();
        double[] correlations = new double[AREA * AREA];
        for (int k = 0; k < AREA; k++) {
            for (int i = 0; i < AREA; i++) {
                double factor = variances[k] / variance * cosines[k * AREA + i];
                for (int j = 0; j < AREA; j++) {
                    correlations[i * AREA + j] += factor * cosines[k * AREA + j];
                }
            }
        }
        return new NoiseSpectrum(variance, Optional.of(correlations));
    }

    /** Of one pixel. */
    double variance() {
        return variance;
    }

    /** The variance to filter with. */
    double assumedVariance(boolean colour) {
        if (isWhite()) {
            return colour ? COLOUR_MARGIN * variance : variance;
        }
        return MARGIN * variance;
    }

    boolean isWhite() {
        return correlations.isEmpty();
    }

    /** Of a patch in the middle of a block, for a variance of 1. */
    Optional<Tensor> covariance(int side) {
        IntUnaryOperator pixel = at -> (SIDE - side) / 2 * (SIDE + 1) + at / side * SIDE + at % side;
        return correlations.map(all -> Tensor.table(
                side * side, side * side, (i, j) -> all[pixel.applyAsInt(i) * AREA + pixel.applyAsInt(j)]));
    }
}
