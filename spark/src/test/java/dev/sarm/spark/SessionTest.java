package dev.sarm.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.coding.Dictionary;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.SparkConf;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stages among a session's other settings and frames, with Java's serializer. */
class SessionTest {
    private static SparkSession spark;
    private static Dataset<Row> frame;
    private static SarmModel model;

    @BeforeAll
    static void start() {
        spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .getOrCreate();
        frame = spark.createDataFrame(
                IntStream.range(0, 200)
                        .mapToObj(row -> RowFactory.create(Vectors.dense(row % 2, Math.sin(row)), row % 2))
                        .toList(),
                new StructType()
                        .add("features", SQLDataTypes.VectorType())
                        .add(
                                "label",
                                DataTypes.IntegerType,
                                false,
                                new MetadataBuilder()
                                        .putString("unit", "parity")
                                        .build()));
        model = new SarmClassifier().setRecipe("linear").setParts(7).fit(frame);
    }

    @AfterAll
    static void stop() {
        spark.stop();
    }

    @Test
    void columnsKeepTheirIdentityAndMetadata() {
        Dataset<Row> scored = model.transform(frame);
        assertThat(scored.schema()).isEqualTo(model.transformSchema(frame.schema()));
        assertThat(scored.filter(frame.col("label").equalTo(1))
                        .select(frame.col("label"), scored.col("prediction"))
                        .collectAsList())
                .hasSize(100)
                .containsOnly(RowFactory.create(1, 1.0));
        assertThat(scored.as("a")
                        .join(frame.as("b"), functions.expr("a.label < b.label"))
                        .count())
                .isEqualTo(100 * 100);
        Dataset<Row> coded = SparseCoding.of(Dictionary.of(Tensor.of(new float[] {1, 0}, 1, 2)))
                .transform(scored);
        assertThat(coded.select(frame.col("label"), scored.col("scores"), coded.col("codes"))
                        .collectAsList())
                .hasSize(200);
    }

    /** Local files under a scheme that Hadoop does not know. */
    public static final class Shelf extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("shelf:///");
        }
    }

    @Test
    void stagesAreStoredOnAFileSystemOfTheSession(@TempDir Path folder) throws IOException {
        spark.conf().set("fs.shelf.impl", Shelf.class.getName());
        spark.conf().set("fs.shelf.impl.disable.cache", true);
        model.write().save("shelf://" + folder + "/model");
        assertThat(SarmModel.load("shelf://" + folder + "/model").classifier().arrays())
                .isEqualTo(model.classifier().arrays());
        new SdsnClassifier().setParts(3).write().save("shelf://" + folder + "/estimator");
        SdsnClassifier loaded = SdsnClassifier.load("shelf://" + folder + "/estimator");
        assertThat(loaded.getOrDefault(loaded.parts())).isEqualTo(3);
    }

    @Test
    void aColdClusterGetsThePartsThatItWillGrowTo() {
        SparkConf settings = new SparkConf(false).set("spark.executor.cores", "4");
        assertThat(Tasks.atOnce(settings, 2, () -> 100)).isEqualTo(2);
        settings.set("spark.dynamicAllocation.enabled", "true");
        assertThat(Tasks.atOnce(settings, 2, () -> 100)).isEqualTo(100);
        settings.set("spark.dynamicAllocation.maxExecutors", "5");
        assertThat(Tasks.atOnce(settings, 2, () -> 100)).isEqualTo(20);
    }

    @Test
    void manyPartsOfMoreRowsThanTheHeapHoldsAreFitted(@TempDir Path folder) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-Xmx600m", "-cp", System.getProperty("java.class.path"), LargeFit.class.getName()));
        Path log = folder.resolve("log");
        int status = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        assertThat(Files.readAllLines(log)).contains("cosine 100%");
        assertThat(status).isZero();
    }

    /** 640 MB of rows in 32 parts, on two slots. */
    static final class LargeFit {
        private LargeFit() {}

        static void main() throws IOException {
            try (SparkSession local = SparkSession.builder()
                    .master("local[2]")
                    .config("spark.default.parallelism", 32)
                    .config("spark.driver.host", "127.0.0.1")
                    .config("spark.log.level", "WARN")
                    .config("spark.ui.enabled", false)
                    .getOrCreate()) {
                UDF1<Long, Vector> features = row ->
                        Vectors.dense(new SplittableRandom(row).doubles(1000).toArray());
                Dataset<Row> rows = local.range(0, 160_000, 1, 2)
                        .select(functions
                                .udf(features, SQLDataTypes.VectorType())
                                .apply(functions.col("id"))
                                .as("features"));
                SparseCoding fitted = new DictionaryLearning()
                        .setAtoms(1)
                        .setSparsity(1)
                        .setSampleSize(500)
                        .setPasses(1)
                        .fit(rows);
                // Rows of positive noise lie about the diagonal.
                System.out.println("cosine "
                        + Math.round(100
                                * Math.abs(Arrays.stream(
                                                fitted.dictionary().atoms().toDoubleArray())
                                        .sum())
                                / Math.sqrt(1000))
                        + "%");
            }
        }
    }
}
