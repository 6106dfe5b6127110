package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.report.EvaluationText;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how much each training sample counts. */
final class WeightOptions {
    @Option(
            names = "--class-weights",
            split = ",",
            paramLabel = "balanced|none|CLASS=W",
            description =
                    "How much each class's samples count (default: balanced if one class outnumbers another more than tenfold).")
    List<String> byClass = new ArrayList<>();

    @Option(
            names = "--weights",
            paramLabel = "FILE|COLUMN",
            description =
                    "How much each sample counts: a file of one number for each, or the name of a column of DATA.")
    @Nullable
    String bySample;

    /** The file of weights, if they are in one. FILE:NAME picks an array. */
    @Nullable
    Path file() {
        // Unlike a Path, a File takes any name that a column may have.
        return bySample != null
                        && (new File(bySample).isFile() || new File(bySample.replaceFirst(":[^:]*$", "")).isFile())
                ? Path.of(bySample)
                : null;
    }

    /** The data with their samples' weights. A column of weights is no feature. */
    Dataset read(DataReader reader, Path data) throws IOException {
        if (bySample == null) {
            return reader.readDataset(data);
        }
        Path file = file();
        Samples weights = file != null ? DataReader.STANDARD.readRows(file) : column(data, bySample);
        require(
                weights.shape().size() == 1,
                "--weights %s: each sample needs one number, not %s",
                bySample,
                weights.shape().size());
        Dataset all = (file != null
                        ? reader
                        : reader.ignoring(Stream.concat(reader.ignored().stream(), Stream.of(bySample))
                                .toList()))
                .readDataset(data);
        double[] values =
                weights.read(IntStream.range(0, weights.count()).toArray()).toDoubleArray();
        return Inputs.naming(file != null ? file : data, () -> all.withWeights(values));
    }

    private static Samples column(Path table, String name) throws IOException {
        try {
            return DataReader.STANDARD
                    .like(new InputForm(Shape.of(1), List.of(name), InputForm.USUAL_WHITE))
                    .readSamples(table);
        } catch (InvalidInputException unreadable) {
            throw new InvalidInputException(
                    "--weights " + name + " is no file, and cannot be read as a column: " + unreadable.getMessage(),
                    unreadable);
        }
    }

    /** The training samples with their classes' weights. These come after any split, which changes the classes' sizes. */
    Dataset applyTo(Dataset train) {
        if (byClass.isEmpty()) {
            return train;
        }
        if (byClass.equals(List.of("balanced"))) {
            return train.balanced();
        }
        Map<String, Double> factors = new LinkedHashMap<>();
        for (String entry : byClass.equals(List.of("none")) ? List.<String>of() : byClass) {
            int equals = entry.lastIndexOf('=');
            require(equals >= 0, "--class-weights takes balanced, none or CLASS=WEIGHT, not '%s'", entry);
            require(
                    factors.put(entry.substring(0, equals), number(entry.substring(equals + 1))) == null,
                    "--class-weights names '%s' twice",
                    entry.substring(0, equals));
        }
        return train.withClassWeights(factors);
    }

    private static double number(String text) {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException notOne) {
            throw new InvalidInputException("--class-weights: '" + text + "' is not a number", notOne);
        }
    }

    /** Says so if the fit will balance the classes unasked. */
    static void reportDefault(Labels labels, ComputingCommand command) {
        if (labels.areBalancedByDefault()) {
            int[] sizes = labels.classSizes();
            List<Integer> bySize = IntStream.range(0, sizes.length)
                    .boxed()
                    .sorted(Comparator.comparingInt(label -> sizes[label]))
                    .toList();
            Function<Integer, String> described =
                    label -> "'" + EvaluationText.shown(labels.classes().get(label)) + "' has " + sizes[label];
            command.report(
                    "class_weights",
                    "balanced",
                    "weights   classes count equally, since " + described.apply(bySize.get(sizes.length - 1))
                            + " samples and " + described.apply(bySize.get(0))
                            + "; --class-weights none turns this off");
        }
    }
}
