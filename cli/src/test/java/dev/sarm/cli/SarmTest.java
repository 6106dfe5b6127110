package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.io.DataFiles;
import dev.sarm.io.ModelFile;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Convergence;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SarmTest {
    @TempDir
    static Path folder;

    private static Run sarm(String line) {
        return Run.in(folder, line);
    }

    private static void save(String name, Tensor tensor) throws IOException {
        DataFiles.writeNpy(tensor, folder.resolve(name));
    }

    @BeforeAll
    static void writeFilesAndTrain() throws IOException {
        Dataset sample = DemoCommand.sample("t10k");
        Tensor images = sample.samples().read(IntStream.range(0, 200).toArray());
        Tensor labels = Tensor.of(
                IntStream.range(0, 200)
                        .mapToDouble(i -> 10 * sample.labels().classOf(i))
                        .toArray(),
                200);
        save("x.npy", images);
        save("y.npy", labels);
        save("one.npy", images.rows(2, 1).reshape(28, 28));
        save("rows.npy", images.reshape(200, 784));
        save("wide.npy", images.reshape(200, 14, 56));
        save("few.npy", labels.rows(0, 150));
        save(
                "unknown.npy",
                Tensor.of(IntStream.range(0, 200).mapToDouble(i -> 7).toArray(), 200));
        float[] pixels = images.toFloatArray();
        pixels[199 * 784 + 30] = Float.NaN;
        save("nan.npy", Tensor.of(pixels, 200, 28, 28));
        assertThat(sarm("train x.npy --labels y.npy -o model.sarm --json").json())
                .containsKeys("backend", "seconds");
        for (String name : List.of("x.npy", "model.sarm")) {
            byte[] whole = Files.readAllBytes(folder.resolve(name));
            Files.write(folder.resolve("cut-" + name), Arrays.copyOf(whole, whole.length / 2));
            whole[whole.length / 2] ^= 1;
            Files.write(folder.resolve("flipped-" + name), whole);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sarm.conformance.Backends#names")
    void theDemoLearns(String backend) {
        Backends.get(backend);
        Map<String, Object> result = sarm("demo --json --backend " + backend).json();
        assertThat(result).containsEntry("backend", backend);
        assertThat((Double) result.get("accuracy")).isGreaterThan(0.87);
    }

    @Test
    void aSavedModelEvaluatesPredictsAndGivesFeatures() throws IOException {
        assertThat((Double) sarm("evaluate model.sarm x.npy --labels y.npy --json")
                        .json()
                        .get("accuracy"))
                .isGreaterThan(0.99);
        assertThat(sarm("predict model.sarm x.npy").out())
                .startsWith("sample,label\n0,90\n1,20\n2,10\n")
                .hasLineCount(201);
        assertThat(sarm("predict model.sarm one.npy --json").json()).containsEntry("labels", List.of("10"));

        sarm("predict model.sarm x.npy --scores -o scores.csv --json").json();
        assertThat(Files.readAllLines(folder.resolve("scores.csv")))
                .hasSize(201)
                .first()
                .asString()
                .startsWith("sample,label,score_0,score_10,");

        sarm("features model.sarm x.npy -o features.npy --json").json();
        assertThat(DataFiles.readTensor(folder.resolve("features.npy")))
                .isEqualTo(ModelFile.load(folder.resolve("model.sarm"))
                        .features(DataFiles.readSamples(folder.resolve("x.npy"))));
    }

    @Test
    void aPrintedRecipeAndOneThreadGiveTheSameFile() throws IOException {
        Files.writeString(
                folder.resolve("recipe.json"), sarm("recipes sarm-fast").out());
        sarm("train x.npy --labels y.npy --recipe recipe.json --threads 1 -o again.sarm --json")
                .json();
        assertThat(folder.resolve("again.sarm")).hasSameBinaryContentAs(folder.resolve("model.sarm"));
    }

    @Test
    void longRowsOfFeaturesGetTheKernelMachine() {
        assertThat(
                        sarm("train rows.npy --labels y.npy --test rows.npy --test-labels y.npy --dtype float64 -o rows.sarm --json")
                                .json())
                .containsEntry("recipe", "sarm-vectors")
                .containsKeys("notes", "chosen")
                .containsEntry("accuracy", 1.0);
    }

    @Test
    void anEvaluationGivesEachClassAndTheConfusion() throws IOException {
        sarm("train x.npy --labels y.npy --recipe linear --per-class 3 -o weak.sarm --json")
                .json();
        Map<String, Object> result = sarm("evaluate weak.sarm x.npy --labels y.npy --confusion confusion.png --json")
                .json();
        List<?> rows = (List<?>) result.get("confusion");
        int diagonal = IntStream.range(0, 10)
                .map(label -> (Integer) ((List<?>) rows.get(label)).get(label))
                .sum();
        assertThat(result).containsEntry("accuracy", diagonal / 200.0);
        assertThat((Double) result.get("top5_accuracy")).isGreaterThan(diagonal / 200.0);
        assertThat((Map<?, ?>) result.get("class_accuracy")).hasSize(10);
        assertThat((Double) result.get("balanced_accuracy"))
                .isCloseTo(
                        ((Map<?, ?>) result.get("class_accuracy"))
                                        .values().stream()
                                                .mapToDouble(Double.class::cast)
                                                .sum()
                                / 10,
                        within(1e-12));
        assertThat(ImageIO.read(folder.resolve("confusion.png").toFile()).getWidth())
                .isGreaterThan(260);
        assertThat(sarm("evaluate weak.sarm x.npy --labels y.npy").out())
                .contains("top-5", "class  accuracy", "\n90  ");
    }

    @Test
    void repeatedSplitsGiveTheirMeanAndSpread() {
        Map<String, Object> result = sarm("train rows.npy --labels y.npy --recipe src --per-class 5 --repeats 2 --json")
                .json();
        assertThat((List<?>) result.get("balanced_accuracies")).hasSize(2);
        List<?> each = (List<?>) result.get("accuracies");
        double first = (Double) each.get(0);
        double second = (Double) each.get(1);
        assertThat((Double) result.get("accuracy")).isCloseTo((first + second) / 2, within(1e-12));
        assertThat((Double) result.get("deviation")).isCloseTo(Math.abs(first - second) / Math.sqrt(2), within(1e-12));
        assertThat(sarm("train rows.npy --labels y.npy --recipe src --per-class 5 --seed 1 --json")
                        .json())
                .containsEntry("accuracy", second);
    }

    @Test
    void keptLayersGetANewHeadAndAreTuned() throws IOException {
        sarm("train x.npy --labels y.npy --keep model.sarm --per-class 8 -o enrolled.sarm --json")
                .json();
        sarm("train x.npy --labels y.npy --keep model.sarm --depth 2 --recipe sarm-conv --per-class 8 --tune 1 -o tuned.sarm --json")
                .json();
        for (String name : List.of("enrolled.sarm", "tuned.sarm")) {
            assertThat(ModelFile.load(folder.resolve(name)).arrays())
                    .containsEntry(
                            "layer2/filters",
                            ModelFile.load(folder.resolve("model.sarm"))
                                    .arrays()
                                    .get("layer2/filters"));
        }
        assertThat(ModelFile.load(folder.resolve("tuned.sarm")).arrays())
                .containsKey("layer4/tuned_filters")
                .doesNotContainKey("layer2/tuned_filters");
    }

    @Test
    void learnsEncodesAndDrawsADictionary() throws IOException {
        String learn =
                "learn x.npy --atoms 9 --sparsity 2 --checkpoint fit.state --checkpoint-seconds 0 -o atoms.npy --json --rounds ";
        assertThat(sarm(learn + 2).json()).doesNotContainKey("resumed_after");
        assertThat(sarm(learn + 4).json()).containsEntry("resumed_after", 2);
        Dictionary dictionary = Dictionary.of(DataFiles.readTensor(folder.resolve("atoms.npy")));
        Tensor images = DataFiles.readTensor(folder.resolve("x.npy"));
        Map<String, Coder> coders = Map.of(
                "omp --sparsity 3", Omp.withSparsity(3),
                "ormp --residual 1500 --sparsity 4",
                        Omp.withResidual(1500).atMost(4).orderRecursive(),
                "lasso --lambda 200 --ridge 1 --non-negative",
                        Lasso.withLambda(200).ridge(1).nonNegative(),
                "arm --lambda 900 --signed --iterations 2",
                        Arm.withLambda(900).signed().iterations(2),
                "arm --sparsity 2", Arm.keepingLargest(2));
        for (Map.Entry<String, Coder> coder : coders.entrySet()) {
            sarm("encode atoms.npy x.npy -o codes.npy --json --method " + coder.getKey())
                    .json();
            assertThat(DataFiles.readTensor(folder.resolve("codes.npy")))
                    .isEqualTo(coder.getValue().encode(dictionary, images).toDense());
        }
        assertThat((Double) sarm("encode atoms.npy rows.npy --method arm -o codes.npz --json")
                        .json()
                        .get("non_zeros"))
                .isCloseTo(0.9, within(0.02));
        try (ZipFile sparse = new ZipFile(folder.resolve("codes.npz").toFile())) {
            assertThat(sparse.stream().map(ZipEntry::getName))
                    .containsExactly("format.npy", "shape.npy", "indptr.npy", "indices.npy", "data.npy");
        }

        assertThat(sarm("show atoms.npy -o atoms.png").status()).isZero();
        assertThat(ImageIO.read(folder.resolve("atoms.png").toFile()).getWidth())
                .isEqualTo(3 * (28 * 9 + 2) + 2);
        assertThat(sarm("show model.sarm -o model.png").status()).isZero();
    }

    @Test
    void learnsFiltersAndCodesByConvolution() throws IOException {
        sarm("learn x.npy --method conv --atoms 5 --size 4 --rounds 3 -o filters.npy --json")
                .json();
        Dictionary filters = Dictionary.of(DataFiles.readTensor(folder.resolve("filters.npy")));
        assertThat(filters.atoms().shape()).isEqualTo(Shape.of(5, 4, 4));
        Samples image =
                Samples.of(DataFiles.readTensor(folder.resolve("one.npy")).reshape(1, 28, 28));
        sarm("encode filters.npy one.npy --method conv-arm --lambda 20 --iterations 3 --rho 2 --signed --boundary circular -o maps.npy --json")
                .json();
        assertThat(DataFiles.readTensor(folder.resolve("maps.npy")))
                .isEqualTo(ConvArm.withLambda(20)
                        .iterations(3)
                        .rho(2)
                        .signed()
                        .boundary(Boundary.CIRCULAR)
                        .encodeDense(filters, image, Options.defaults()));
        Convergence report = ConvLasso.withLambda(50)
                .solve(filters, image, Options.defaults())
                .reports()
                .get(0);
        assertThat(sarm("encode filters.npy one.npy --method conv-lasso --lambda 50 -o maps.npz --json")
                        .json())
                .containsEntry("iterations", report.iterations())
                .containsEntry("objective", report.objective())
                .containsEntry("stopped", Map.of("converged", 1));
    }

    @Test
    void listsBackendsAndRecipes() {
        assertThat(sarm("backends --json").out())
                .startsWith("[")
                .contains("{\"name\":\"java\",\"available\":true,\"reason\":\"\"");
        assertThat(sarm("recipes").out()).startsWith("sarm-fast ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            train cut-x.npy --labels y.npy -o kept.out                      | cut-x.npy: the file is truncated
            train absent.npy -o kept.out                                    | absent.npy: no such file
            train x.npy -o kept.out                                         | no labels were found
            train nan.npy --labels y.npy -o kept.out                        | nan.npy: sample 199 has NaN at position [1, 2]
            train x.npy --labels few.npy -o kept.out                        | 200 samples but 150 labels
            train x.npy --labels unknown.npy -o kept.out                    | at least 2 classes
            train rows.npy --labels y.npy --recipe sarm-fast -o kept.out    | needs images
            train x.npy --labels y.npy --recipe best -o kept.out            | unknown recipe 'best'
            train x.npy --labels y.npy --backend tpu -o kept.out            | unknown backend 'tpu'
            train x.npy --labels y.npy --threads 0 -o kept.out              | at least 1
            train x.npy --labels y.npy -o x.npy                             | also an input
            train x.npy --labels y.npy -o absent/kept.out                   | does not exist
            train x.npy --labels y.npy                                      | --output
            train x.npy --labels y.npy --test nan.npy --test-labels y.npy -o kept.out     | nan.npy: sample 199
            train x.npy --labels y.npy --test wide.npy --test-labels y.npy -o kept.out    | (14, 56, 1)
            train x.npy --labels y.npy --test x.npy --test-labels unknown.npy -o kept.out | label '7'
            evaluate model.sarm x.npy --labels unknown.npy                  | label '7'
            predict model.sarm wide.npy -o kept.out                         | (14, 56, 1), but the training samples are (28, 28, 1)
            predict model.sarm nan.npy                                      | sample 199
            predict cut-model.sarm x.npy -o kept.out                        | truncated or damaged
            predict flipped-model.sarm x.npy -o kept.out                    | damaged
            predict x.npy model.sarm -o kept.out                            | not a model file
            encode x.npy wide.npy --method omp --sparsity 1 -o kept.out     | each signal is (14, 56), but each atom of the dictionary is (28, 28)
            encode nan.npy x.npy --method omp --sparsity 1 -o kept.out      | nan.npy: atom 199
            encode x.npy x.npy --method omp -o kept.out                     | needs --sparsity
            encode x.npy x.npy --method lasso -o kept.out                   | needs --lambda
            encode x.npy x.npy --method lasso --lambda -1 -o kept.out       | lambda must be
            encode x.npy x.npy --method omp --sparsity 1 --non-negative -o kept.out | --non-negative does not go with --method omp
            learn x.npy -o kept.out                                         | the number of atoms
            learn x.npy --atoms 3 --checkpoint model.sarm -o kept.out       | its format is not 'sarm-checkpoint'
            show cut-x.npy -o kept.out                                      | truncated
            features model.sarm nan.npy -o kept.out                         | sample 199
            """)
    void badInputExitsWithOneMessageAndKeepsTheOutput(String line, String message) throws IOException {
        Path kept = Files.writeString(folder.resolve("kept.out"), "earlier");
        Run result = sarm(line);
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).startsWith("sarm: ").contains(message).hasLineCount(1);
        assertThat(result.out()).isEmpty();
        assertThat(kept).hasContent("earlier");
    }
}
