package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.backend.Backend;
import dev.sarm.conformance.Backends;
import dev.sarm.conformance.Intercepted;
import dev.sarm.jvm.JavaBackend;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.SpillFile;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each head must reach the minimum of the objective that its documentation states. */
class HeadTest {
    private static final int CLASSES = 4;
    private static final double PENALTY = 0.5;

    /** Overlapping classes, sorted by class, in correlated features of very different scales far from the origin. */
    private static Dataset blobs(int count, int size, double outlier) {
        Random random = new Random(3);
        double[] centres = random.doubles(CLASSES * (long) size).toArray();
        double[] values = new double[count * size];
        int[] labels = IntStream.range(0, count).map(i -> i * CLASSES / count).toArray();
        for (int i = 0; i < count; i++) {
            double shared = 3 * random.nextGaussian();
            for (int j = 0; j < size; j++) {
                values[i * size + j] =
                        10 + (shared + centres[labels[i] * size + j] + random.nextGaussian()) * (j % 7 + 1) / 7;
            }
        }
        values[count / 2 * size] += outlier;
        return Dataset.of(Tensor.of(values, count, size), Labels.of(labels));
    }

    private static Recipe head(String loss, int passes, String cache) {
        return Recipe.parse("{\"layers\": [], \"head\": {\"loss\": \"" + loss + "\", \"penalty\": " + PENALTY
                + ", \"passes\": " + passes + ", \"cache\": \"" + cache + "\"}}");
    }

    /** The norm of the objective's gradient, as a share of its norm at zero weights. */
    private static double relativeGradient(String loss, Dataset data, Classifier model) {
        Tensor x = Examples.all(data.samples());
        int count = data.samples().count();
        int size = data.samples().shape().size();
        double[] mean = IntStream.range(0, size)
                .mapToDouble(j -> IntStream.range(0, count)
                        .mapToDouble(i -> x.get(i, j))
                        .average()
                        .orElseThrow())
                .toArray();
        Tensor weights = model.arrays().get("head/weights");
        Tensor scores = model.scores(data.samples());
        double[][] gradient = new double[CLASSES][size + 1];
        double[][] atZero = new double[CLASSES][size + 1];
        double variance = 0;
        for (int i = 0; i < count; i++) {
            double[] s = scores.rows(i, 1).toDoubleArray();
            double partition = Arrays.stream(s).map(Math::exp).sum();
            for (int c = 0; c < CLASSES; c++) {
                double t = data.labels().classOf(i) == c ? 1 : -1;
                double slope = switch (loss) {
                    case "ridge" -> s[c] - t;
                    case "squared-hinge" -> -t * Math.max(0, 1 - t * s[c]);
                    default -> 2 * (Math.exp(s[c]) / partition - (t + 1) / 2);
                };
                for (int j = 0; j <= size; j++) {
                    double feature = j < size ? x.get(i, j) - mean[j] : 1;
                    gradient[c][j] += slope * feature;
                    atZero[c][j] -= t * feature;
                    variance += c == 0 && j < size ? feature * feature / count : 0;
                }
            }
        }
        for (int c = 0; c < CLASSES; c++) {
            for (int j = 0; j < size; j++) {
                gradient[c][j] += PENALTY * variance * weights.get(c, j);
            }
        }
        return norm(gradient) / norm(atZero);
    }

    /** The mean loss, without the penalty. */
    private static double objective(String loss, Dataset data, Classifier model) {
        Tensor scores = model.scores(data.samples());
        return IntStream.range(0, data.samples().count())
                .mapToDouble(i -> {
                    double[] s = scores.rows(i, 1).toDoubleArray();
                    int truth = data.labels().classOf(i);
                    DoubleStream slack = IntStream.range(0, CLASSES).mapToDouble(c -> 1 - (c == truth ? s[c] : -s[c]));
                    return loss.equals("softmax")
                            ? Math.log(Arrays.stream(s)
                                    .map(score -> Math.exp(score - s[truth]))
                                    .sum())
                            : slack.map(gap -> loss.equals("ridge") || gap > 0 ? gap * gap : 0)
                                    .sum();
                })
                .average()
                .orElseThrow();
    }

    private static double norm(double[][] matrix) {
        return Math.sqrt(Arrays.stream(matrix)
                .flatMapToDouble(Arrays::stream)
                .map(value -> value * value)
                .sum());
    }

    static Stream<Arguments> backendsAndLosses() {
        return Backends.names().stream()
                .flatMap(name -> Stream.of("ridge", "squared-hinge", "softmax").map(loss -> Arguments.of(name, loss)));
    }

    @ParameterizedTest
    @MethodSource("backendsAndLosses")
    void oneBatchConvergesToTheMinimum(String backend, String loss) {
        Options options = Options.on(Backends.get(backend).withDType(DType.FLOAT64));
        for (Dataset data : List.of(blobs(400, 9, 0), blobs(300, 100, 0), blobs(40, 150, 0))) {
            assertThat(relativeGradient(loss, data, head(loss, 1000, "exact").fit(data, options)))
                    .isLessThan(1e-6);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void ridgeOnFewSamplesIsExactWithNoPasses(String backend) {
        Dataset data = blobs(600, 2100, 0);
        assertThat(relativeGradient(
                        "ridge",
                        data,
                        head("ridge", 1, "exact")
                                .fit(data, Options.on(Backends.get(backend).withDType(DType.FLOAT64)))))
                .isLessThan(1e-10);
    }

    @Test
    void ridgeChoosesAStrongerPenaltyForLabelsThatTheFeaturesDoNotExplain() {
        Dataset data = blobs(200, 150, 0);
        Dataset shuffled = new Dataset(
                data.samples(), Labels.of(new Random(1).ints(200, 0, CLASSES).toArray()));
        Recipe recipe = Examples.recipe("", "{'loss':'ridge'}");
        assertThat(recipe.fit(shuffled).arrays().get("head/penalty").get(0)).isEqualTo(3);
        assertThat(recipe.fit(data).arrays().get("head/penalty").get(0)).isLessThan(1);
    }

    @ParameterizedTest
    @MethodSource("backendsAndLosses")
    void aFewPassesComeCloseEvenWithAnOutlier(String backend, String loss) {
        for (Dataset data : List.of(blobs(20_000, 80, 0), blobs(20_000, 12, 2000))) {
            Options options = Options.on(Backends.get(backend));
            double early = objective(loss, data, head(loss, 8, "exact").fit(data, options));
            assertThat(early)
                    .isCloseTo(objective(loss, data, head(loss, 60, "exact").fit(data, options)), withinPercentage(1));
        }
    }

    @ParameterizedTest
    @MethodSource("backendsAndLosses")
    void aSparseCacheGivesTheScoresOfAnExactOne(String backend, String loss) {
        Random random = new Random(2);
        Labels labels = Labels.of(IntStream.range(0, 150).map(i -> i % 3).toArray());
        // Wide enough for several blocks, with a blank row and gaps longer than a byte can count.
        Tensor rows = Tensor.table(
                150,
                4200,
                (row, at) -> row > 0 && random.nextDouble() < (at % 3 == row % 3 ? 0.02 : 0.002)
                        ? 1 + random.nextGaussian()
                        : 0);
        Dataset data = Dataset.of(rows, labels);
        Options options = Options.on(Backends.get(backend));
        assertThat(Examples.largestDifference(
                        head(loss, 1, "sparse").fit(data, options).scores(data.samples()),
                        head(loss, 1, "exact").fit(data, options).scores(data.samples())))
                .isLessThan(1e-3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "bytes", "sparse"})
    void featuresThatDoNotFitAreRecomputedToTheSameBits(String cache) {
        Dataset data = blobs(3000, 40, 0);
        Backend roomy = Backends.get("java");
        Backend cramped = Intercepted.device(new JavaBackend(), "memoryBudget", () -> 60_000L);
        assertThat(head("ridge", 1, cache).fit(data, Options.on(cramped)).arrays())
                .isEqualTo(head("ridge", 1, cache).fit(data, Options.on(roomy)).arrays());
    }

    static Stream<Arguments> backendsAndCaches() {
        return Backends.names().stream()
                .flatMap(name -> Stream.of("exact", "bytes", "sparse").map(cache -> Arguments.of(name, cache)));
    }

    @ParameterizedTest
    @MethodSource("backendsAndCaches")
    void costlyFeaturesAreSpilledToTheSameBitsAndLeaveNoFile(String name, String cache) throws IOException {
        Dataset data = blobs(3000, 40, 0);
        Backend backend = Backends.get(name);
        Recipe recipe =
                Examples.recipe("{'type':'project','size':50}", "{'loss':'ridge','passes':1,'cache':'" + cache + "'}");
        long before = SpillFile.bytesRead();
        long open = openSpillFiles();
        Options cramped = Options.on(backend.withMemoryBudget(60_000));
        assertThat(recipe.fit(data, cramped).arrays())
                .isEqualTo(recipe.fit(data, Options.on(backend)).arrays());
        assertThat(SpillFile.bytesRead() - before).isGreaterThan(3000 * 50);
        assertThatThrownBy(() -> recipe.fit(
                        data,
                        cramped.withProgress(
                                (stage, done, total) -> assertThat(stage).isNotEqualTo("head"))))
                .isInstanceOf(AssertionError.class);
        assertThat(openSpillFiles()).isEqualTo(open);
    }

    /** Their names are gone at once, so only Linux's list of open files shows them. */
    private static long openSpillFiles() throws IOException {
        long count = 0;
        for (File open : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
            count += (Files.exists(open.toPath())
                            && Files.readSymbolicLink(open.toPath()).toString().contains(".spill"))
                    ? 1
                    : 0;
        }
        return count;
    }

    @Test
    void aHeadTooLargeForTheHeapIsRefusedAtOnce() {
        Options cramped = Options.on(Intercepted.device(new JavaBackend(), "memoryBudget", () -> 1000L));
        assertThatThrownBy(() -> head("ridge", 1, "exact").fit(blobs(8, 40, 0), cramped))
                .hasMessageContaining("4 classes and 40 features");
    }
}
