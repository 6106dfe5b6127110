package dev.sarm.io;

import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Picture files, which are read on several threads.
 *
 * @param names what messages call each file; none if the caller names the only one
 */
record PictureFiles(List<Path> files, List<Path> names, int threads) {
    private static final int SAMPLED = 256;

    interface Decoder<T> {
        T apply(byte[] file) throws IOException;
    }

    /** The shapes in all the headers, unless those of an even sample agree, which spares opening each file twice. */
    List<Shape> likelyShapes() throws IOException {
        int count = Math.min(SAMPLED, files.size());
        List<Shape> some = map(
                IntStream.range(0, count)
                        .map(index -> (int) ((long) index * files.size() / count))
                        .toArray(),
                DecodedImage::shapeOf);
        return (count == files.size() || Set.copyOf(some).size() == 1)
                ? some
                : map(IntStream.range(0, files.size()).toArray(), DecodedImage::shapeOf);
    }

    <T> List<T> map(int[] positions, Decoder<T> decoder) throws IOException {
        List<T> results = new ArrayList<>(Collections.nCopies(positions.length, null));
        try {
            ThreadBudget.run(threads, positions.length, index -> {
                Reading.Step<T> step = () -> decoder.apply(DecodedImage.bytes(files.get(positions[index])));
                try {
                    results.set(
                            index,
                            names.isEmpty()
                                    ? step.run()
                                    : Reading.from(names.get(positions[index]).toString(), step));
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
