package dev.sarm.bench;

import dev.sarm.bench.Operation.Floor;
import dev.sarm.io.DataFiles;
import dev.sarm.io.DataReader;
import dev.sarm.io.ModelFile;
import dev.sarm.io.Picture;
import dev.sarm.io.SparseNpz;
import dev.sarm.io.report.Mosaic;
import dev.sarm.io.report.PredictionColumns;
import dev.sarm.io.report.PredictionCsv;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Predictions;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import us.hebi.matlab.mat.format.Mat5;

/** Reading each format, with all its values, and writing each result. A model's samples are those that it keeps. */
record FileOperations(Path folder) {
    private static final int USUAL = 4000;
    private static final Floor ROW = Floor.copying(Synthetic.DIMENSION * Float.BYTES);
    private static final Floor TEXT_ROW = Floor.copying(Synthetic.DIMENSION * 12);
    private static final Floor PICTURE_ROW =
            Floor.copying(Synthetic.picture(1).shape().rowShape().size());

    private interface Writer {
        void write(int samples, Path file) throws IOException;
    }

    List<Operation> all() {
        return List.of(
                reading("npy", USUAL, ROW, (count, file) -> DataFiles.writeNpy(Synthetic.signals(count), file)),
                reading(
                        "csv",
                        USUAL,
                        TEXT_ROW,
                        (count, file) -> writeText(count, file, ",", (column, value) -> Float.toString((float) value))),
                reading(
                        "whole.csv",
                        USUAL,
                        ROW,
                        (count, file) -> writeText(
                                count, file, ",", (column, value) -> Long.toString(Math.round(300 * Math.abs(value))))),
                reading(
                        "svm",
                        USUAL,
                        TEXT_ROW,
                        (count, file) ->
                                writeText(count, file, " ", (column, value) -> (column + 1) + ":" + (float) value)),
                reading("mat", USUAL, ROW, FileOperations::writeMatlab),
                reading("bin", 300, Floor.copying(3073), (count, file) -> Files.write(file, new byte[3073 * count])),
                reading(
                        "pngs",
                        100,
                        Floor.copying(Synthetic.IMAGE.size()),
                        (count, file) -> writePictures(count, file, "png")),
                reading(
                        "jpgs",
                        100,
                        Floor.copying(Synthetic.IMAGE.size()),
                        (count, file) -> writePictures(count, file, "jpg")),
                readingPicture("png"),
                readingPicture("jpg"),
                writingPicture("png"),
                writingPicture("jpg"),
                new Operation("write-npy", USUAL, ROW, count -> {
                    Tensor signals = Synthetic.signals(count);
                    return Operation.doing(() -> DataFiles.writeNpy(signals, folder.resolve("out.npy")));
                }),
                new Operation("write-npz", USUAL, Floor.copying(7 * 8), count -> {
                    SparseMatrix codes = Omp.withSparsity(7)
                            .encode(Synthetic.DICTIONARY, Synthetic.signals(count))
                            .coefficients();
                    return Operation.doing(() -> SparseNpz.write(codes, folder.resolve("out.npz")));
                }),
                new Operation("write-scores", USUAL, Floor.copying(Synthetic.CLASSES * 12), count -> {
                    Classifier model = gallery(1);
                    Samples samples = Samples.of(Synthetic.signals(count));
                    List<Predictions> batches = new ArrayList<>();
                    try (Predictor predictor = model.prepare()) {
                        predictor.forEachBatch(samples, batches::add);
                    }
                    PredictionCsv table = new PredictionCsv(
                            samples,
                            new PredictionColumns(model.classes(), true, false, OptionalDouble.empty()),
                            Optional.empty());
                    return Operation.doing(() -> table.write(folder.resolve("out.csv"), batches::forEach));
                }),
                new Operation("write-mosaic", 100, Floor.UNKNOWN, count -> {
                    Tensor atoms = Synthetic.signals(count);
                    return Operation.doing(() -> Mosaic.write(List.of(atoms), folder.resolve("out.png")));
                }),
                new Operation("save-model", USUAL, ROW, count -> {
                    Classifier model = gallery(count);
                    return Operation.doing(() -> ModelFile.save(model, folder.resolve("out.sarm")));
                }),
                new Operation("load-model", USUAL, ROW, count -> {
                    Path file = folder.resolve(count + ".sarm");
                    ModelFile.save(gallery(count), file);
                    return () -> ModelFile.load(file);
                }));
    }

    private static Classifier gallery(int count) {
        return Recipe.named("src").fit(Synthetic.labelled(Synthetic::signals, count));
    }

    private Operation reading(String ending, int usual, Floor floor, Writer writer) {
        return new Operation("read-" + ending, usual, floor, count -> {
            Path file = folder.resolve(count + "." + ending);
            writer.write(count, file);
            DataReader reader =
                    ending.equals("mat") ? DataReader.STANDARD.samplesIn(DataReader.Layout.ROWS) : DataReader.STANDARD;
            return () -> {
                Samples samples = reader.readSamples(file);
                return samples.read(IntStream.range(0, samples.count()).toArray());
            };
        });
    }

    private Operation readingPicture(String ending) {
        return new Operation("read-" + ending, 400, PICTURE_ROW, rows -> {
            Path file = folder.resolve(rows + "." + ending);
            picture(Synthetic.picture(rows)).write(file);
            return () -> Picture.read(file);
        });
    }

    private Operation writingPicture(String ending) {
        return new Operation("write-" + ending, 400, PICTURE_ROW, rows -> {
            Picture picture = picture(Synthetic.picture(rows));
            return Operation.doing(() -> picture.write(folder.resolve("out." + ending)));
        });
    }

    static Picture picture(Tensor pixels) {
        return new Picture(pixels, Optional.empty(), Byte.SIZE);
    }

    private interface Cell {
        String text(int column, double value);
    }

    private static void writeText(int count, Path file, String separator, Cell cell) throws IOException {
        Tensor signals = Synthetic.signals(count);
        Files.write(
                file,
                IntStream.range(0, count)
                        .mapToObj(row -> {
                            double[] values = signals.rows(row, 1).toDoubleArray();
                            return IntStream.range(0, values.length)
                                    .mapToObj(column -> cell.text(column, values[column]))
                                    .collect(Collectors.joining(separator, row % Synthetic.CLASSES + separator, ""));
                        })
                        .toList());
    }

    private static void writeMatlab(int count, Path file) throws IOException {
        Tensor signals = Synthetic.signals(Math.max(2, count));
        int rows = signals.shape().extent(0);
        var matrix = Mat5.newMatrix(rows, Synthetic.DIMENSION);
        IntStream.range(0, signals.shape().size())
                .forEach(at -> matrix.setDouble(at, signals.get(at % rows, at / rows)));
        Mat5.writeToFile(Mat5.newMatFile().addArray("X", matrix), file.toFile());
    }

    private static void writePictures(int count, Path root, String ending) throws IOException {
        Path first = Files.createDirectories(root).resolve("0." + ending);
        picture(Synthetic.images(1).reshape(Synthetic.IMAGE.extents())).write(first);
        for (int index = 1; index < count; index++) {
            Files.copy(first, root.resolve(index + "." + ending));
        }
    }
}
