package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.support.Settings;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What a model takes, so that a file can be read to match it.
 *
 * @param shape of one sample; grey images have a last axis of 1
 * @param table all columns of the training table, or none if the samples came from no table
 * @param white for images, the value that stands for white; 0 if they hold negative values, and so are not brightness
 * @param firstIndex for samples from a LIBSVM file, the index of the first feature there
 * @param steps whether the samples were {@link Series}, and of one length
 */
public record InputForm(Shape shape, List<Column> table, double white, OptionalInt firstIndex, Steps steps) {
    /** The lengths of a model's training series. */
    public enum Steps {
        /** The samples are not known to be series. */
        NONE,
        EQUAL,
        VARYING
    }

    /** The white of pictures that are read with no model in mind. */
    public static final double USUAL_WHITE = 255;

    private static final int MEASURED_VALUES = 1 << 18;

    public InputForm {
        shape = shape.rank() == 2 ? Shape.of(shape.extent(0), shape.extent(1), 1) : shape;
        table = List.copyOf(table);
        long width = table.stream().mapToLong(Column::width).sum();
        require(
                table.isEmpty() || width == shape.size(),
                "columns with %s features do not fit samples of %s",
                width,
                shape);
    }

    /** Samples that are not series. */
    public InputForm(Shape shape, List<Column> table, double white, OptionalInt firstIndex) {
        this(shape, table, white, firstIndex, Steps.NONE);
    }

    public boolean isSeries() {
        return steps != Steps.NONE;
    }

    /** Samples whose features have these names, or none. */
    public InputForm(Shape shape, List<String> columns, double white) {
        this(
                shape,
                columns.stream()
                        .map(name -> Column.of(name, Column.Role.NUMBERS))
                        .toList(),
                white,
                OptionalInt.empty());
    }

    /** The name of each feature, or none unless every column has one. */
    public List<String> columns() {
        return table.stream()
                        .anyMatch(column ->
                                column.givesFeatures() && column.name().isEmpty())
                ? List.of()
                : table.stream().flatMap(Column::featureNames).toList();
    }

    /**
     * Reads what {@link #toJson} writes, or what a model of an earlier format has in its place.
     *
     * @hidden
     */
    public static InputForm read(Settings manifest) {
        Shape shape = manifest.shape("input");
        manifest.check(shape.size() > 0, "the input has no values");
        double white = manifest.withDefault("white", USUAL_WHITE).number("white", 0, Double.MAX_VALUE);
        if (manifest.has("table")) {
            return new InputForm(
                    shape,
                    manifest.objects("table", "column", Column::read),
                    white,
                    manifest.optionalInteger("first_index", 0, 1),
                    manifest.has("steps") ? manifest.choice("steps", Steps.class) : Steps.NONE);
        }
        // Format 2 has only names, and those of a LIBSVM file are its indices.
        List<String> names = manifest.withDefault("columns", List.of()).list("columns", String.class, "names");
        OptionalInt firstIndex = names.stream()
                .limit(1)
                .filter(Set.of("0", "1")::contains)
                .mapToInt(Integer::parseInt)
                .findFirst();
        return new InputForm(shape, new InputForm(shape, names, white).table, white, firstIndex);
    }

    /**
     * Its entries of a model's manifest.
     *
     * @hidden
     */
    public Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("input", Arrays.stream(shape.extents()).boxed().toList());
        json.put("table", table.stream().map(Column::toJson).toList());
        json.put("white", white);
        firstIndex.ifPresent(index -> json.put("first_index", index));
        if (isSeries()) {
            json.put("steps", steps.name().toLowerCase(Locale.ROOT));
        }
        return json;
    }

    /** Samples of this shape, about which nothing else is known. */
    public static InputForm of(Shape shape) {
        return new InputForm(shape, List.of(), USUAL_WHITE);
    }

    /** White is the least of 1, 255 and 65,535 that some samples from all over the data stay within. */
    static InputForm measure(Samples samples) {
        if (samples.shape().rank() < 2) {
            return of(samples.shape());
        }
        int count = Math.min(
                samples.count(),
                Math.ceilDiv(MEASURED_VALUES, Math.max(1, samples.shape().size())));
        DoubleSummaryStatistics range = Arrays.stream(samples.read(IntStream.range(0, count)
                                .map(i -> (int) ((long) i * samples.count() / count))
                                .toArray())
                        .toDoubleArray())
                .summaryStatistics();
        double white =
                range.getMin() < 0 ? 0 : range.getMax() <= 1 ? 1 : range.getMax() <= USUAL_WHITE ? USUAL_WHITE : 65_535;
        return new InputForm(samples.shape(), List.of(), white);
    }
}
