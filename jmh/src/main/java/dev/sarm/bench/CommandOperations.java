package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.bench.Operation.Floor;
import dev.sarm.io.DataFiles;
import dev.sarm.io.ModelFile;
import dev.sarm.learn.Recipe;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Each command as a whole process, through the launcher of this source tree. */
record CommandOperations(Path folder, Backend backend) {
    private static final int USUAL = 140;

    List<Operation> all() {
        return List.of(
                new Operation(
                        "empty-jvm",
                        1,
                        Floor.UNKNOWN,
                        count -> () -> Processes.lines(List.of(
                                Processes.JAVA, "-cp", System.getProperty("java.class.path"), Empty.class.getName()))),
                plain("backends"),
                plain("recipes"),
                plain("completion"),
                plain("show atoms.npy -o out.png"),
                computing("train", "train train.npy --labels labels.npy --set layer3.atoms=44 -o out.sarm"),
                computing("evaluate", "evaluate model.sarm train.npy --labels labels.npy"),
                computing("predict-npy", "predict model.sarm images.npy"),
                computing("predict-png", "predict model.sarm picture.png"),
                computing("predict-jpg", "predict model.sarm picture.jpg"),
                computing("features", "features model.sarm images.npy -o out.npy"),
                computing("learn", "learn signals.npy --atoms 19 --rounds 5 -o out.npy"),
                computing("encode", "encode atoms.npy signals.npy --method ormp --sparsity 7 -o out.npz"),
                computing("denoise", "denoise picture.png -o out.png"),
                computing("inpaint", "inpaint picture.png --mask mask.png -o out.png"));
    }

    /** The yardstick for the start of a command. */
    static final class Empty {
        private Empty() {}

        public static void main(String[] arguments) {}
    }

    private Operation plain(String command) {
        return command(command.split(" ", 2)[0], command, 1);
    }

    private Operation computing(String name, String command) {
        return command(name, command + " --backend " + backend.name() + " --dtype " + backend.dtype(), USUAL);
    }

    private Operation command(String name, String command, int usual) {
        return new Operation("sarm-" + name, usual, Floor.UNKNOWN, count -> {
            Path inputs = inputs(count);
            Path launcher = Path.of(System.getenv("SARM_HOME"), "../../sarm");
            List<String> words = Stream.concat(
                            Stream.of(launcher.toString()),
                            Arrays.stream(command.split(" "))
                                    .map(word -> word.matches("\\w+\\.\\w+")
                                            ? inputs.resolve(word).toString()
                                            : word))
                    .toList();
            return () -> Processes.lines(words);
        });
    }

    private Path inputs(int count) throws IOException {
        Path inputs = folder.resolve("commands-" + count);
        if (Files.notExists(inputs)) {
            Files.createDirectory(inputs);
            int labelled = Math.max(Synthetic.CLASSES, count);
            DataFiles.writeNpy(Synthetic.images(labelled), inputs.resolve("train.npy"));
            DataFiles.writeNpy(
                    Tensor.table(labelled, 1, (row, only) -> row % Synthetic.CLASSES), inputs.resolve("labels.npy"));
            DataFiles.writeNpy(Synthetic.images(count), inputs.resolve("images.npy"));
            DataFiles.writeNpy(Synthetic.signals(count), inputs.resolve("signals.npy"));
            DataFiles.writeNpy(Synthetic.DICTIONARY.atoms(), inputs.resolve("atoms.npy"));
            Tensor pixels = Synthetic.picture(count);
            FileOperations.picture(pixels).write(inputs.resolve("picture.png"));
            FileOperations.picture(pixels).write(inputs.resolve("picture.jpg"));
            Tensor mask = Synthetic.maskOf(pixels);
            int height = mask.shape().extent(0);
            int width = mask.shape().extent(1);
            FileOperations.picture(Tensor.table(height, width, (y, x) -> 255 * mask.get(y, x))
                            .reshape(height, width, 1))
                    .write(inputs.resolve("mask.png"));
            ModelFile.save(
                    Recipe.named("sarm-fast").fit(Synthetic.labelled(Synthetic::images, 1)),
                    inputs.resolve("model.sarm"));
        }
        return inputs;
    }
}
