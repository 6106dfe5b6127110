package dev.sarm.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;

/** Saves a fitted stage as Spark saves its parameters, with one of our own files beside them. */
final class StageFiles {
    private StageFiles() {}

    /** Writes or reads a local file. */
    interface Use<T> {
        void apply(T stage, Path file) throws IOException;
    }

    static <T extends Params> MLWriter writer(T stage, String name, Use<T> save) {
        return new MLWriter() {
            @Override
            public void saveImpl(String folder) {
                new DefaultParamsWriter(stage).session(sparkSession()).saveImpl(folder);
                org.apache.hadoop.fs.Path target = new org.apache.hadoop.fs.Path(folder, name);
                throughLocalFile(stage, (same, local) -> {
                    save.apply(same, local);
                    try (OutputStream out = target.getFileSystem(
                                    sparkSession().sessionState().newHadoopConf())
                            .create(target)) {
                        Files.copy(local, out);
                    }
                });
            }
        };
    }

    static <T> MLReader<T> reader(String name, Use<T> load) {
        return new MLReader<>() {
            @Override
            public T load(String folder) {
                T stage = new DefaultParamsReader<T>().session(sparkSession()).load(folder);
                org.apache.hadoop.fs.Path source = new org.apache.hadoop.fs.Path(folder, name);
                throughLocalFile(stage, (same, local) -> {
                    try (InputStream in = source.getFileSystem(
                                            sparkSession().sessionState().newHadoopConf())
                                    .open(source);
                            OutputStream out = Files.newOutputStream(local)) {
                        in.transferTo(out);
                    }
                    load.apply(same, local);
                });
                return stage;
            }
        };
    }

    private static <T> void throughLocalFile(T stage, Use<T> use) {
        try {
            Path local = Files.createTempFile("sarm-", ".stage");
            try {
                use.apply(stage, local);
            } finally {
                Files.deleteIfExists(local);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
