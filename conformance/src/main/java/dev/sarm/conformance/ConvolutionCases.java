package dev.sarm.conformance;

import dev.sarm.backend.Matrix;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.Stream;

/** The fused convolution, at sizes that reach the direct method, groups of pixels, every Winograd tile, and several bands. */
final class ConvolutionCases {
    /** (height, width, channels, side, filters). */
    private static final int[][] SIZES = {
        {1, 1, 1, 1, 1},
        {2, 3, 2, 5, 3},
        {9, 7, 1, 3, 8},
        {28, 28, 1, 7, 8},
        {5, 13, 3, 2, 9},
        {11, 6, 5, 1, 17},
        {14, 14, 16, 3, 33},
        {12, 12, 24, 2, 16},
        {13, 17, 19, 3, 4},
        {14, 14, 32, 5, 18},
        {2, 2, 32, 5, 16},
        {8, 11, 17, 4, 16},
        {14, 14, 16, 7, 16},
        {9, 8, 20, 6, 20},
        {10, 10, 2, 11, 5},
        {67, 53, 1, 3, 5},
        {31, 43, 16, 3, 16},
        {3, 257, 9, 3, 12},
        {131, 2, 3, 4, 2},
        {5, 6, 2, 3, 131},
        {75, 61, 4, 9, 1},
        {15, 13, 7, 8, 2}
    };

    private static final int RANDOM_SIZES = 25;

    private ConvolutionCases() {}

    static List<Case> all() {
        Random random = new Random(11);
        Stream<int[]> drawn = Stream.generate(() -> new int[] {
                    random.nextInt(1, 24),
                    random.nextInt(1, 24),
                    random.nextInt(1, 36),
                    random.nextInt(1, 9),
                    random.nextInt(1, 36)
                })
                .limit(RANDOM_SIZES);
        return Stream.concat(Arrays.stream(SIZES), drawn)
                .map(size -> new Case(
                        "convolution " + Shape.of(size),
                        bench -> check(bench, Shape.of(size[0], size[1], size[2]), size[3], size[4])))
                .toList();
    }

    private static void check(Bench bench, Shape input, int side, int count) {
        int height = input.extent(0);
        int width = input.extent(1);
        Tensor filters = bench.gaussianTensor(count, side, side, input.extent(2));
        Tensor normFilters = bench.gaussianTensor(count / 2 + 1, side, side, input.extent(2));
        double offset = filters.shape().rowShape().size() / 100.0;
        check(bench, Convolution.of(input, filters, -0.5, Pooling.none(height, width)));
        check(
                bench,
                Convolution.linear(input, filters, new Pooling(false, windows(bench, height), windows(bench, width))));
        check(
                bench,
                new Convolution(
                        input,
                        filters,
                        bench.gaussianTensor(count),
                        normFilters.rows(0, 0),
                        0,
                        new Pooling(true, windows(bench, height), windows(bench, width)),
                        OptionalDouble.empty()));
        check(
                bench,
                new Convolution(
                        input,
                        filters,
                        bench.gaussianTensor(count),
                        normFilters,
                        0.0625,
                        new Pooling(false, windows(bench, height), windows(bench, width)),
                        OptionalDouble.of(offset)));
    }

    /** Windows that overlap, leave gaps and come in any order. */
    private static List<Pooling.Window> windows(Bench bench, int extent) {
        return Stream.generate(() -> {
                    int start = bench.random.nextInt(extent);
                    int taps = 1 + bench.random.nextInt(Math.min(extent - start, extent / 2 + 1));
                    return new Pooling.Window(
                            start,
                            bench.random
                                    .ints(taps, 1, 9)
                                    .mapToObj(eighths -> eighths / 8.0)
                                    .toList());
                })
                .limit(extent / 4 + 1)
                .toList();
    }

    /** The last image is blank, which shows anything left over from the one before. */
    private static void check(Bench bench, Convolution convolution) {
        double[][] images = bench.gaussian(3, convolution.input().size());
        Arrays.fill(images[2], 0);
        Matrix out = bench.output(images.length, convolution.output().size());
        bench.workspace.prepare(convolution).apply(bench.input(images), out);
        double[] expected = Reference.flat(Arrays.stream(images)
                .map(image -> Reference.convolve(convolution, image))
                .toArray(double[][]::new));
        double typical = Math.sqrt(convolution.filters().shape().rowShape().size());
        double largest =
                Math.max(typical, Arrays.stream(expected).map(Math::abs).max().orElseThrow());
        bench.expect(
                bench.workspace.download(out).toDoubleArray(),
                expected,
                400 * bench.workspace.dtype().epsilon() * largest);
    }
}
