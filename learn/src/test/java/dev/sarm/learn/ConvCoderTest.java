package dev.sarm.learn;

import static dev.sarm.learn.Examples.largestDifference;
import static dev.sarm.learn.Planted.scaled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.conformance.Backends;
import dev.sarm.conformance.Golden;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.ConvCoder;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Convergence;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class ConvCoderTest {
    private static final Dictionary FILTERS = Dictionary.of(Golden.read("conv_colour", "filters"));
    private static final Tensor IMAGES = Golden.read("conv_colour", "images");

    @Parameter
    String backend;

    private Options in(DType dtype) {
        return Options.on(Backends.get(backend).withDType(dtype));
    }

    @AfterEach
    void nothingStaysAllocated() {
        assertThat(Backends.get(backend).offHeapBytes()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "conv_grey, FLOAT64, 1e-9",
        "conv_colour, FLOAT64, 1e-9",
        "conv_grey, FLOAT32, 1e-4",
        "conv_colour, FLOAT32, 1e-4"
    })
    void theArmMatchesSporco(String file, DType dtype, double tolerance) {
        for (int k : new int[] {0, 1, 7}) {
            ConvArm arm = ConvArm.withLambda(0.1).iterations(k).boundary(Boundary.CIRCULAR);
            Map.of("nonnegative_k", arm, "signed_k", arm.signed())
                    .forEach((name, coder) -> assertThat(largestDifference(
                                    coder.encodeDense(
                                            Dictionary.of(Golden.read(file, "filters")),
                                            Samples.of(Golden.read(file, "images")),
                                            in(dtype)),
                                    Golden.read(file, name + k)))
                            .isLessThan(tolerance));
        }
    }

    @Test
    void theSolverReachesTheMinimumWithPaddedBorders() {
        Dictionary filters = Dictionary.of(Golden.read("conv_padded", "filters"));
        Samples image = Samples.of(Golden.read("conv_padded", "images"));
        Tensor minimum = Golden.read("conv_padded", "nonnegative_converged");
        ConvLasso solver = ConvLasso.withLambda(0.3).nonNegative();
        ConvLasso.Solution solution = solver.solve(filters, image, in(DType.FLOAT64));
        assertThat(largestDifference(solution.codes(), minimum)).isLessThan(1e-6);
        assertThat(solution.reports().get(0).converged()).isTrue();
        assertThat(largestDifference(solver.encodeDense(filters, image, in(DType.FLOAT32)), minimum))
                .isLessThan(0.01);
        assertThat(solver.atMost(7).encode(filters, image, in(DType.FLOAT64)).stopReasons())
                .containsExactly(StopReason.ITERATIONS);
    }

    @Test
    void theSolverReachesTheSameCodesForAnImageAloneAndAmongUnlikeOnes() {
        double[] scales = {1, 0, 30, 0.3, 5000, 1e-20, 3};
        Tensor noise = Sampling.uniform(scales.length, 36, new Random(2));
        Tensor images = Tensor.table(scales.length, 36, (image, at) -> scales[image] * noise.get(image, at))
                .reshape(scales.length, 6, 6);
        Dictionary filters = Dictionary.of(Sampling.uniform(3, 9, new Random(3)).reshape(3, 3, 3));
        ConvLasso solver = ConvLasso.withLambda(0.1).atMost(40);
        ConvLasso.Solution together = solver.solve(filters, Samples.of(images), in(DType.FLOAT32));
        for (int image = 0; image < scales.length; image++) {
            ConvLasso.Solution alone = solver.solve(filters, Samples.of(images.rows(image, 1)), in(DType.FLOAT32));
            assertThat(largestDifference(together.codes().rows(image, 1), alone.codes()))
                    .isLessThanOrEqualTo(1e-4 * scales[image]);
            assertThat(together.reports().get(image).iterations())
                    .isEqualTo(alone.reports().get(0).iterations());
        }
        assertThat(together.reports().stream().map(Convergence::iterations).distinct())
                .hasSizeGreaterThan(2);
    }

    /** Nearly every code is in use here, so the long steps swing and must be taken back. */
    @Test
    void stepsThatAreTooLongAreUndone() {
        Samples image = Samples.of(Sampling.uniform(1, 144, new Random(4)).reshape(1, 12, 12));
        Dictionary filter = Dictionary.of(Tensor.of(new double[] {0.1, 0, 0, 0, 0.3, 0, 0, 0, 0}, 1, 3, 3));
        ConvLasso solver = ConvLasso.withLambda(1e-3).boundary(Boundary.CIRCULAR);
        Tensor minimum = ConvArm.withLambda(1e-3)
                .signed()
                .boundary(Boundary.CIRCULAR)
                .rho(0.05)
                .iterations(100)
                .encodeDense(filter, image, in(DType.FLOAT64));
        assertThat(largestDifference(solver.atMost(500).encodeDense(filter, image, in(DType.FLOAT64)), minimum))
                .isLessThan(1e-8);
        for (int limit = 20; limit <= 60; limit += 10) {
            assertThat(largestDifference(solver.atMost(limit).encodeDense(filter, image, in(DType.FLOAT32)), minimum))
                    .isLessThan(0.5);
        }
    }

    @Test
    void theReportedObjectiveIsThatOfTheCodes() {
        ConvLasso solver = ConvLasso.withLambda(0.5).boundary(Boundary.CIRCULAR);
        ConvLasso.Solution solution = solver.solve(FILTERS, Samples.of(IMAGES), in(DType.FLOAT32));
        double[] pixels = IMAGES.toDoubleArray();
        double[] fitted =
                solver.reconstruct(FILTERS, solution.codes(), in(DType.FLOAT64)).toDoubleArray();
        double objective = IntStream.range(0, pixels.length)
                        .mapToDouble(i -> 0.5 * Math.pow(pixels[i] - fitted[i], 2))
                        .sum()
                + 0.5
                        * Arrays.stream(solution.codes().toDoubleArray())
                                .map(Math::abs)
                                .sum();
        assertThat(solution.reports().stream()
                        .mapToDouble(Convergence::objective)
                        .sum())
                .isCloseTo(objective, withinPercentage(1e-3));
    }

    @Test
    void aPaddedFilterIsCentredOnItsCodeAndDoesNotWrap() {
        Dictionary filter = Dictionary.of(Tensor.of(new float[] {1, 2, 3, 4, 5, 6, 7, 8, 9}, 1, 3, 3));
        Tensor corner = Tensor.of(new float[] {1, 0, 0, 0, 0, 0, 0, 0, 0}, 1, 3, 3, 1);
        assertThat(ConvArm.withLambda(1)
                        .reconstruct(filter, corner, in(DType.FLOAT32))
                        .toFloatArray())
                .containsExactly(5, 6, 0, 8, 9, 0, 0, 0, 0);
    }

    private static List<ConvCoder> coders(double unit) {
        return List.of(
                ConvArm.withLambda(0.3 * unit).iterations(4),
                ConvLasso.withLambda(0.8 * unit).nonNegative());
    }

    @Test
    void blanksUnitsBatchesAndThreadsChangeNothing() {
        Tensor withBlank = scaled(Samples.of(IMAGES).read(new int[] {0, 1, 1}), image -> image == 1 ? 0 : 1);
        Options options = in(DType.FLOAT32);
        for (int kind = 0; kind < 2; kind++) {
            ConvCoder coder = coders(1).get(kind);
            Tensor codes = coder.encodeDense(FILTERS, Samples.of(withBlank), options);
            assertThat(Arrays.stream(codes.toDoubleArray()).min().orElseThrow()).isZero();
            assertThat(codes.rows(1, 1).toDoubleArray()).containsOnly(0);
            assertThat(coder.encodeDense(
                            FILTERS,
                            Samples.of(IMAGES.rows(1, 1)),
                            Options.on(options.backend().withThreads(1))))
                    .isEqualTo(codes.rows(2, 1));
            for (double unit : new double[] {0x1p-70, 0x1p70}) {
                Tensor inUnit = coders(unit)
                        .get(kind)
                        .encodeDense(FILTERS, Samples.of(scaled(withBlank, image -> unit)), options);
                assertThat(largestDifference(scaled(inUnit, image -> 1 / unit), codes))
                        .isLessThan(1e-5);
            }
        }
    }

    @Test
    void oneEncoderServesImagesOfManySizes() {
        ConvArm arm = ConvArm.withLambda(0.2).iterations(1);
        try (Encoder encoder = arm.prepare(FILTERS, in(DType.FLOAT32))) {
            for (int height = 5; height < 13; height++) {
                Samples images = Examples.stripes(2, height, 7, 3, 1, 1).samples();
                assertThat(encoder.encodeDense(images)).isEqualTo(arm.encodeDense(FILTERS, images, in(DType.FLOAT32)));
            }
        }
    }

    @Test
    void badInputIsNamed() {
        Options options = in(DType.FLOAT32);
        for (ConvCoder coder : coders(1)) {
            assertThatThrownBy(() -> coder.encode(
                            Dictionary.of(Golden.read("conv_grey", "filters")), Samples.of(IMAGES), options))
                    .hasMessageContainingAll("(17, 12, 3)", "(5, 5, 1)");
            assertThatThrownBy(() -> coder.encode(FILTERS, Samples.of(IMAGES.reshape(2, 51, 4, 3)), options))
                    .hasMessageContainingAll("(51, 4)", "(5, 5, 3)");
            assertThatThrownBy(() -> coder.encode(
                            FILTERS, Samples.of(scaled(IMAGES, image -> image == 1 ? Double.NaN : 1)), options))
                    .hasMessageContaining("sample 1 has NaN");
        }
    }

    @Test
    void asALayerItGivesTheShareOfZerosAndClassifies() {
        String layer =
                "{\"layers\": [{\"type\": \"conv-arm\", \"size\": 4, \"atoms\": 8, \"iterations\": 2, \"zeros\": 0.7, \"rounds\": 10%s}], \"head\": {\"loss\": \"ridge\"}}";
        Dataset train = Examples.stripes(90, 1);
        double[] codes = Recipe.parse(layer.replace("%s", ""))
                .fit(train, in(DType.FLOAT32))
                .features(train.samples())
                .toDoubleArray();
        assertThat((double) Arrays.stream(codes).filter(code -> code == 0).count() / codes.length)
                .isCloseTo(0.7, within(0.01));
        Classifier pooled = Recipe.parse(layer.replace("%s", ", \"pool\": {\"method\": \"average\", \"grid\": 1}"))
                .fit(train, in(DType.FLOAT32));
        assertThat(pooled.evaluate(Examples.stripes(60, 2)).accuracy()).isGreaterThan(0.9);
    }

    /** Images with a few scattered copies of a bar across and of a bar down. */
    private static Tensor bars() {
        Random random = new Random(8);
        float[] pixels = new float[12 * 30 * 30];
        for (int bar = 0; bar < 150; bar++) {
            int start = (random.nextInt(12) * 30 + random.nextInt(27)) * 30 + random.nextInt(27);
            for (int step = 0; step < 3; step++) {
                pixels[start + step * (bar % 2 == 0 ? 1 : 30)] += step == 1 ? -2 : 1;
            }
        }
        return Tensor.of(pixels, 12, 30, 30);
    }

    @Test
    void theLearnerFindsPlantedFiltersAndResumesToTheSameBits() {
        List<Checkpoint> saved = new ArrayList<>();
        ConvLearner.Builder builder =
                ConvLearner.builder().atoms(4).size(5).lambda(0.5).rounds(40).options(in(DType.FLOAT32));
        Dictionary learned =
                builder.checkpoints(Duration.ZERO, saved::add).build().fit(bars());
        for (int step : new int[] {1, 5}) {
            double[] taps = learned.atoms().toDoubleArray();
            double best = IntStream.range(0, taps.length - 2 * step)
                    .mapToDouble(i -> Math.abs(taps[i] - 2 * taps[i + step] + taps[i + 2 * step]) / Math.sqrt(6))
                    .max()
                    .orElseThrow();
            assertThat(best).isGreaterThan(0.98);
        }
        builder.options(Options.on(Backends.get(backend).withThreads(1)));
        assertThat(builder.build().resume(saved.get(29), Samples.of(bars()))).isEqualTo(learned);
        assertThat(builder.rounds(12)
                        .build()
                        .fit(scaled(bars(), image -> 0))
                        .atoms()
                        .firstNonFinite())
                .isNegative();
    }
}
