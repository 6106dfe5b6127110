package dev.sarm.cli;

import dev.sarm.io.DataReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to read DATA, where the file alone does not. */
final class DataOptions {
    static final String HELP =
            "A folder of pictures, a picture, or a CSV, LIBSVM, MATLAB, CIFAR, IDX, .npy or .npz file. FILE:NAME picks one array.";

    @Option(
            names = "--labels",
            paramLabel = "FILE|COLUMN",
            description = "Where the labels are: a file, a column's name or number, or an array's name.")
    @Nullable
    String labels;

    @Option(names = "--ignore", split = ",", paramLabel = "COLUMN", description = "Columns of a table to leave out.")
    List<String> ignored = new ArrayList<>();

    @Option(
            names = "--samples-in",
            paramLabel = "AXIS",
            description = "rows or columns: where a MATLAB matrix has its samples.")
    DataReader.@Nullable Layout layout;

    DataReader reader() {
        return new DataReader(
                Optional.empty(), Optional.ofNullable(labels), ignored, Optional.empty(), Optional.ofNullable(layout));
    }
}
