package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import us.hebi.matlab.mat.types.Array;
import us.hebi.matlab.mat.types.Matrix;

/** MATLAB's .mat up to version 7: finds the samples, their labels, and whether they lie in rows or in columns. */
public final class MatlabFile {
    private final Map<String, Array> variables;

    private MatlabFile(Path file) throws IOException {
        variables = MatlabVariables.read(file);
    }

    public static Contents read(Source source, DataReader reader) throws IOException {
        return new MatlabFile(source.file()).contents(source.array(), reader);
    }

    /** The labels for so many samples of another file. */
    public static Contents.Found labels(Source source, int count) throws IOException {
        MatlabFile file = new MatlabFile(source.file());
        return file.labels(
                source.array()
                        .orElseGet(() -> file.usual(
                                file.variables.keySet().stream()
                                        .filter(name -> MatlabVariables.labels(file.variable(name), count)
                                                .isPresent())
                                        .toList(),
                                true)),
                count);
    }

    private Contents.Found labels(String name, int count) {
        Optional<Labels> labels = MatlabVariables.labels(variable(name), count);
        require(labels.isPresent(), "'%s' does not hold %s labels; the file has %s", name, count, listing());
        return new Contents.Found(labels.orElseThrow(), "the variable '" + name + "'");
    }

    private Contents contents(Optional<String> requested, DataReader reader) {
        String name = requested.orElseGet(() ->
                usual(variables.keySet().stream().filter(this::mayBeSamples).toList(), false));
        if (!(variable(name) instanceof Matrix matrix) || matrix.isComplex() || matrix.getNumElements() == 0) {
            throw new InvalidInputException("'" + name + "' is not an array of real numbers");
        }
        int[] extents = matrix.getDimensions();
        Map<String, Labels> fitting = new TreeMap<>();
        for (String other : reader.labels().map(Set::of).orElse(variables.keySet())) {
            if (!other.equals(name)) {
                IntStream.of(extents[0], extents[extents.length - 1])
                        .mapToObj(count -> MatlabVariables.labels(variable(other), count))
                        .flatMap(Optional::stream)
                        .findFirst()
                        .ifPresent(labels -> fitting.put(other, labels));
            }
        }
        Set<Integer> counts = fitting.values().stream().map(Labels::count).collect(Collectors.toSet());
        Samples samples =
                MatlabVariables.samples(matrix, reader.layout().orElseGet(() -> layout(name, extents, counts, reader)));
        List<String> candidates = fitting.keySet().stream()
                .filter(other -> Objects.requireNonNull(fitting.get(other)).count() == samples.count())
                .toList();
        List<String> rivals = variables.keySet().stream()
                .filter(other -> !other.equals(name)
                        && mayBeSamples(other)
                        && Arrays.equals(variable(other).getDimensions(), extents))
                .toList();
        return new Contents(
                samples,
                () -> labels(
                        reader.labels().orElseGet(() -> ArrayNames.labelsOf(name, candidates, rivals)),
                        samples.count()));
    }

    private Array variable(String name) {
        Array variable = variables.get(name);
        if (variable == null) {
            throw new InvalidInputException("there is no variable '" + name + "'; the file has " + listing());
        }
        return variable;
    }

    private String listing() {
        return Reading.excerpt(
                variables.entrySet().stream()
                        .map(each -> each.getKey() + " "
                                + Arrays.toString(each.getValue().getDimensions()))
                        .collect(Collectors.joining(", ", "{", "}")),
                400);
    }

    private boolean mayBeSamples(String name) {
        return variable(name) instanceof Matrix matrix
                && Arrays.stream(matrix.getDimensions())
                                .filter(extent -> extent > 1)
                                .count()
                        > 1
                && IntStream.of(matrix.getNumRows(), matrix.getNumCols())
                        .noneMatch(
                                count -> MatlabVariables.labels(matrix, count).isPresent());
    }

    private String usual(List<String> candidates, boolean labels) {
        Optional<String> name = ArrayNames.usual(candidates, labels);
        require(
                name.isPresent(),
                "%s variables could hold the %s, among %s; name one as FILE:NAME",
                candidates.size(),
                labels ? "labels" : "samples",
                listing());
        return name.orElseThrow();
    }

    /** By the count of the labels, or by the size of a model's samples. A stack of images runs along its last axis. */
    private DataReader.Layout layout(String name, int[] extents, Set<Integer> labelCounts, DataReader reader) {
        int last = extents[extents.length - 1];
        int size = Shape.of(extents).size();
        List<IntPredicate> clues = List.of(
                labelCounts::contains,
                count -> reader.like()
                        .filter(form -> form.shape().size() == size / count)
                        .isPresent());
        for (IntPredicate clue : clues) {
            if (clue.test(extents[0]) != clue.test(last)) {
                return clue.test(last) ? DataReader.Layout.COLUMNS : DataReader.Layout.ROWS;
            }
        }
        require(
                extents.length > 2,
                "the samples may be the rows or the columns of '%s', which is %s × %s; say which with --samples-in",
                name,
                extents[0],
                last);
        return DataReader.Layout.COLUMNS;
    }
}
