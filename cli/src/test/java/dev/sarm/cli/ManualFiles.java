package dev.sarm.cli;

import dev.sarm.io.DataFiles;
import dev.sarm.io.Picture;
import dev.sarm.io.array.NpyFormat;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Small stand-ins for the files that the manual's commands read. */
final class ManualFiles {
    private ManualFiles() {}

    /** Writes nothing for a word that names no such file, or a file that is there already. */
    static void provide(Path folder, String word) throws IOException {
        Path file = folder.resolve(word.replace('*', '0'));
        if (Files.exists(file)) {
            return;
        }
        switch (word) {
            case "photos/", "test/" -> writePhotographs(file);
            case "small/", "small-test/" -> UserFiles.writePhotos(file, 40);
            case "new/", "more/", "pictures/" -> {
                for (int index = 0; index < 12; index++) {
                    picture(index, 1).write(Files.createDirectories(file).resolve(index + ".jpg"));
                }
            }
            case "new/*.jpg" -> provide(folder, "new/");
            case "activations/", "big/" ->
                DataFiles.writeNpy(rows(600), Files.createDirectories(file).resolve("0.npy"));
            case "new.jpg", "photo.jpg", "photo.png", "noisy.jpg", "noisy.png", "scan.tif", "scratched.png" ->
                picture(0, 2).write(file);
            case "scratches.png" ->
                new Picture(Tensor.table(56, 56, (y, x) -> y == x ? 255 : 0).reshape(56, 56, 1), Optional.empty(), 8)
                        .write(file);
            case "patches.npy", "spectra.npy", "gaps.npy", "train.npy", "x.npy" -> DataFiles.writeNpy(rows(600), file);
            case "dict.npy" -> DataFiles.writeNpy(rows(32), file);
            case "missing.npy" -> DataFiles.writeNpy(Tensor.table(600, 64, (y, x) -> (x + y) % 7 == 0 ? 1 : 0), file);
            case "images.npy" -> DataFiles.writeNpy(picture(0, 4).pixels().reshape(1, 112, 112), file);
            case "video.npy" -> DataFiles.writeNpy(rows(32).reshape(8, 16, 16), file);
            case "gestures.npz" -> writeLabelled(rows(20).reshape(20, 32, 2), file);
            case "ECG5000_TRAIN.tsv", "ECG5000_TEST.tsv", "NAME_TRAIN.tsv", "NAME_TEST.tsv", "new.tsv" ->
                Files.write(
                        file,
                        IntStream.range(0, 20).mapToObj(ManualFiles::seriesRow).toList());
            case "random_faces.npz" -> writeLabelled(rows(80), file);
            case "gallery.npz", "probes.npz" -> writeLabelled(images(8), file);
            case "train-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz" -> {
                copySample("t10k-images-idx3-ubyte.gz", file);
                copySample("t10k-labels-idx1-ubyte.gz", folder.resolve(word.replace("images-idx3", "labels-idx1")));
            }
            case "flowers.csv" -> writeTable(file, "width,height,species", i -> i % 7 + ".5," + i % 5 + ",k" + i % 3);
            case "titanic.csv" -> writeTable(file, "age,deck,survived", i -> i % 9 + ".5,d" + i % 3 + "," + i % 2);
            case "rows.csv" ->
                writeTable(file, "x,amount,kind", i -> i % 7 + ".5," + (1 + i % 4) + (i % 5 == 0 ? ",fraud" : ",ok"));
            case "labels.csv" ->
                Files.write(
                        file,
                        IntStream.range(0, 12)
                                .mapToObj(i -> i + ".jpg,k" + i % 2)
                                .toList());
            case "ecg.csv" -> {
                Random random = new Random(0);
                Files.write(
                        file,
                        IntStream.range(0, 4_000)
                                .mapToObj(i -> 3 * Math.pow(Math.sin(i / 90.0), 40) + "," + random.nextGaussian() / 9)
                                .toList());
            }
            case "mine.json" -> Files.writeString(file, "{\"layers\": [], \"head\": {\"loss\": \"ridge\"}}");
            case "model.sarm" -> {
                provide(folder, "flowers.csv");
                Run.in(folder, "train flowers.csv --labels species --json -o model.sarm")
                        .json();
            }
            default -> {}
        }
    }

    /** They are just large enough to count as photographs. */
    private static void writePhotographs(Path folder) throws IOException {
        for (int index = 0; index < 10; index++) {
            picture(index, 4)
                    .write(Files.createDirectories(folder.resolve("kind" + index % 2))
                            .resolve(index + ".png"));
        }
    }

    private static Tensor images(int count) throws IOException {
        return DemoCommand.sample("t10k")
                .samples()
                .read(IntStream.range(0, count).toArray())
                .reshape(count, 28, 28);
    }

    private static Picture picture(int index, int zoom) throws IOException {
        double[] pixels = images(index + 1).rows(index, 1).toDoubleArray();
        int side = 28 * zoom;
        Tensor enlarged = Tensor.table(side, side, (y, x) -> pixels[y / zoom * 28 + x / zoom]);
        return new Picture(enlarged.reshape(side, side, 1), Optional.empty(), 8);
    }

    private static Tensor rows(int count) {
        Random random = new Random(count);
        return Tensor.table(count, 64, (_, _) -> random.nextDouble());
    }

    /** A label and then the values, as in the UCR archive. */
    private static String seriesRow(int index) {
        int label = 1 + index % 2;
        return IntStream.range(0, 24)
                .mapToObj(step -> "\t" + Math.sin(index + 0.3 * label * step))
                .collect(Collectors.joining("", Integer.toString(label), ""));
    }

    private static void writeLabelled(Tensor samples, Path file) throws IOException {
        int count = samples.shape().extent(0);
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.putNextEntry(new ZipEntry("x.npy"));
            NpyFormat.write(zip, samples);
            zip.putNextEntry(new ZipEntry("y.npy"));
            NpyFormat.write(zip, Tensor.table(count, 1, (row, _) -> row % 2).reshape(count));
        }
    }

    private static void writeTable(Path file, String header, IntFunction<String> row) throws IOException {
        Files.write(
                file,
                IntStream.range(-1, 60)
                        .mapToObj(i -> i < 0 ? header : row.apply(i))
                        .toList());
    }

    private static void copySample(String name, Path file) throws IOException {
        try (InputStream in = ManualFiles.class.getResourceAsStream("/dev/sarm/data/fashion-mnist/" + name)) {
            Files.copy(in, file);
        }
    }
}
