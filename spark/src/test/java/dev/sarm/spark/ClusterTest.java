package dev.sarm.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.cuda.CudaBackend;
import dev.sarm.io.DataFiles;
import dev.sarm.io.ModelFile;
import dev.sarm.io.Picture;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On two executor processes of one core each, with Kryo, which takes less than Java's serializer does. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    private static SparkSession spark;
    private static Dataset train;
    private static Dataset test;

    @TempDir
    static Path folder;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        Path home = Path.of(System.getenv("SPARK_HOME"));
        Files.createDirectories(home.resolve("jars"));
        Path discovery = Files.writeString(folder.resolve("gpus"), """
                #!/bin/sh
                echo '{"name": "gpu", "addresses": ["3"]}'
                """);
        assertThat(discovery.toFile().setExecutable(true)).isTrue();
        spark = SparkSession.builder()
                .master("local-cluster[2,1,1024]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.serializer", KryoSerializer.class.getName())
                .config("spark.worker.resource.gpu.discoveryScript", discovery.toString())
                .config("spark.worker.resource.gpu.amount", 1)
                .config("spark.executor.resource.gpu.amount", 1)
                .config("spark.task.resource.gpu.amount", 1)
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
                .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .getOrCreate();
        awaitExecutors();
        train = sample("train");
        test = sample("t10k");
    }

    /** The driver counts as a third. */
    private static void awaitExecutors() throws InterruptedException {
        for (int waited = 0; spark.sparkContext().statusTracker().getExecutorInfos().length < 3; waited++) {
            assertThat(waited)
                    .as("tenths of a second spent waiting for two executors")
                    .isLessThan(1200);
            Thread.sleep(100);
        }
    }

    @AfterAll
    static void stop() {
        spark.stop();
    }

    private static Dataset sample(String part) throws IOException {
        String prefix = "/dev/sarm/data/fashion-mnist/" + part;
        return DataFiles.readDataset(
                ClusterTest.class.getResourceAsStream(prefix + "-images-idx3-ubyte.gz"),
                ClusterTest.class.getResourceAsStream(prefix + "-labels-idx1-ubyte.gz"));
    }

    /** Sorted by class, as data often are. */
    private static org.apache.spark.sql.Dataset<Row> frame(Dataset data) {
        List<Row> rows = IntStream.range(0, data.samples().count())
                .boxed()
                .sorted(Comparator.comparingInt(data.labels()::classOf))
                .map(index -> RowFactory.create(
                        Vectors.dense(data.samples().read(new int[] {index}).toDoubleArray()),
                        data.labels().classOf(index)))
                .toList();
        return spark.createDataFrame(
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(rows, 3),
                new StructType().add("features", SQLDataTypes.VectorType()).add("label", DataTypes.IntegerType));
    }

    private static Dataset flat(Dataset data) {
        int count = data.samples().count();
        return Dataset.of(
                data.samples().read(IntStream.range(0, count).toArray()).reshape(count, 784), data.labels());
    }

    private static List<ProcessHandle> executors() {
        return ProcessHandle.current()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("java"))
                .toList();
    }

    /** A thousand test images resolve no better than this; the manual has the comparison on the whole set. */
    private static Offset<Double> sampling() {
        return within(0.012);
    }

    @Test
    @Order(1)
    void sarmMatchesOneMachineAndSurvivesAPipelinesSave() throws IOException {
        assertThat(executors()).hasSize(2);
        org.apache.spark.ml.Pipeline pipeline = new org.apache.spark.ml.Pipeline().setStages(new PipelineStage[] {
            new SarmClassifier().setShape(28, 28).setSampleSize(1500).setChanges("layer3.atoms=64")
        });
        pipeline.write().save(folder.resolve("pipeline").toString());
        org.apache.spark.ml.Pipeline.load(folder.resolve("pipeline").toString())
                .fit(frame(train))
                .write()
                .save(folder.resolve("fitted").toString());

        double accuracy = new MulticlassClassificationEvaluator()
                .setMetricName("accuracy")
                .evaluate(
                        PipelineModel.load(folder.resolve("fitted").toString()).transform(frame(test)));
        assertThat(accuracy)
                .isCloseTo(
                        Recipe.named("sarm-fast")
                                .with("layer3.atoms=64")
                                .fit(train)
                                .evaluate(test)
                                .accuracy(),
                        sampling());
        try (Stream<Path> files = Files.walk(folder.resolve("fitted"))) {
            assertThat(ModelFile.load(files.filter(file -> file.endsWith("model.sarm"))
                                    .findFirst()
                                    .orElseThrow())
                            .evaluate(test)
                            .accuracy())
                    .isCloseTo(accuracy, within(1e-9));
        }
        assertThat(JavaSparkContext.fromSparkContext(spark.sparkContext())
                        .parallelize(List.of(0, 1, 2, 3), 4)
                        .map(task -> ResidentWorker.count())
                        .collect())
                .containsOnly(0);
    }

    @Test
    @Order(2)
    void aDictionaryFitsAsWellAsOneMachinesAndCodesAlike() throws IOException {
        Tensor patches = train.samples().read(IntStream.range(0, 400).toArray()).reshape(400 * 28, 28);
        org.apache.spark.sql.Dataset<Row> rows = frame(Dataset.of(patches, Labels.of(new int[400 * 28])));
        new DictionaryLearning()
                .setAtoms(40)
                .setSparsity(3)
                .setSampleSize(2000)
                .fit(rows)
                .write()
                .save(folder.resolve("coding").toString());
        SparseCoding coding = SparseCoding.load(folder.resolve("coding").toString());
        Omp pursuit = Omp.withSparsity(3).orderRecursive();
        ToDoubleFunction<Dictionary> error = dictionary -> {
            double[] signals = patches.toDoubleArray();
            double[] fitted =
                    dictionary.reconstruct(pursuit.encode(dictionary, patches)).toDoubleArray();
            return Math.sqrt(IntStream.range(0, signals.length)
                    .mapToDouble(at -> Math.pow(signals[at] - fitted[at], 2))
                    .average()
                    .orElseThrow());
        };
        assertThat(error.applyAsDouble(coding.dictionary()))
                .isLessThan(1.01
                        * error.applyAsDouble(
                                KSvd.builder().atoms(40).sparsity(3).build().fit(patches)));
        Row row = coding.transform(rows).takeAsList(15).get(14);
        assertThat(row.<Vector>getAs("codes").toArray())
                .containsExactly(
                        pursuit.encode(coding.dictionary(), patches.rows(14, 1))
                                .toDense()
                                .toDoubleArray(),
                        within(1e-2));
    }

    @Test
    @Order(3)
    void pictureFilesTrainAndArePredictedByTheirFoldersNames() throws IOException {
        for (int index = 0; index < 60; index++) {
            Path own = Files.createDirectories(folder.resolve("pictures")
                    .resolve(test.labels().classOf(index) == 1 ? "pair of trousers" : "other"));
            new Picture(test.samples().read(new int[] {index}).reshape(28, 28, 1), Optional.empty(), 8)
                    .write(own.resolve(index + ".PNG"));
        }
        Files.writeString(folder.resolve("pictures/other/notes.txt"), "stray");
        org.apache.spark.sql.Dataset<Row> pictures =
                TrainOnPictures.pictures(spark, folder.resolve("pictures").toString());
        SarmModel model = new SarmClassifier()
                .setFeaturesCol("content")
                .setShape(14, 14, 1)
                .setChanges("layer3.atoms=16")
                .fit(pictures);
        assertThat(model.classifier().classes()).containsExactly("other", "pair of trousers");
        assertThat(model.transform(pictures).filter("prediction = label").count())
                .isEqualTo(60);
    }

    @Test
    @Order(4)
    void theDriverGetsOnlyItsSampleWithEveryClass() {
        try (TrainingRows rows = new TrainingRows(frame(train), new SarmClassifier().setSampleSize(6))) {
            assertThat(rows.sample().labels().classes()).hasSize(10);
            assertThat(rows.sample().samples().count()).isLessThan(16);
        }
    }

    @Test
    @Order(4)
    void anExecutorUsesTheGpuThatSparkGaveItsTask() {
        assertThat(JavaSparkContext.fromSparkContext(spark.sparkContext())
                        .parallelize(List.of(0, 1), 2)
                        .map(_ -> {
                            Tasks.forTask("java");
                            return System.getProperty(CudaBackend.DEVICE);
                        })
                        .collect())
                .containsExactly("3", "3");
    }

    @Test
    @Order(4)
    void theSampleAndThePartsKnowEachPicturesAspectRatio() throws IOException {
        for (int width = 4; width < 24; width++) {
            Path own = Files.createDirectories(folder.resolve("widths/" + width));
            new Picture(Tensor.table(8, width, (y, x) -> x * y).reshape(8, width, 1), Optional.empty(), 8)
                    .write(own.resolve("only.png"));
        }
        try (TrainingRows rows = new TrainingRows(
                TrainOnPictures.pictures(spark, folder.resolve("widths").toString())
                        .select("content", "label"),
                new SarmClassifier().setShape(6, 6, 1).setSampleSize(6))) {
            assertThat(withTheirWidths(rows.sample())).isEqualTo(20);
            assertThat(rows.shards((_, part, _) -> (_, _) -> Map.of("count", Weights.of(withTheirWidths(part))))
                            .sum(new Count(), Map.of())
                            .number("count"))
                    .isEqualTo(20);
        }
    }

    private record Count() implements Shards.Job {}

    /** How many pictures of 8 rows have the width that their label gives. */
    private static int withTheirWidths(Dataset pictures) {
        return (int) IntStream.range(0, pictures.samples().count())
                .filter(row -> 8 * pictures.samples().aspectRatio(row).orElse(0)
                        == Integer.parseInt(pictures.labels()
                                .classes()
                                .get(pictures.labels().classOf(row))))
                .count();
    }

    @Test
    @Order(4)
    void badInputIsNamed() {
        org.apache.spark.sql.Dataset<Row> bad =
                frame(Dataset.of(Tensor.of(new double[] {1, 2, 3, Double.NaN}, 2, 2), Labels.of(0, 1)));
        assertThatThrownBy(() -> new SdsnClassifier().fit(bad))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("NaN at position 1");
        assertThatThrownBy(() -> new SarmClassifier().setRecipe("src").fit(bad))
                .hasMessageContaining("only a linear or an sdsn head");
        assertThatThrownBy(() -> new SarmClassifier().setFeaturesCol("label").fit(bad))
                .hasMessageContaining("must hold vectors");
    }

    @Test
    @Order(4)
    void aRareClassCountsEquallyAndProbabilitiesAreAColumn() {
        Random random = new Random(1);
        Dataset lopsided = Dataset.of(
                Tensor.table(3100, 2, (row, feature) -> random.nextGaussian() + (row < 100 ? 1 : -1)),
                Labels.of(IntStream.range(0, 3100).map(row -> row < 100 ? 1 : 0).toArray()));
        org.apache.spark.sql.Dataset<Row> midway = frame(Dataset.of(Tensor.of(new double[2], 1, 2), Labels.of(0)));
        Function<Boolean, Double> rare = balance -> new SarmClassifier()
                .setRecipe("linear")
                .setSampleSize(200)
                .setBalanceClasses(balance)
                .setProbabilityCol("probability")
                .fit(frame(lopsided))
                .transform(midway)
                .first()
                .<Vector>getAs("probability")
                .apply(1);
        assertThat(rare.apply(true)).isBetween(0.3, 0.7);
        assertThat(rare.apply(false)).isLessThan(0.1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sdsn-sigmoid", "linear"})
    @Order(5)
    void aKilledExecutorChangesNothing(String name) throws InterruptedException {
        String[] changes = name.equals("linear")
                ? new String[0]
                : new String[] {"head.hidden=100", "head.epochs=5", "layer1.of=values"};
        SarmClassifier estimator =
                new SdsnClassifier().setRecipe(name).setChanges(changes).setParts(2);
        org.apache.spark.sql.Dataset<Row> rows = frame(train);
        awaitExecutors();
        Classifier whole = estimator.fit(rows).classifier();
        assertThat(whole.evaluate(flat(test)).accuracy())
                .isCloseTo(
                        Recipe.named(name)
                                .with(changes)
                                .fit(flat(train))
                                .evaluate(flat(test))
                                .accuracy(),
                        sampling());

        ProcessHandle victim = executors().get(0);
        AtomicInteger jobs = new AtomicInteger();
        SparkListener killer = new SparkListener() {
            @Override
            public void onJobEnd(SparkListenerJobEnd end) {
                // For the S-DSN this is within its second module.
                if (jobs.incrementAndGet() == (name.equals("linear") ? 8 : 22)) {
                    victim.destroyForcibly();
                }
            }
        };
        spark.sparkContext().addSparkListener(killer);
        Classifier recovered = estimator.fit(rows).classifier();
        spark.sparkContext().removeSparkListener(killer);
        assertThat(victim.isAlive()).isFalse();
        assertThat(recovered.arrays()).isEqualTo(whole.arrays());
    }
}
