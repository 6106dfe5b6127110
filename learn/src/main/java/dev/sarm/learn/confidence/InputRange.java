package dev.sarm.learn.confidence;

import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/**
 * Where the training samples themselves lie, before any layer. Layers normalise so much away that noise gets the features
 * of a fine texture, and a kernel gives a far point the scores of the commonest class, so neither shows in the scores.
 *
 * <p>The traits of a row are its values. Those of an image are two measures of the differences g between neighbouring
 * pixels: the roughness rms(g) / (√2 deviation of the pixels), which is 1 for white noise, and how far mean |g| /
 * rms(g) lies from √(2 / π), which noise of any grain has and edges lower. That counts by its logarithm, since real images
 * thin out towards it.
 */
final class InputRange {
    /** So many samples give the traits' means and ranges, and so many others the usual distances from those. */
    private static final int SAMPLES = 400;

    private static final int IMAGE_TRAITS = 2;
    private static final double GAUSSIAN_DENSITY = Math.sqrt(2 / Math.PI);

    /** Chance alone moves the density about this far. */
    private static final double DENSITY_RESOLUTION = 0.01;

    /** Wider rows tend to be sparse, and reading them as dense would cost more than the model does. */
    private static final int WIDEST_ROW = 1 << 14;

    private final Shape shape;
    private final double[] means;
    private final double[] ranges;
    private final Tail closeness;

    private InputRange(Shape shape, double[] means, double[] ranges, Tail closeness) {
        this.shape = shape;
        this.means = means;
        this.ranges = ranges;
        this.closeness = closeness;
    }

    static boolean suits(Shape shape) {
        return shape.rank() == 3 || shape.size() <= WIDEST_ROW;
    }

    static InputRange fit(Samples samples, Shape shape, Random random) {
        int[] drawn = Sampling.distinct(samples.count(), Math.min(samples.count(), 2 * SAMPLES), random);
        int half = drawn.length / 2;
        double[] means = traits(samples, drawn[0], shape);
        double[] least = means.clone();
        double[] ranges = means.clone();
        for (int seen = 1; seen < half; seen++) {
            double[] traits = traits(samples, drawn[seen], shape);
            for (int at = 0; at < traits.length; at++) {
                means[at] += (traits[at] - means[at]) / (seen + 1);
                least[at] = Math.min(least[at], traits[at]);
                ranges[at] = Math.max(ranges[at], traits[at]);
            }
        }
        Arrays.setAll(ranges, at -> ranges[at] - least[at]);
        return new InputRange(
                shape,
                means,
                ranges,
                new Tail(Arrays.stream(drawn, half, drawn.length)
                        .mapToDouble(sample -> -distance(traits(samples, sample, shape), means, ranges))
                        .toArray()));
    }

    static Optional<InputRange> read(Weights stored, Shape shape) {
        int traits = shape.rank() == 3 ? IMAGE_TRAITS : shape.size();
        return stored.has("means")
                ? Optional.of(new InputRange(
                        shape,
                        stored.get("means", traits).toDoubleArray(),
                        stored.get("ranges", traits).toDoubleArray(),
                        Tail.read(stored, "closeness")))
                : Optional.empty();
    }

    Map<String, Tensor> arrays() {
        return Map.of(
                "means",
                Tensor.of(means, means.length),
                "ranges",
                Tensor.of(ranges, ranges.length),
                "closeness",
                closeness.toTensor());
    }

    /** The share of samples like the training ones that lie at least as far out as this one. */
    double typicality(Samples samples, int position) {
        return closeness.shareUpTo(-distance(traits(samples, position, shape), means, ranges));
    }

    /** The furthest that a trait which varied lies from its mean, in ranges. */
    private static double distance(double[] traits, double[] means, double[] ranges) {
        double furthest = 0;
        for (int at = 0; at < traits.length; at++) {
            furthest = Math.max(furthest, ranges[at] > 0 ? Math.abs(traits[at] - means[at]) / ranges[at] : 0);
        }
        return Math.min(furthest, Float.MAX_VALUE);
    }

    private static double[] traits(Samples samples, int position, Shape shape) {
        double[] values = samples.readFinite(new int[] {position}).toDoubleArray();
        return shape.rank() == 3 ? imageTraits(values, shape.extent(1) * shape.extent(2), shape.extent(2)) : values;
    }

    /** A blank image has zeros. */
    private static double[] imageTraits(double[] pixels, int rowLength, int channels) {
        double mean = 0;
        for (double pixel : pixels) {
            mean += pixel / pixels.length;
        }
        double variance = 0;
        double absolute = 0;
        double squares = 0;
        int count = 0;
        for (int start = 0; start + rowLength < pixels.length; start += rowLength) {
            for (int at = start; at < start + rowLength - channels; at++, count++) {
                double across = pixels[at + channels] - pixels[at];
                double down = pixels[at + rowLength] - pixels[at];
                variance += (pixels[at] - mean) * (pixels[at] - mean);
                absolute += Math.abs(across) + Math.abs(down);
                squares += across * across + down * down;
            }
        }
        double roughness = Math.sqrt(squares / (4 * variance));
        double density = absolute / Math.sqrt(2.0 * count * squares);
        return Double.isFinite(roughness + density)
                ? new double[] {roughness, StrictMath.log(DENSITY_RESOLUTION + Math.abs(density - GAUSSIAN_DENSITY))}
                : new double[IMAGE_TRAITS];
    }
}
