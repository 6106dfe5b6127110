package dev.sarm.learn.restore;

import static dev.sarm.learn.restore.NoiseSpectrum.AREA;
import static dev.sarm.learn.restore.NoiseSpectrum.SIDE;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.restore.FlatBlocks.Band;
import dev.sarm.ops.Product;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Measures a picture's {@link Noise} in sampled blocks: first each channel's curve, and then each component's spectrum. */
final class NoiseEstimator {
    /** The blocks are cut into at most so many ranges of brightness, with at least so many in each. */
    private static final int RANGES = 10;

    private static final int RANGE_BLOCKS = 700;

    /** Within a range, growth beyond this comes from edges or from brightness itself, and is not divided out. */
    private static final double MOST_GROWTH = 1.3;

    /** With fewer blocks, noise is taken to be white. */
    private static final int SPECTRUM_BLOCKS = 2000;

    /** Variances within this factor count as equal. */
    private static final double ALIKE = 1.3;

    /**
     * Smoothed noise levels off towards low frequencies and does not grow from block to block, where texture does both.
     * The first ratio times the square of the second is below this for the one and above it for the other.
     */
    private static final double TEXTURE = 10;

    /** Texture has little colour at middle frequencies. Where colour has this share of the brightness's variance, the bound is wider. */
    private static final double SPECKLE = 0.4;

    private static final double SPECKLED_TEXTURE = 30;

    /** A block with more clipped pixels has lost too much of its noise. Stabilising restores some. */
    private static final int MOST_CLIPPED = 3;

    private static final int MOST_CLIPPED_STABILIZED = 8;

    /** The distances within which channels share a curve. The middle frequencies measure it less well. */
    private static final double SHARED_WHITE = 0.2;

    private static final double SHARED_SMOOTHED = 0.6;

    /** The least variance at a frequency, as a share of the largest. */
    private static final double FLOOR = 0.05;

    /** A JPEG leaves its high frequencies a few spikes, with a kurtosis above this. They must be taken at nearly full strength. */
    private static final double SPARSE = 4;

    private static final double SPARSE_FLOOR = 0.6;

    /** It keeps its middle frequencies, so its low ones hold little more noise than those. */
    private static final double SPARSE_RISE = 1.7;

    /** The least variance of a component, as a share of what was expected. */
    private static final double FAINT = 1e-4;

    /** The least variance of a channel, as a share of its square, which float32 resolves no better. */
    private static final double ROUNDING = 1e-12;

    private final Workspace workspace;
    private final BlockSample sample;
    private final Matrix cosines;

    /** The blocks in which spectra are measured. */
    private final int[] blocks;

    /** For each channel, the flat blocks of each range of brightness. */
    private final List<List<FlatBlocks>> ranges;

    private NoiseEstimator(Workspace workspace, BlockSample sample) {
        this.workspace = workspace;
        this.sample = sample;
        cosines = workspace.upload(Cosines.ofBlock(SIDE));
        blocks = sample.unclipped(
                IntStream.range(0, sample.corners.length).toArray(),
                new Span(0, sample.clippings.size()),
                MOST_CLIPPED_STABILIZED);
        ranges = forEachChannel(this::byBrightness);
    }

    static Noise estimate(Workspace workspace, BlockSample sample) {
        try (Workspace scope = workspace.scope()) {
            NoiseEstimator estimator = new NoiseEstimator(scope, sample);
            // The high frequencies hold least of the picture, but smoothed noise has left them.
            Noise noise = estimator.measure(Band.MIDDLE);
            return noise.spectra().get(0).isWhite() ? estimator.measure(Band.HIGH) : noise;
        }
    }

    private <T> List<T> forEachChannel(IntFunction<T> task) {
        AtomicReferenceArray<T> results = new AtomicReferenceArray<>(sample.clippings.size());
        workspace.parallel(results.length(), channel -> results.set(channel, task.apply(channel)));
        return IntStream.range(0, results.length()).mapToObj(results::get).toList();
    }

    private List<FlatBlocks> byBrightness(int channel) {
        try (Workspace scope = workspace.scope()) {
            float[] coefficients = transform(scope, sample.cut(scope, channel, value -> value));
            int[] order = FlatBlocks.sorted(
                    sample.unclipped(blocks, new Span(channel, 1), MOST_CLIPPED), block -> coefficients[block * AREA]);
            int count = Math.max(1, Math.min(RANGES, order.length / RANGE_BLOCKS));
            return IntStream.range(0, count)
                    .mapToObj(range -> Span.piece(range, count, order.length))
                    .map(span -> new FlatBlocks(
                            coefficients, coefficients, Arrays.copyOfRange(order, span.first(), span.end())))
                    .toList();
        }
    }

    private float[] transform(Workspace scope, Matrix rows) {
        float[] coefficients = new float[rows.rows() * AREA];
        scope.download(scope.multiply(Product.A_BT, rows, cosines), FloatBuffer.wrap(coefficients), 0);
        return coefficients;
    }

    private Noise measure(Band band) {
        List<NoiseCurve> curves = curves(band);
        List<Stabilizer> stabilizers =
                forEachChannel(channel -> Stabilizer.of(curves.get(channel), sample.clippings.get(channel)));
        List<NoiseSpectrum> spectra;
        try (Workspace scope = workspace.scope()) {
            List<Matrix> channels = forEachChannel(channel ->
                    sample.cut(scope, channel, stabilizers.get(channel).forward()));
            List<float[]> components = forEachChannel(component -> {
                Matrix rows = scope.zeros(sample.corners.length, AREA);
                Cosines.component(scope, channels, component, rows);
                return transform(scope, rows);
            });
            // Compression leaves colour noise in only some blocks, so its own flatness would pick those with none.
            spectra = spectra(
                    forEachChannel(component -> new FlatBlocks(components.get(component), components.get(0), blocks)));
        }
        double variance =
                spectra.stream().mapToDouble(NoiseSpectrum::variance).average().orElseThrow()
                        * IntStream.range(0, curves.size())
                                .mapToDouble(channel -> typical(curves.get(channel), channel))
                                .average()
                                .orElseThrow();
        return new Noise(stabilizers, spectra, Math.sqrt(variance));
    }

    private double typical(NoiseCurve curve, int channel) {
        return ranges.get(channel).stream()
                .mapToDouble(range -> curve.at(range.brightness()))
                .average()
                .orElseThrow();
    }

    /** Channels that are alike share one curve, so that brightness does not leak into the differences of colour. */
    private List<NoiseCurve> curves(Band band) {
        List<List<NoiseCurve.Point>> points = ranges.stream()
                .map(channel ->
                        channel.stream().map(range -> point(range, band)).toList())
                .toList();
        List<NoiseCurve> own = points.stream().map(NoiseCurve::fit).toList();
        NoiseCurve shared = NoiseCurve.fit(points.stream().flatMap(List::stream).toList());
        double tolerance = band.equals(Band.HIGH) ? SHARED_WHITE : SHARED_SMOOTHED;
        return IntStream.range(0, own.size())
                        .allMatch(channel -> shared.distance(own.get(channel), points.get(channel)) < tolerance)
                ? Collections.nCopies(own.size(), shared)
                : own;
    }

    private static NoiseCurve.Point point(FlatBlocks range, Band band) {
        double rounding = ROUNDING * (range.level(Band.LOW) + Math.pow(range.brightness(), 2)) + Double.MIN_NORMAL;
        double growth = range.growth(band);
        double variance = range.noise(band) * Math.max(1, growth / MOST_GROWTH);
        return new NoiseCurve.Point(range.brightness(), variance + rounding, 1 / (growth * growth));
    }

    private List<NoiseSpectrum> spectra(List<FlatBlocks> components) {
        FlatBlocks brightness = components.get(0);
        List<FlatBlocks> colours = components.subList(1, components.size());
        boolean smoothed = isUneven(brightness) && !isTexture(brightness, colours);
        double strongest = Math.max(FAINT, smoothed ? plateau(brightness) : brightness.noise(Band.HIGH));
        double floor = isSparse(brightness) ? SPARSE_FLOOR : FLOOR;
        List<NoiseSpectrum> spectra = new ArrayList<>();
        spectra.add(
                smoothed ? NoiseSpectrum.of(brightness.spectrum(strongest), floor) : NoiseSpectrum.white(strongest));
        for (FlatBlocks colour : colours) {
            // Colour noise above the brightness's strongest is the picture's own.
            double white = Math.max(FAINT * strongest, colour.noise(Band.HIGH));
            spectra.add(
                    isUneven(colour)
                            ? NoiseSpectrum.of(colour.spectrum(Math.max(strongest, white)), FLOOR)
                            : NoiseSpectrum.white(white));
        }
        return spectra;
    }

    private static boolean isSparse(FlatBlocks component) {
        return component.kurtosis(Band.HIGH) > SPARSE;
    }

    private static double rise(FlatBlocks component) {
        return component.level(Band.LOW) / component.level(Band.MIDDLE);
    }

    private static boolean isTexture(FlatBlocks brightness, List<FlatBlocks> colours) {
        boolean speckled = !colours.isEmpty()
                && colours.stream()
                        .allMatch(colour -> colour.noise(Band.MIDDLE) > SPECKLE * brightness.noise(Band.MIDDLE));
        return brightness.hasPeak()
                || rise(brightness) * Math.pow(brightness.growth(Band.MIDDLE), 2)
                        > (speckled ? SPECKLED_TEXTURE : TEXTURE);
    }

    /** The noise at low frequencies. They hold much of the picture, so their rise counts only as far as it does not grow. */
    private static double plateau(FlatBlocks component) {
        double rise = rise(component);
        double most = isSparse(component) ? Math.min(SPARSE_RISE, rise) : rise;
        return component.noise(Band.MIDDLE) * Math.min(most, 1 + rise / Math.pow(component.growth(Band.LOW), 2));
    }

    private boolean isUneven(FlatBlocks component) {
        return blocks.length >= SPECTRUM_BLOCKS && component.noise(Band.MIDDLE) > ALIKE * component.noise(Band.HIGH);
    }
}
