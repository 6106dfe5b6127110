package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DataReader;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make DATA recordings, whose filters move along time. */
final class AxisOptions {
    @Option(
            names = "--axes",
            paramLabel = "1|2",
            description =
                    "With 1, filters move along time, and DATA is (n, time, channels), or one recording as a WAV file, a table or (time, channels).")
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

    boolean alongTime() {
        require(axes == 1 || axes == 2, "--axes takes 1 or 2, not %s", axes);
        require(axes == 1 || highpass == null, "--highpass needs --axes 1");
        return axes == 1;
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
