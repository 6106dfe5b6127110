package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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
final class MatlabFile {
    private static final Set<String> SAMPLE_NAMES = Set.of("x", "data", "fea", "features", "featuremat", "images");
    private static final Set<String> LABEL_NAMES = Set.of("y", "label", "labels", "gnd", "labelmat");

    private final Map<String, Array> variables;
    private final DataReader reader;

    private MatlabFile(Map<String, Array> variables, DataReader reader) {
        this.variables = variables;
        this.reader = reader;
    }

    static Contents read(Source source, DataReader reader) throws IOException {
        return new MatlabFile(MatlabVariables.read(source.file()), reader).contents(source.array());
    }

    private Contents contents(Optional<String> requested) {
        String name = requested.orElseGet(() -> pick(
                "samples",
                "FILE:NAME",
                SAMPLE_NAMES,
                variables.keySet().stream().filter(this::mayBeSamples).toList()));
        if (!(variable(name) instanceof Matrix matrix) || matrix.isComplex() || matrix.getNumElements() == 0) {
            throw new InvalidInputException("'" + name + "' is not an array of real numbers");
        }
        int[] extents = matrix.getDimensions();
        Map<String, Labels> fitting = new TreeMap<>();
        for (String other : reader.labelsName().map(Set::of).orElse(variables.keySet())) {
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
                MatlabVariables.samples(matrix, reader.layout().orElseGet(() -> layout(name, extents, counts)));
        List<String> candidates = fitting.keySet().stream()
                .filter(other -> Objects.requireNonNull(fitting.get(other)).count() == samples.count())
                .toList();
        return new Contents(
                samples,
                () -> Objects.requireNonNull(
                        fitting.get(pick(samples.count() + " labels", "--labels", LABEL_NAMES, candidates))));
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

    /** The only candidate, or the only one with a usual name. */
    private String pick(String what, String cure, Set<String> usual, List<String> candidates) {
        List<String> chosen = candidates.size() == 1
                ? candidates
                : candidates.stream()
                        .filter(name -> usual.contains(name.toLowerCase(Locale.ROOT)))
                        .toList();
        require(
                chosen.size() == 1,
                "%s variables could hold the %s, among %s; name one with %s",
                candidates.size(),
                what,
                listing(),
                cure);
        return chosen.get(0);
    }

    /** By the count of the labels, or by the size of a model's samples. A stack of images runs along its last axis. */
    private DataReader.Layout layout(String name, int[] extents, Set<Integer> labelCounts) {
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
