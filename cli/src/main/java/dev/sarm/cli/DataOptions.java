package dev.sarm.cli;

import dev.sarm.io.DataReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say how to read DATA, where the file alone does not. */
final class DataOptions {
    static final String HELP =
            "A folder of pictures, a picture, or a CSV, LIBSVM, MATLAB, CIFAR, IDX, .npy, .npz or safetensors file. FILE:NAME picks one array.";

    @Option(
            names = "--labels",
            paramLabel = "FILE|COLUMN",
            description =
                    "Where the labels are: a file (FILE:NAME picks its column or array), a column's name or number, or an array's name.")
    @Nullable
    String labels;

    @Option(names = "--ignore", split = ",", paramLabel = "COLUMN", description = "Columns of a table to leave out.")
    List<String> ignored = new ArrayList<>();

    @Option(
            names = "--samples-in",
            paramLabel = "AXIS",
            description = "rows or columns: where a MATLAB matrix has its samples.")
    DataReader.@Nullable Layout layout;

    @Option(
            names = "--first-index",
            paramLabel = "0|1",
            description = "The index of the first feature in a LIBSVM file (default: that of the training file).")
    @Nullable
    Integer firstIndex;

    @Option(
            names = "--by-position",
            description = "Match a table's columns to the model's by their order, not by their names.")
    boolean byPosition;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    DataReader reader() {
        DataReader reader = DataReader.STANDARD
                .ignoring(ignored)
                .threads(command.findOption("--threads").getValue())
                .listener(((ComputingCommand) command.userObject())::note);
        reader = labels == null ? reader : reader.labels(labels);
        reader = firstIndex == null ? reader : reader.firstIndex(firstIndex);
        reader = byPosition ? reader.byPosition() : reader;
        return layout == null ? reader : reader.samplesIn(layout);
    }
}
