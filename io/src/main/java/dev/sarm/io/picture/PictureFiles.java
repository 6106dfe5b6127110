package dev.sarm.io.picture;

import dev.sarm.io.support.Reading;
import dev.sarm.spi.ThreadBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Picture files, which are read on several threads.
 *
 * @param names what samples and messages call each file
 * @param blamed whether messages need that name, as they do unless the caller names the only file
 */
record PictureFiles(List<Path> files, List<Path> names, boolean blamed, int threads) {
    private static final int SAMPLED = 256;

    interface Decoder<T> {
        T apply(Path file) throws IOException;
    }

    /** The kinds in the headers of an even sample, which spares opening each file twice. */
    List<PictureKind> likelyKinds() throws IOException {
        int count = Math.min(SAMPLED, files.size());
        IntStream positions = IntStream.range(0, count).map(index -> (int) ((long) index * files.size() / count));
        return map(positions.toArray(), file -> PictureFile.read(file).kinds(), () -> {}).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Decodes some files, and does other work beside that. */
    <T> List<T> map(int[] positions, Decoder<T> decoder, Runnable beside) throws IOException {
        List<T> results = new ArrayList<>(Collections.nCopies(positions.length, null));
        try {
            ThreadBudget.run(threads, positions.length + 1, task -> {
                if (task == 0) {
                    beside.run();
                    return;
                }
                int index = task - 1;
                Reading.Step<T> step = () -> decoder.apply(files.get(positions[index]));
                try {
                    results.set(
                            index,
                            blamed ? Reading.from(names.get(positions[index]).toString(), step) : step.run());
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            });
        } catch (UncheckedIOException failure) {
            throw Objects.requireNonNull(failure.getCause());
        }
        return results;
    }
}
