package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ToDoubleFunction;

/** Redraws each image with its {@link Ink} in the middle, upright, and of the usual width and height. */
record Align(Cue by) implements LayerSpec {
    enum Cue {
        /** The mean and covariance of the ink's positions. */
        MOMENTS,
        /** Nothing changes. This is a value for validation to choose. */
        NONE
    }

    private static final int SAMPLES = 1000;

    static Align read(Settings settings) {
        return new Align(settings.withDefault("by", "moments").choice("by", Cue.class));
    }

    /** The usual width and height are the medians over a sample. */
    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        if (by == Cue.NONE) {
            return Map.of();
        }
        LayerSpec.requireImages(input.shape(), 1);
        Queue<Ink> inks = new ConcurrentLinkedQueue<>();
        input.forEachBlock(
                Sampling.distinct(input.count(), Math.min(SAMPLES, input.count()), random), (first, block) -> {
                    Tensor images = input.workspace().download(block);
                    for (int row = 0; row < block.rows(); row++) {
                        Ink.of(input.shape(), images.rows(row, 1).toDoubleArray())
                                .ifPresent(inks::add);
                    }
                });
        return Map.of("width", median(inks, Ink::width), "height", median(inks, Ink::height));
    }

    private static Tensor median(Collection<Ink> inks, ToDoubleFunction<Ink> measure) {
        return Weights.of(inks.stream()
                .mapToDouble(measure)
                .sorted()
                .skip(inks.size() / 2)
                .findFirst()
                .orElse(1));
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        if (by == Cue.NONE) {
            return Layer.identity(input);
        }
        require(input.rank() == 3, "an align layer needs images, but each sample is %s", input);
        double width = weights.number("width");
        double height = weights.number("height");
        require(width > 0 && height > 0, "an align layer's width and height must be above 0");
        return new Routine(input, workspace -> (in, out) -> {
            double[] images = new double[in.rows() * in.columns()];
            double[] image = new double[in.columns()];
            workspace.download(in, DoubleBuffer.wrap(images), 0);
            for (int row = 0; row < in.rows(); row++) {
                int start = row * image.length;
                System.arraycopy(images, start, image, 0, image.length);
                Ink.of(input, image)
                        .ifPresent(ink ->
                                redraw(input, image, ink, ink.width() / width, ink.height() / height, images, start));
            }
            workspace.upload(DoubleBuffer.wrap(images), out);
        });
    }

    /** Interpolates bilinearly at points that are the given steps apart, and repeats the edges. */
    private static void redraw(
            Shape shape, double[] image, Ink ink, double stepX, double stepY, double[] out, int start) {
        int height = shape.extent(0);
        int width = shape.extent(1);
        int channels = shape.extent(2);
        for (int y = 0, at = start; y < height; y++) {
            double below = stepY * (y - (height - 1) / 2.0);
            double sourceY = Math.max(0, Math.min(height - 1, ink.y() + below));
            int upper = (int) sourceY;
            int down = upper + 1 < height ? width * channels : 0;
            double first = ink.x() + ink.slant() * below - stepX * (width - 1) / 2;
            for (int x = 0; x < width; x++) {
                double sourceX = Math.max(0, Math.min(width - 1, first + stepX * x));
                int left = (int) sourceX;
                int across = left + 1 < width ? channels : 0;
                for (int from = (upper * width + left) * channels, end = from + channels; from < end; from++) {
                    out[at++] = between(
                            between(image[from], image[from + across], sourceX - left),
                            between(image[from + down], image[from + down + across], sourceX - left),
                            sourceY - upper);
                }
            }
        }
    }

    private static double between(double from, double to, double share) {
        return from + share * (to - from);
    }
}
