package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.sarm.io.ModelFile;
import dev.sarm.io.OnnxFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Exported models in onnxruntime, against sarm's own answers on real images. */
class ExportTest {
    private static final Map<String, String> REFUSED = Map.ofEntries(
            Map.entry("sarm-faces", "illumination"),
            Map.entry("sarm-conv", "conv-arm"),
            Map.entry("sarm-conv-s", "conv-arm"),
            Map.entry("sarm-conv-r", "conv-arm"),
            Map.entry("sarm-fc", "dense-arm"),
            Map.entry("sarm-fc-s", "dense-arm"),
            Map.entry("sarm-fc-r", "dense-arm"),
            Map.entry("sarm-vgg16", "dense-arm"),
            Map.entry("sarm-vgg19", "dense-arm"),
            Map.entry("pcanet", "pcanet"),
            Map.entry("ldanet", "pcanet"),
            Map.entry("randnet", "pcanet"),
            Map.entry("lc-ksvd", "the head (lc-ksvd)"),
            Map.entry("src", "the head (src)"));

    private static final OrtEnvironment RUNTIME = OrtEnvironment.getEnvironment();

    @TempDir
    Path folder;

    private static Dataset clothes(String part, int count) throws IOException {
        return DemoCommand.sample(part).select(IntStream.range(0, count).toArray());
    }

    private static Tensor values(Samples samples) {
        return samples.read(IntStream.range(0, samples.count()).toArray());
    }

    /** With few atoms, so that it trains at once. */
    private static Recipe small(String name) {
        return Recipe.parse(Recipe.named(name)
                .toJson()
                .replaceAll("\"(atoms|components|hidden)\": \\d{2,}", "\"$1\": 12")
                .replaceAll("\"patches\": \\d+", "\"patches\": 1000")
                .replaceAll("\"size\": \\d{2,}", "\"size\": 8")
                .replaceAll("\"stride\": [4-9]", "\"stride\": 2")
                .replace("\"moments\"", "\"none\""));
    }

    static List<String> recipes() {
        return Recipe.names();
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void aBuiltInRecipeGivesTheSameAnswersOrIsRefusedByName(String name) throws IOException, OrtException {
        Classifier model = small(name).fit(clothes("train", 60));
        if (REFUSED.containsKey(name)) {
            assertThatThrownBy(() -> OnnxFile.write(model, folder.resolve("model.onnx")))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContainingAll(REFUSED.get(name), "cannot be exported");
            assertThat(folder).isEmptyDirectory();
        } else {
            check(model, clothes("t10k", 40).samples());
        }
    }

    @Test
    void photographsKeepTheirColourAndTheirAspectRatio() throws IOException, OrtException {
        Dataset grey = clothes("train", 90);
        Tensor planes = values(grey.samples()).reshape(30, 3, 28 * 28);
        Tensor pictures = Tensor.table(
                        30, 28 * 28 * 3, (picture, at) -> picture == 0 ? 0 : planes.get(picture, at % 3, at / 3))
                .reshape(30, 28, 28, 3);
        List<OptionalDouble> ratios = IntStream.range(0, 30)
                .mapToObj(picture -> picture % 7 == 0 ? OptionalDouble.empty() : OptionalDouble.of(0.3 + 0.1 * picture))
                .toList();
        Samples samples = Samples.of(pictures, ratios);
        check(
                small("sarm-photo")
                        .fit(new Dataset(
                                samples, grey.labels().at(IntStream.range(0, 30).toArray()))),
                samples);
    }

    @Test
    void tunedFiltersMaximaAndClassOffsetsAreKept() throws IOException, OrtException {
        Recipe recipe = Recipe.parse("""
                {"mirror": true, "layers": [
                  {"type": "patch-arm", "size": 4, "atoms": 6, "pool": {"method": "max", "grid": 5}},
                  {"type": "pool", "method": "max", "stride": 2}, {"type": "normalize"}],
                 "head": {"loss": "softmax"}, "tune": {"epochs": 1}}""");
        check(
                recipe.fit(clothes("train", 100).withClassWeights(Map.of("3", 9.0))),
                clothes("t10k", 20).samples());
    }

    @Test
    void aColumnWithALargeOffsetKeepsItsDigits() throws IOException, OrtException {
        Tensor rows = Tensor.table(60, 2, (row, column) -> column == 0 ? 1.7e9 + row : Math.sin(row));
        Labels labels = Labels.of(IntStream.range(0, 60)
                .mapToObj(row -> row < 30 ? "früh" : "spät")
                .toList());
        assertThat(check(Recipe.named("sarm-table").fit(Dataset.of(rows, labels)), Samples.of(rows)))
                .contains("takes input: float64 (batch, 2)");
    }

    @Test
    void theCommandSaysWhatTheModelTakesAndGives() throws IOException {
        ModelFile.save(Recipe.named("linear").fit(clothes("train", 100)), folder.resolve("model.sarm"));
        Run run = Run.in(folder, "export model.sarm -o model.onnx");
        assertThat(run.err().lines())
                .containsExactly(
                        "takes input: float32 (batch, 28, 28, 1)",
                        "gives scores: float32 (batch, 10)",
                        "gives probabilities: float32 (batch, 10)",
                        "gives label: text (batch)");
        assertThat(folder.resolve("model.onnx")).isNotEmptyFile();
        assertThat(Run.in(folder, "export model.sarm -o model.sarm").status()).isEqualTo(2);
    }

    /** Compares a batch of all samples, and one of the last alone. */
    private List<String> check(Classifier model, Samples all) throws IOException, OrtException {
        Path file = folder.resolve("model.onnx");
        List<String> signature = OnnxFile.write(model, file);
        boolean wide = signature.getFirst().contains("float64");
        try (OrtSession session = RUNTIME.createSession(file.toString())) {
            for (Samples samples : List.of(all, all.select(new int[] {all.count() - 1}))) {
                Map<String, OnnxTensor> inputs = new HashMap<>();
                inputs.put(
                        "input",
                        input(
                                values(samples)
                                        .reshape(model.inputShape()
                                                .times(samples.count())
                                                .extents()),
                                wide));
                if (session.getInputNames().contains("aspect_ratio")) {
                    double[] ratios = IntStream.range(0, samples.count())
                            .mapToDouble(sample -> samples.aspectRatio(sample).orElse(0))
                            .toArray();
                    inputs.put("aspect_ratio", input(Tensor.of(ratios, ratios.length), wide));
                }
                try (OrtSession.Result result = session.run(inputs)) {
                    assertClose(result, "scores", model.scores(samples), 1e-3);
                    assertClose(result, "probabilities", model.probabilities(samples), 1e-2);
                    assertThat((String[]) result.get("label").orElseThrow().getValue())
                            .containsExactlyElementsOf(model.predict(samples));
                } finally {
                    OnnxValue.close(inputs);
                }
            }
        }
        return signature;
    }

    private static OnnxTensor input(Tensor values, boolean wide) throws OrtException {
        long[] shape = Arrays.stream(values.shape().extents()).asLongStream().toArray();
        return wide
                ? OnnxTensor.createTensor(RUNTIME, DoubleBuffer.wrap(values.toDoubleArray()), shape)
                : OnnxTensor.createTensor(RUNTIME, FloatBuffer.wrap(values.toFloatArray()), shape);
    }

    private static void assertClose(OrtSession.Result result, String name, Tensor expected, double tolerance)
            throws OrtException {
        float[][] found = (float[][]) result.get(name).orElseThrow().getValue();
        assertThat(found)
                .hasDimensions(expected.shape().extent(0), expected.shape().extent(1));
        for (int row = 0; row < found.length; row++) {
            assertThat(found[row])
                    .as("the %s of sample %s", name, row)
                    .containsExactly(expected.rows(row, 1).toFloatArray(), within((float) tolerance));
        }
    }
}
