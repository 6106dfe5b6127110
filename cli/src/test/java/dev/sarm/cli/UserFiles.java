package dev.sarm.cli;

import dev.sarm.io.Picture;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Files as a user would have them. */
final class UserFiles {
    private UserFiles() {}

    /** The first images of the built-in sample, as {@code CLASS/NUMBER.png}. */
    static void writePhotos(Path folder, int count) throws IOException {
        Dataset sample = DemoCommand.sample("t10k");
        for (int index = 0; index < count; index++) {
            Path own = Files.createDirectories(
                    folder.resolve(Integer.toString(sample.labels().classOf(index))));
            new Picture(sample.samples().read(new int[] {index}).reshape(28, 28, 1), Optional.empty(), 8)
                    .write(own.resolve(index + ".png"));
        }
    }
}
