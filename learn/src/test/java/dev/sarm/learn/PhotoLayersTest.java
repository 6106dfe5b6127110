package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.learn.support.Json;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each layer for photographs, beside its formula in plain loops. */
class PhotoLayersTest {
    private static final String BACKENDS = "dev.sarm.conformance.Backends#names";

    private static Classifier fit(String backend, String layers, Dataset data) {
        return Examples.recipe(layers, "{'loss':'ridge'}").fit(data, Options.on(Backends.get(backend)));
    }

    private static double norm(double[] values) {
        return Math.sqrt(Arrays.stream(values).map(value -> value * value).sum());
    }

    private static double[] scaled(double[] values, double factor) {
        return Arrays.stream(values).map(value -> value * factor).toArray();
    }

    /** The response of one filter whose top left corner lies at (top, left), with zeros past the given extents. */
    private static double response(Tensor image, int[] extents, Tensor bank, int filter, int top, int left) {
        int side = bank.shape().extent(1);
        double sum = 0;
        for (int y = Math.max(0, top); y < Math.min(extents[0], top + side); y++) {
            for (int x = Math.max(0, left); x < Math.min(extents[1], left + side); x++) {
                for (int channel = 0; channel < bank.shape().extent(3); channel++) {
                    sum += image.get(0, y, x, channel) * bank.get(filter, y - top, x - left, channel);
                }
            }
        }
        return sum;
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void stridedPatchesAreCodedAsAnyOthers(String backend) {
        Dataset data = Examples.stripes(6, 13, 11, 2, 1, 1);
        Tensor image = Examples.all(data.samples()).rows(5, 1);
        for (int[] shape : new int[][] {{4, 2, 0}, {5, 2, 2}, {3, 3, 0}, {7, 3, 3}}) {
            int stride = shape[1];
            int margin = shape[2];
            Classifier model = fit(
                    backend,
                    "{'type':'patch-arm','size':%d,'stride':%d,'atoms':5,'lambda':0.1,'patches':300}"
                            .formatted(shape[0], stride),
                    data);
            Tensor filters = model.arrays().get("layer1/filters");
            Tensor projection = model.arrays().get("layer1/projection");
            int[] used = {13 / stride * stride, 11 / stride * stride};
            int across = 11 / stride;
            Tensor expected = Tensor.table(13 / stride * across, 5, (patch, atom) -> {
                int top = patch / across * stride - margin;
                int left = patch % across * stride - margin;
                double[] q = IntStream.range(0, projection.shape().extent(0))
                        .mapToDouble(row -> response(image, used, projection, row, top, left))
                        .toArray();
                return Math.max(0, response(image, used, filters, atom, top, left) - 0.1 * norm(q));
            });
            assertThat(model.features(Samples.of(image)).toDoubleArray())
                    .containsExactly(expected.toDoubleArray(), within(2e-3));
        }
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void contrastDividesEachPixelByAPowerOfItsNorm(String backend) {
        Dataset data = Dataset.of(Tensor.of(new double[] {3, -4, 0, 5, 4, 3, -5, 0}, 2, 1, 2, 2), Labels.of(0, 1));
        Classifier model = fit(backend, "{'type':'contrast','power':0.5,'floor':0.8,'root':true}", data);
        // The floor is 4, so a pixel of norm 12 is divided by 4.
        assertThat(model.features(Samples.of(Tensor.of(new double[] {0, -12, 0, 0}, 1, 1, 2, 2)))
                        .toDoubleArray())
                .containsExactly(new double[] {0, -3 / Math.sqrt(3.002), 0, 0}, within(1e-5));
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void colourIsSplitIntoLumaAndChroma(String backend) {
        Dataset data = Dataset.of(Tensor.of(new double[] {1, 0, 0, 2, 2, 2}, 2, 1, 1, 3), Labels.of(0, 1));
        assertThat(fit(backend, "{'type':'colour'}", data)
                        .features(data.samples())
                        .toDoubleArray())
                .containsExactly(new double[] {0.299, 2}, within(1e-6));
        assertThat(fit(backend, "{'type':'colour','luma':0,'chroma':2}", data)
                        .features(data.samples())
                        .toDoubleArray())
                .containsExactly(new double[] {1.402, -0.598, -0.598, 0, 0, 0}, within(1e-6));
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void shrinkingKeepsTheAspectRatioAndARamp(String backend) {
        Tensor ramps = Tensor.table(2, 16 * 64, (image, at) -> image - at % 64);
        Dataset data = Dataset.of(ramps.reshape(2, 16, 64, 1), Labels.of(0, 1));
        Tensor small = fit(backend, "{'type':'shrink','side':16}", data)
                .features(data.samples())
                .reshape(2, 8, 32);
        for (int x = 1; x < 31; x++) {
            assertThat(small.get(1, 3, x)).isCloseTo(1 - (2 * x + 0.5), within(1e-4));
        }
        assertThat(fit(backend, "{'type':'shrink','side':32}", data)
                        .features(data.samples())
                        .toDoubleArray())
                .containsExactly(ramps.toDoubleArray());
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void vladFollowsItsFormula(String backend) {
        Dataset data = Examples.stripes(6, 8, 12, 2, 3, 1);
        Classifier model = fit(
                backend,
                "{'type':'vlad','size':3,'components':4,'whiten':0.1,'atoms':3,'grids':[1,2],'patches':500}",
                data);
        Tensor image = Examples.all(data.samples()).rows(4, 1);
        DoubleStream.Builder expected = DoubleStream.builder();
        for (int grid = 1; grid <= 2; grid++) {
            for (int cell = 0; cell < grid * grid; cell++) {
                for (int atom = 0; atom < 3; atom++) {
                    double[] roots = Arrays.stream(residual(model, image, grid, cell, atom))
                            .map(value -> Math.signum(value) * Math.sqrt(Math.abs(value)))
                            .toArray();
                    Arrays.stream(scaled(roots, 1 / (norm(roots) * Math.sqrt(3 * 2) * grid)))
                            .forEach(expected);
                }
            }
        }
        double[] features = model.features(Samples.of(image)).toDoubleArray();
        assertThat(features).containsExactly(expected.build().toArray(), within(1e-3));
        assertThat(norm(features)).isCloseTo(1, within(1e-5));
    }

    /** For an image of 8 × 12, which has 4 × 4 tiles. */
    private static double[] residual(Classifier model, Tensor image, int grid, int cell, int atom) {
        Tensor dictionary = model.arrays().get("layer1/dictionary");
        double floor = model.arrays().get("layer1/floor").get(0);
        double[] sum = new double[4];
        for (int pixel = 0; pixel < 8 * 12; pixel++) {
            int y = pixel / 12;
            int x = pixel % 12;
            double[] q = IntStream.range(0, 4)
                    .mapToDouble(row -> response(
                            image, new int[] {8, 12}, model.arrays().get("layer1/projection"), row, y - 1, x - 1))
                    .toArray();
            double[] z = IntStream.range(0, 3)
                    .mapToDouble(k -> IntStream.range(0, 4)
                            .mapToDouble(i -> q[i] * dictionary.get(k, i))
                            .sum())
                    .map(product -> Math.pow(Math.max(1e-3, product / norm(q)), 8))
                    .toArray();
            double weight = bell(y / 2, cell / grid, grid)
                    * bell(x / 3, cell % grid, grid)
                    * z[atom]
                    / Arrays.stream(z).sum();
            for (int i = 0; i < 4; i++) {
                sum[i] += weight
                        * (q[i] / (norm(q) + floor)
                                - model.arrays().get("layer1/centres").get(atom, i));
            }
        }
        return sum;
    }

    private static double bell(int tile, int cell, int grid) {
        return Math.exp(-0.5 * Math.pow(((tile + 0.5) / 4 - (cell + 0.5) / grid) / (0.5 / grid), 2));
    }

    /** A slope has one orientation in all 16 cells, each of which is a quarter of the unit norm. */
    @ParameterizedTest
    @MethodSource(BACKENDS)
    void siftFindsTheOrientationOfASlope(String backend) {
        Tensor slopes = Tensor.table(
                8,
                24 * 31,
                (image, at) -> 100
                        + at % 31 * Math.cos(image * Math.PI / 4)
                        + Math.floorDiv(at, 31) * Math.sin(image * Math.PI / 4));
        Dataset data = Dataset.of(slopes.reshape(8, 24, 31, 1), Labels.of(0, 1, 2, 3, 4, 5, 6, 7));
        assertThat(fit(backend, "{'type':'sift'}", data)
                        .features(data.samples())
                        .toDoubleArray())
                .containsExactly(
                        Tensor.table(8, 2 * 3 * 128, (image, at) -> at % 8 == image ? 0.25 : 0)
                                .toDoubleArray(),
                        within(1e-3));
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void siftSeesNothingInTheRoundingOfAFlatArea(String backend) {
        Tensor edges = Tensor.table(2, 20 * 60, (image, at) -> at % 60 < 4 ? image : 200 + 2e-5 * (at * at % 7));
        Dataset data = Dataset.of(edges.reshape(2, 20, 60, 1), Labels.of(0, 1));
        Tensor descriptors = fit(backend, "{'type':'sift'}", data)
                .features(data.samples())
                .rows(0, 1)
                .reshape(8, 128);
        assertThat(descriptors.rows(0, 1).nonZeros()).isPositive();
        assertThat(descriptors.rows(1, 7).nonZeros()).isZero();
    }

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void principalComponentsKeepTheDistancesWithinTheSamplesSpan(String backend) {
        Random random = new Random(2);
        Tensor planted = Tensor.table(12, 2, (row, k) -> (k == 0 ? 5 : 1) * random.nextGaussian());
        Tensor rows = Tensor.table(
                12, 16, (row, at) -> at + (planted.get(row, 0) + (at % 2 * 2 - 1) * planted.get(row, 1)) / 4);
        Dataset data = Dataset.of(
                rows, Labels.of(IntStream.range(0, 12).map(i -> i % 2).toArray()));
        Tensor components = fit(backend, "{'type':'pca','size':9}", data).features(data.samples());
        assertThat(components.shape()).isEqualTo(Shape.of(12, 2));
        for (int row = 1; row < 12; row++) {
            assertThat(Math.hypot(
                            components.get(row, 0) - components.get(0, 0),
                            components.get(row, 1) - components.get(0, 1)))
                    .isCloseTo(
                            Math.hypot(
                                    planted.get(row, 0) - planted.get(0, 0), planted.get(row, 1) - planted.get(0, 1)),
                            within(1e-3));
        }
    }

    private static final String JOIN =
            "{'type':'join','branches':[{'layers':[{'type':'normalize','by':'peak'}],'weight':2},"
                    + "{'colour':true,'layers':[{'type':'colour'},{'type':'standardize','scale':false}]}]}";

    @ParameterizedTest
    @MethodSource(BACKENDS)
    void branchesAreFittedApartAndJoinedWithTheirWeights(String backend) {
        Dataset colour = Dataset.of(Tensor.of(new double[] {4, 4, 4, 2, 2, 2}, 2, 1, 1, 3), Labels.of(0, 1));
        assertThat(fit(backend, JOIN, colour).features(colour.samples()).toDoubleArray())
                .containsExactly(new double[] {2, 2, 2, 1, 2, 2, 2, -1}, within(1e-6));
        Dataset grey = Dataset.of(Tensor.of(new double[] {1, 4, 2, 1}, 2, 1, 2, 1), Labels.of(0, 1));
        assertThat(fit(backend, JOIN, grey).features(grey.samples()).toDoubleArray())
                .containsExactly(0.5, 2, 2, 1);
        assertThat(fit(backend, JOIN.replace("'weight'", "'mirror':true,'weight'"), grey)
                        .features(grey.samples())
                        .toDoubleArray())
                .containsExactly(1.25, 1.25, 1.5, 1.5);
    }

    /** The answers come from the same weights, in a model that takes each resized picture as it is. */
    @ParameterizedTest
    @MethodSource(BACKENDS)
    void aFrameGivesEachPictureItsOwnAspectRatioBack(String backend) {
        Tensor ramps = Tensor.table(3, 32 * 32, (image, at) -> at % 32).reshape(3, 32, 32, 1);
        Samples pictures =
                Samples.of(ramps, List.of(OptionalDouble.of(2), OptionalDouble.empty(), OptionalDouble.of(0.5)));
        Dataset data = new Dataset(pictures, Labels.of(0, 1, 2));
        String frame =
                "{'type':'frame','side':32,'branches':[{'layers':[{'type':'patch-arm','size':3,'atoms':4,'patches':500},{'type':'pool','method':'average','grid':2}]}]}";
        Classifier model = fit(backend, frame, data);
        Classifier plain = fit(backend, frame.replace("'side'", "'stretch':true,'side'"), data);
        assertThat(plain.features(pictures)).isEqualTo(model.features(Samples.of(ramps)));

        int[][] sizes = {{23, 45}, {32, 32}, {45, 23}};
        for (int picture = 0; picture < 3; picture++) {
            Samples resized = new Resampling(pictures.shape(), sizes[picture][0], sizes[picture][1], 1)
                    .of(Samples.of(ramps.rows(0, 1)));
            Map<String, Object> manifest = plain.manifest();
            manifest.put("input", List.of(sizes[picture][0], sizes[picture][1], 1));
            Map<String, Tensor> arrays = new HashMap<>(plain.arrays());
            arrays.keySet().removeIf(name -> name.startsWith("familiarity/"));
            manifest.put(
                    "recipe",
                    Json.parse(
                            plain.recipe().with("layer1.side=64").toJson().getBytes(StandardCharsets.UTF_8),
                            "the recipe"));
            assertThat(model.features(pictures.select(new int[] {picture})).toDoubleArray())
                    .containsExactly(
                            Classifier.restore(manifest, arrays)
                                    .with(Options.on(Backends.get(backend)))
                                    .features(resized)
                                    .toDoubleArray(),
                            within(1e-3));
        }
        assertThatThrownBy(() -> fit(backend, frame.replace("'grid':2", "'stride':2"), data))
                .hasMessageContaining("end each branch");
    }

    @Test
    void settingsInBranchesAreReachedByPlaceAndByType() {
        Recipe recipe = Examples.recipe(JOIN, "{'loss':'ridge'}");
        assertThat(recipe.with("layer1.branch2.layer2.scale=true", "layer1.branch1.weight=3", "normalize.by=norm")
                        .toJson())
                .isEqualTo(Examples.recipe(
                                JOIN.replace("false", "true")
                                        .replace(":2", ":3")
                                        .replace("peak", "norm"),
                                "{'loss':'ridge'}")
                        .toJson());
        Recipe open = recipe.with("layer1.branch2.weight=0,1");
        assertThat(open.chosenIn(open.fit(Examples.steadyStripes(12, 1, 1)))).containsOnlyKeys("layer1.branch2.weight");
        assertThatThrownBy(() -> recipe.with("layer1.branch1.weight=0")).hasMessageContaining("need no colour");
        assertThatThrownBy(() -> recipe.with("layer1.branch2.layer3.scale=true"))
                .hasMessageContaining("cannot set layer1.branch2.layer3.scale");
        assertThatThrownBy(() -> recipe.with("tune.epochs=1")).hasMessageContaining("no branches");
    }

    @Test
    void largePicturesGetTheRecipesForPhotographs() {
        Shape photo = Shape.of(3000, 4000, 3);
        assertThat(Recipe.defaultFor(Shape.of(96, 96, 3)).name()).isEqualTo("sarm-fast");
        assertThat(Recipe.defaultFor(photo).name()).isEqualTo("sarm-photo");
        assertThat(Recipe.defaultPictureSize(photo)).isEqualTo(Shape.of(152, 203));
        assertThat(Recipe.named("sarm-fast").pictureSize(photo)).isEqualTo(Shape.of(72, 96));
        assertThat(Recipe.named("sarm-photo").with("layer1.side=176,300").pictureSize(photo))
                .isEqualTo(Shape.of(259, 346));

        Recipe best = Recipe.named("sarm-best");
        assertThat(best.suiting(Shape.of(32, 32, 3)).name()).isEqualTo("sarm-best");
        assertThat(best.with("mirror=false").suiting(photo).toJson())
                .isEqualTo(Recipe.named("sarm-photo-best").with("mirror=false").toJson());
        assertThat(best.with("patch-arm.atoms=512").suiting(photo).name()).isEqualTo("sarm-best");
    }
}
