package dev.sarm.cli;

import dev.sarm.io.DataFiles;
import dev.sarm.io.Picture;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Runs every command once on a few images. The launcher has the JVM archive the classes that this loads, which shortens
 * the start of later runs.
 */
public final class Rehearsal {
    private static final int IMAGES = 40;
    private static final List<String> COMMANDS = List.of(
            "train x.npy --labels y.npy -o model.sarm",
            "evaluate model.sarm x.npy --labels y.npy --json",
            "predict model.sarm x.npy -o labels.csv",
            "features model.sarm x.npy -o out.npy",
            "show model.sarm -o picture.png",
            "predict model.sarm picture.png",
            "predict model.sarm colour.jpg",
            "predict model.sarm colour.png",
            "predict model.sarm one.npy",
            "train rows.csv -o table.sarm",
            "predict table.sarm rows.csv",
            "train words.svm --test words.svm -o words.sarm",
            "learn x.npy --atoms 9 --rounds 2 -o atoms.npy",
            "learn x.npy --atoms 9 --rounds 2 --method online -o atoms.npy",
            "denoise small.png -o clean.png",
            "inpaint small.png --mask small.png -o clean.png",
            "encode atoms.npy x.npy --method ormp --sparsity 3 -o out.npz",
            "encode atoms.npy x.npy --method lasso --lambda 9 -o out.npy",
            "encode atoms.npy x.npy --method arm --iterations 1 -o out.npy",
            "learn x.npy --atoms 4 --rounds 1 --method conv -o filters.npy",
            "encode filters.npy x.npy --method conv-arm --lambda 9 -o out.npy",
            "encode filters.npy x.npy --method conv-lasso --lambda 9 --iterations 1 -o out.npy");

    private Rehearsal() {}

    /** Works in the given folder, which must exist. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        writeInputs(folder);
        for (String command : COMMANDS) {
            String[] words = Arrays.stream(command.split(" "))
                    .map(word ->
                            word.matches("\\w+\\.\\w+") ? folder.resolve(word).toString() : word)
                    .toArray(String[]::new);
            StringWriter output = new StringWriter();
            if (Sarm.run(new PrintWriter(output), new PrintWriter(output), words) != 0) {
                throw new IllegalStateException(command + " failed: " + output);
            }
        }
    }

    private static void writeInputs(Path folder) throws IOException {
        Tensor images = DemoCommand.sample("t10k")
                .samples()
                .read(IntStream.range(0, IMAGES).toArray());
        DataFiles.writeNpy(images, folder.resolve("x.npy"));
        DataFiles.writeNpy(images.rows(0, 1).reshape(28, 28), folder.resolve("one.npy"));
        DataFiles.writeNpy(
                Tensor.of(IntStream.range(0, IMAGES).mapToDouble(i -> i % 2).toArray(), IMAGES),
                folder.resolve("y.npy"));
        Files.write(
                folder.resolve("rows.csv"),
                IntStream.range(0, IMAGES)
                        .mapToObj(i -> i + ".5," + i % 7 + (i % 2 == 0 ? ",even" : ",odd"))
                        .toList());
        Files.write(
                folder.resolve("words.svm"),
                IntStream.range(0, IMAGES)
                        .mapToObj(i -> i % 2 + " " + (1 + i % 2) + ":0.5 " + (9 + 30 * i) + ":1")
                        .toList());
        new Picture(images.rows(0, 2).reshape(56, 28, 1), Optional.empty(), Byte.SIZE)
                .write(folder.resolve("small.png"));
        Picture colour = new Picture(images.rows(0, 3).reshape(28, 28, 3), Optional.empty(), Byte.SIZE);
        colour.write(folder.resolve("colour.png"));
        colour.write(folder.resolve("colour.jpg"));
    }
}
