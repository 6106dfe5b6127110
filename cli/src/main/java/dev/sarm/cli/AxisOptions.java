package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DataReader;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make DATA recordings, whose filters move along time, or volumes. */
final class AxisOptions {
    /** A last axis up to this length holds channels. No volume is so narrow. */
    private static final int MOST_CHANNELS = 4;

    @Option(
            names = "--axes",
            paramLabel = "1|2|3",
            description =
                    "With 1, filters move along time, and DATA is (n, time, channels), or one recording as a WAV file, a table or (time, channels). With 3, DATA is (n, depth, height, width, channels), one volume, or its slices as pictures.")
    int axes = 2;

    @Option(
            names = "--highpass",
            paramLabel = "STEPS",
            description = "Leave a moving mean over this many steps to either side out of the codes (--axes 1).")
    @Nullable
    Integer highpass;

    /**
     * Some recordings of one shape.
     *
     * @param single whether the file had no axis that counts them
     */
    record Recordings(Samples samples, boolean single) {
        static Recordings of(Samples rows) {
            require(
                    rows.shape().rank() <= 2,
                    "recordings are (n, time, channels) or (time, channels), but each sample is %s",
                    rows.shape());
            boolean single = rows.shape().rank() < 2;
            return new Recordings(single ? Recording.of(rows).asSamples() : rows, single);
        }
    }

    static void requireValid(int axes) {
        require(axes >= 1 && axes <= 3, "--axes takes 1, 2 or 3, not %s", axes);
    }

    boolean alongTime() {
        requireValid(axes);
        require(axes == 1 || highpass == null, "--highpass needs --axes 1");
        return axes == 1;
    }

    /**
     * The rows of a file as volumes. Where those rows are slices, they make one volume.
     *
     * @param filters those that the volumes must fit, which may have any channels
     */
    static Samples volumes(Samples rows, Optional<Dictionary> filters) {
        Shape row = rows.shape();
        Optional<Integer> channels =
                filters.map(bank -> bank.atoms().shape()).map(bank -> bank.rank() == 5 ? bank.extent(4) : 1);
        boolean slices = row.rank() == 2
                || (row.rank() == 3 && (row.extent(2) <= MOST_CHANNELS || channels.equals(Optional.of(row.extent(2)))));
        return slices ? Inputs.asOneSample(rows) : rows;
    }

    /** As they are stored. */
    Recordings read(DataReader reader, List<Path> data) throws IOException {
        Samples rows = data.size() == 1 ? reader.readRows(data.getFirst()) : DataFiles.readSamples(data);
        return Inputs.naming(Inputs.nameOf(data), () -> Recordings.of(rows));
    }

    /** What the filters are to explain. */
    Samples filtered(Recordings stored) {
        Integer width = highpass;
        return width == null
                ? stored.samples
                : Recording.asSamples(
                        stored.samples.count(),
                        index -> stored.samples.recording(index).highPass(width));
    }
}
