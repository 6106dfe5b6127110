package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.array.Safetensors;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Centered;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A dictionary as a file holds it: signals ≈ codes × atoms + offset. A safetensors file has the atoms as the rows of
 * {@code W_dec} and the offset as {@code b_dec}, like a sparse autoencoder's decoder. Any other array has only atoms.
 *
 * @param offset what is taken off each signal before it is coded
 */
public record DictionaryFile(Dictionary dictionary, Optional<Tensor> offset) {
    private static final String ATOMS = "W_dec";
    private static final String OFFSET = "b_dec";
    private static final String ATOM_SHAPE = "atom_shape";

    public DictionaryFile {
        if (offset.isPresent()) {
            require(
                    offset.get().shape().size() == dictionary.dimension(),
                    "the offset has %s values, but each atom has %s; atoms must be the rows",
                    offset.get().shape().size(),
                    dictionary.dimension());
            require(offset.get().firstNonFinite() < 0, "the offset holds NaN or infinity");
        }
    }

    /** Whether {@link #write} would keep an offset under this name. */
    public static boolean keepsOffset(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".safetensors");
    }

    /** Reads {@code W_dec} and any {@code b_dec} that is not zero, or else what {@link DataFiles#readTensor} does. */
    public static DictionaryFile read(Path file) throws IOException {
        Optional<DictionaryFile> decoder = Reading.from(
                file.toString(), () -> Safetensors.holds(file) ? decoder(new Safetensors(file)) : Optional.empty());
        if (decoder.isPresent()) {
            return decoder.get();
        }
        Tensor atoms = DataFiles.readTensor(file);
        return Reading.from(file.toString(), () -> new DictionaryFile(Dictionary.of(atoms), Optional.empty()));
    }

    private static Optional<DictionaryFile> decoder(Safetensors arrays) throws IOException {
        if (!arrays.arrayNames().contains(ATOMS)) {
            return Optional.empty();
        }
        Tensor rows = arrays.array(ATOMS).toTensor();
        Tensor atoms = arrays.metadata(ATOM_SHAPE)
                .map(text -> Shape.of(Arrays.stream(text.split("x", -1))
                        .mapToInt(Integer::parseInt)
                        .toArray()))
                .map(atom -> rows.reshape(atom.times(rows.shape().extent(0)).extents()))
                .orElse(rows);
        Optional<Tensor> offset = arrays.arrayNames().contains(OFFSET)
                ? Optional.of(arrays.array(OFFSET).toTensor())
                : Optional.empty();
        return Optional.of(new DictionaryFile(Dictionary.of(atoms), offset.filter(values -> values.nonZeros() > 0)));
    }

    /** Writes atomically: safetensors if the name ends so, and otherwise .npy. */
    public void write(Path file) throws IOException {
        Tensor atoms = dictionary.atoms();
        if (!keepsOffset(file)) {
            require(offset.isEmpty(), "cannot write %s: only a .safetensors file can hold the offset", file);
            DataFiles.writeNpy(atoms, file);
            return;
        }
        int size = dictionary.dimension();
        Safetensors.write(
                file,
                Map.of(
                        ATOMS,
                        atoms.reshape(dictionary.size(), size),
                        OFFSET,
                        offset.orElseGet(() -> Tensor.of(new float[size], size))
                                .reshape(size)
                                .as(atoms.dtype())),
                Map.of(
                        ATOM_SHAPE,
                        Arrays.stream(atoms.shape().rowShape().extents())
                                .mapToObj(String::valueOf)
                                .collect(Collectors.joining("x"))));
    }

    /** The signals as the atoms stand for them. */
    public Samples centered(Samples signals) {
        dictionary.requireFits(signals.shape());
        return offset.<Samples>map(values -> Centered.on(values, signals)).orElse(signals);
    }

    /** codes × atoms + offset. */
    public Tensor reconstruct(SparseMatrix codes, Options options) {
        Tensor sums = dictionary.reconstruct(codes, options);
        return offset.map(values -> Centered.shifted(sums, 1, values)).orElse(sums);
    }
}
