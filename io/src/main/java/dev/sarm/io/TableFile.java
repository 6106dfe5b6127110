package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** CSV and its kin. One pass finds out what each column holds, and a second reads the values. */
final class TableFile {
    /** Distinct values are counted for the first and last columns, where labels and row names lie. */
    private static final int WATCHED_COLUMNS = 2048;

    /** With so many rows for each class, a class that only the first row has is more likely a header. */
    private static final int COMMON = 10;

    private TableFile() {}

    static Contents read(Path file, DataReader reader, boolean labelled) throws IOException {
        Set<String> known = Stream.of(
                        reader.labelsName().stream(),
                        reader.ignored().stream(),
                        reader.like().stream().flatMap(form -> form.columns().stream()))
                .flatMap(names -> names)
                .map(TableLayout::key)
                .collect(Collectors.toSet());
        TableLayout layout = TableLayout.of(file, known);
        ColumnRoles roles = ColumnRoles.of(survey(file, layout), reader, labelled);
        List<TableColumn> features = roles.features();
        char mark = decimalMark(features, layout.separator());
        boolean narrow = features.stream().allMatch(TableColumn::isSmallWholeNumbers);
        ByteBuffer row = ByteBuffer.allocate(features.size() * (narrow ? Float.BYTES : Double.BYTES));
        List<String> labels = new ArrayList<>();
        Map<String, String> shared = new HashMap<>();
        try (ByteSink sink = new ByteSink()) {
            layout.forEach(file, (line, cells) -> {
                row.clear();
                for (TableColumn column : features) {
                    double value = value(cells, column, mark, line);
                    if (narrow) {
                        row.putFloat((float) value);
                    } else {
                        row.putDouble(value);
                    }
                }
                sink.write(row.array());
                labels.add(
                        labelled
                                ? shared.computeIfAbsent(
                                        label(cells, roles.labels().orElseThrow(), line), name -> name)
                                : "");
                return true;
            });
            Shape shape = reader.like()
                    .map(InputForm::shape)
                    .filter(given -> given.size() == features.size())
                    .orElse(Shape.of(features.size()));
            Samples rows = StoredArray.of(narrow ? ">f4" : ">f8", labels.size(), shape, sink.finish());
            return new Contents(Contents.named(rows, names(features)), () -> labels(labels, layout));
        }
    }

    private static List<TableColumn> survey(Path file, TableLayout layout) throws IOException {
        List<TableColumn> columns = new ArrayList<>();
        layout.forEach(file, (line, cells) -> {
            require(
                    layout.header().isEmpty() || cells.size() <= layout.header().size(),
                    "line %s has %s columns, but the header has %s; a value with a '%s' in it needs quotes",
                    line,
                    cells.size(),
                    layout.header().size(),
                    layout.separator());
            while (columns.size() < Math.max(cells.size(), layout.header().size())) {
                columns.add(new TableColumn(columns.size(), layout.header()));
            }
            for (int index = 0; index < cells.size(); index++) {
                columns.get(index).add(cells.get(index), line, index < WATCHED_COLUMNS || index == cells.size() - 1);
            }
            return true;
        });
        return columns;
    }

    private static char decimalMark(List<TableColumn> features, char separator) {
        Function<Numeral, Optional<String>> example = kind -> features.stream()
                .flatMap(column -> column.example(kind).stream())
                .findFirst();
        Optional<String> point = example.apply(Numeral.POINT);
        Optional<String> comma = example.apply(Numeral.COMMA);
        require(
                point.isEmpty() || comma.isEmpty(),
                "the table has both decimal points (%s) and decimal commas (%s)",
                point.orElse(""),
                comma.orElse(""));
        Optional<String> unsure = example.apply(Numeral.UNSURE_COMMA)
                .or(() -> separator == ';' ? example.apply(Numeral.UNSURE_POINT) : Optional.empty());
        require(
                point.isPresent() || comma.isPresent() || unsure.isEmpty(),
                "%s may have three decimals or a thousands separator, and no other number settles it; save the numbers with another count of decimals, or with no grouping",
                unsure.orElse(""));
        return comma.isPresent() ? ',' : '.';
    }

    private static double value(List<String> cells, TableColumn column, char mark, long line) {
        String cell = column.index < cells.size() ? cells.get(column.index) : "";
        Numeral kind = Numeral.of(cell);
        if (!kind.isNumber()) {
            throw new InvalidInputException("line " + line + ", " + column + ": "
                    + (kind == Numeral.MISSING
                            ? "the value is missing; fill it in or remove the row"
                            : "'" + Reading.excerpt(cell) + "' is not a number"));
        }
        return Numeral.value(cell, mark);
    }

    private static String label(List<String> cells, TableColumn column, long line) {
        if (column.index >= cells.size() || cells.get(column.index).isEmpty()) {
            throw new InvalidInputException("line " + line + ", " + column + ": the label is missing");
        }
        return TextRows.requireDecoded(cells.get(column.index), line);
    }

    /** None, unless each column has one of its own. */
    private static List<String> names(List<TableColumn> features) {
        boolean usable = features.stream()
                        .map(TableColumn::key)
                        .filter(key -> !key.isEmpty() && key.indexOf('\uFFFD') < 0)
                        .distinct()
                        .count()
                == features.size();
        return usable ? features.stream().map(TableColumn::name).toList() : List.of();
    }

    private static Labels labels(List<String> written, TableLayout layout) {
        Labels labels = LabelNames.fromText(written);
        int[] sizes = labels.classSizes();
        int first = labels.classOf(0);
        boolean suspect = layout.header().isEmpty()
                && sizes[first] == 1
                && sizes.length > 2
                && !Numeral.isNumber(written.get(0))
                && IntStream.range(0, sizes.length).allMatch(label -> label == first || sizes[label] >= COMMON);
        require(
                !suspect,
                "line %s may be a header of numbers, or the only sample of '%s'; if it is a header, give that name with --labels, and if not, move it down",
                layout.firstLine(),
                written.get(0));
        return labels;
    }
}
