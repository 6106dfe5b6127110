package dev.sarm.spark;

import dev.sarm.io.ModelFile;
import dev.sarm.io.support.AtomicFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** An example for {@code spark-submit}: trains on a folder of class folders, and writes a model file on the driver. */
public final class TrainOnPictures {
    private TrainOnPictures() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 3 || !arguments[1].matches("\\d{1,4}x\\d{1,4}x[13]")) {
            System.err.println("usage: TrainOnPictures FOLDER HEIGHTxWIDTHxCHANNELS MODEL");
            System.exit(2);
        }
        Path output = Path.of(arguments[2]);
        AtomicFile.requireWritable(output);
        SparkSession spark = SparkSession.builder().appName("sarm").getOrCreate();
        try {
            int[] shape = Arrays.stream(arguments[1].split("x", -1))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            ModelFile.save(
                    new SarmClassifier()
                            .setFeaturesCol("content")
                            .setShape(shape)
                            .fit(pictures(spark, arguments[0]))
                            .classifier(),
                    output);
        } finally {
            spark.stop();
        }
    }

    /** Each picture's bytes, with the name of its folder as the label. */
    static Dataset<Row> pictures(SparkSession spark, String folder) {
        Column name = functions.element_at(functions.split(functions.col("path"), "/"), -2);
        return spark.read()
                .format("binaryFile")
                .option("recursiveFileLookup", true)
                .load(folder)
                .filter(functions.col("path").rlike("(?i)\\.(png|jpe?g|p[gp]m|bmp|gif|tiff?)$"))
                .withColumn("label", name);
    }
}
