package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongConsumer;

/** Denoises a picture one region at a time, so that the working memory does not grow with the picture. */
final class Regions {
    private static final int SIDE = 1280;

    /** The pixels around a region that are denoised with it, so that its patches find their like on every side. */
    private static final int MARGIN = 32;

    private static final int BAND_ROWS = 32;

    /** Noise is strong where the variance of the noisy brightness is less than this many times its own. */
    private static final double STRONG = 3;

    private static final int CONTRAST_SAMPLES = 10_000;

    private final Workspace workspace;
    private final Planes noisy;
    private final Noise noise;
    private final Planes clean;

    Regions(Workspace workspace, Planes noisy, Noise noise) {
        this.workspace = workspace;
        this.noisy = noisy;
        this.noise = noise;
        clean = noisy.blank();
    }

    Planes denoise(Denoiser.Effort effort, Progress progress) {
        List<Pass> passes =
                Pass.schedule(effort, isStrong(), noise.spectra().get(0).isWhite());
        int down = Math.ceilDiv(noisy.height, SIDE);
        int across = Math.ceilDiv(noisy.width, SIDE);
        LongConsumer done = progress.begin("denoise", (long) down * across * passes.size());
        for (int region = 0; region < down * across; region++) {
            Span rows = Span.piece(region / across, down, noisy.height);
            Span columns = Span.piece(region % across, across, noisy.width);
            Span outerRows = rows.widened(MARGIN, MARGIN, noisy.height);
            Span outerColumns = columns.widened(MARGIN, MARGIN, noisy.width);
            try (Workspace scope = workspace.scope()) {
                Refinement refinement = new Refinement(scope, load(scope, outerRows, outerColumns), noise.spectra());
                for (Pass pass : passes) {
                    refinement.run(pass);
                    done.accept(1);
                }
                store(
                        refinement.estimate().stream()
                                .map(plane -> plane.rows(rows.first() - outerRows.first(), rows.count())
                                        .columns(columns.first() - outerColumns.first(), columns.count()))
                                .toList(),
                        rows,
                        columns);
            }
        }
        return clean;
    }

    private boolean isStrong() {
        int channels = noisy.values.length;
        int[] pixels = noisy.sample(CONTRAST_SAMPLES, 1, new Random(0));
        double[] brightness = new double[pixels.length];
        for (int channel = 0; channel < channels; channel++) {
            DoubleUnaryOperator forward = noise.stabilizers().get(channel).forward();
            for (int i = 0; i < pixels.length; i++) {
                brightness[i] += forward.applyAsDouble(noisy.values[channel][pixels[i]]) / Math.sqrt(channels);
            }
        }
        double mean = Arrays.stream(brightness).average().orElseThrow();
        return Arrays.stream(brightness)
                        .map(value -> (value - mean) * (value - mean))
                        .average()
                        .orElseThrow()
                < STRONG * noise.spectra().get(0).variance();
    }

    /** The components of the stabilised channels. */
    private List<Matrix> load(Workspace scope, Span rows, Span columns) {
        List<Matrix> components = Arrays.stream(noisy.values)
                .map(plane -> scope.zeros(rows.count(), columns.count()))
                .toList();
        scope.forEachBlock(rows.count(), BAND_ROWS, (first, count) -> {
            try (Workspace band = scope.scope()) {
                float[] values = new float[count * columns.count()];
                List<Matrix> channels = new ArrayList<>();
                for (int channel = 0; channel < components.size(); channel++) {
                    for (int y = 0; y < count; y++) {
                        int from = (rows.first() + first + y) * noisy.width + columns.first();
                        stabilize(channel, from, values, y * columns.count(), columns.count());
                    }
                    channels.add(band.zeros(count, columns.count()));
                    band.upload(FloatBuffer.wrap(values), channels.get(channel));
                }
                for (int component = 0; component < components.size(); component++) {
                    Cosines.component(
                            band, channels, component, components.get(component).rows(first, count));
                }
            }
        });
        return components;
    }

    private void stabilize(int channel, int from, float[] values, int to, int count) {
        DoubleUnaryOperator forward = noise.stabilizers().get(channel).forward();
        float[] plane = noisy.values[channel];
        for (int x = 0; x < count; x++) {
            values[to + x] = (float) forward.applyAsDouble(plane[from + x]);
        }
    }

    private void store(List<Matrix> components, Span rows, Span columns) {
        workspace.forEachBlock(rows.count(), BAND_ROWS, (first, count) -> {
            try (Workspace band = workspace.scope()) {
                float[] values = new float[count * columns.count()];
                Matrix mixed = band.zeros(count, columns.count());
                List<Matrix> parts = components.stream()
                        .map(plane -> plane.rows(first, count))
                        .toList();
                for (int channel = 0; channel < parts.size(); channel++) {
                    Cosines.channel(band, parts, channel, mixed);
                    band.download(mixed, FloatBuffer.wrap(values), 0);
                    for (int y = 0; y < count; y++) {
                        int to = (rows.first() + first + y) * noisy.width + columns.first();
                        restore(channel, values, y * columns.count(), to, columns.count());
                    }
                }
            }
        });
    }

    /** Near a value whose square overflows, such as a mark for missing data, the pixels stay as they were. */
    private void restore(int channel, float[] values, int from, int to, int count) {
        DoubleUnaryOperator back = noise.stabilizers().get(channel).back();
        float[] plane = clean.values[channel];
        for (int x = 0; x < count; x++) {
            float value = (float) back.applyAsDouble(values[from + x]);
            plane[to + x] = Float.isFinite(value) ? value : noisy.values[channel][to + x];
        }
    }
}
