package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DataReader;
import dev.sarm.io.PatchFiles;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that turn DATA into the signals of a dictionary. */
final class SignalOptions {
    static final String HELP =
            DataOptions.HELP + " Several .npy or safetensors files, or a folder of them, count as one.";

    @Option(
            names = "--patch",
            paramLabel = "SIDE",
            description = "Take the square patches of the pictures as the signals.")
    @Nullable
    Integer side;

    @Option(names = "--stride", paramLabel = "N", description = "The pixels from one patch to the next (default: 1).")
    @Nullable
    Integer stride;

    Optional<PatchFiles> patches(List<Path> data) throws IOException {
        require(side != null || stride == null, "--stride needs --patch");
        return side == null ? Optional.empty() : Optional.of(PatchFiles.read(data, side, stride == null ? 1 : stride));
    }

    /** For convolution along 2 or 3 axes. */
    Samples readWhole(List<Path> data, DataReader reader, int axes, Optional<Dictionary> filters) throws IOException {
        if (axes == 3) {
            return AxisOptions.volumes(read(data, reader::readSamples), filters);
        }
        return read(
                data, one -> filters.isPresent() ? Inputs.images(reader, one, filters.get()) : reader.readSamples(one));
    }

    /** Reads one file that is not cut into patches. */
    interface OneFile {
        Samples read(Path file) throws IOException;
    }

    Samples read(List<Path> data, OneFile single) throws IOException {
        Optional<PatchFiles> patches = patches(data);
        if (patches.isPresent()) {
            return patches.get().samples();
        }
        return data.size() == 1 ? single.read(data.get(0)) : DataFiles.readSamples(data);
    }
}
