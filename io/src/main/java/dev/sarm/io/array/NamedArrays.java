package dev.sarm.io.array;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A file of arrays that have names. */
interface NamedArrays extends AutoCloseable {
    List<String> arrayNames();

    StoredArray array(String name) throws IOException;

    /** Nothing for an entry that could be neither samples nor labels, such as a single number. */
    Optional<ArrayHeader> header(String name) throws IOException;

    @Override
    default void close() throws IOException {}

    static boolean areIn(Path file) throws IOException {
        return Safetensors.holds(file) || Archive.startsLikeZip(file);
    }

    static NamedArrays open(Path file) throws IOException {
        return Safetensors.holds(file) ? new Safetensors(file) : new Archive(file);
    }
}
