package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Notes;
import dev.sarm.io.support.Purpose;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * CSV and its kin. One pass finds out what each column holds, and reads the values as the first rows suggest. Only if
 * the later rows say otherwise does a second pass read them again.
 */
public final class TableFile {
    /** Distinct values are counted for the first and last columns, where labels and row names lie. */
    private static final int WATCHED_COLUMNS = 2048;

    /** With so many rows for each class, a class that only the first row has is more likely a header. */
    private static final int COMMON = 10;

    private static final int FIRST_ROWS = 300;

    private final Path file;
    private final DataReader reader;
    private final Purpose purpose;
    private final TableLayout layout;

    /** The first line that is no longer data. */
    private final long endLine;

    /** The values as the first rows suggest, until a row does not fit that. */
    private Optional<TableValues> guess = Optional.empty();

    private TableFile(Path file, DataReader reader, Purpose purpose, TableLayout layout, long endLine) {
        this.endLine = endLine;
        this.file = file;
        this.reader = reader;
        this.purpose = purpose;
        this.layout = layout;
    }

    public static Contents read(Path file, DataReader reader, Purpose purpose) throws IOException {
        List<Column> known = reader.like().map(InputForm::table).orElse(List.of());
        Set<String> names = Stream.of(
                        reader.labels().stream(),
                        reader.ignored().stream(),
                        known.stream().map(Column::name))
                .flatMap(some -> some)
                .map(TableLayout::key)
                .collect(Collectors.toSet());
        Set<String> values =
                known.stream().flatMap(column -> column.categories().stream()).collect(Collectors.toSet());
        return new TableFile(file, reader, purpose, TableLayout.of(file, names, values), Long.MAX_VALUE).read();
    }

    private Contents read() throws IOException {
        List<TableColumn> first = survey(FIRST_ROWS);
        tryGuess(() -> guess = Optional.of(valuesOf(first)));
        try (TableValues values = valuesOf(survey(Long.MAX_VALUE))) {
            if (guess.isPresent() && guess.get().reading().equals(values.reading())) {
                return contents(values.roles, guess.get());
            }
            dropGuess();
            forEachRow((line, cells) -> {
                values.add(line, cells);
                return true;
            });
            return contents(values.roles, values);
        } finally {
            dropGuess();
        }
    }

    private void forEachRow(TextRows.Visitor visitor) throws IOException {
        layout.forEach(file, (line, cells) -> line < endLine && visitor.visit(line, cells));
    }

    /** A fault is reported once the whole table has shown what its columns are. */
    private void tryGuess(Runnable step) {
        try {
            step.run();
        } catch (InvalidInputException perhapsMisguided) {
            dropGuess();
        }
    }

    private void dropGuess() {
        guess.ifPresent(TableValues::close);
        guess = Optional.empty();
    }

    private TableValues valuesOf(List<TableColumn> columns) {
        require(!columns.isEmpty(), TableLayout.NO_ROWS);
        ColumnRoles roles = ColumnRoles.of(columns, reader, purpose);
        List<TableColumn> numeric = roles.features().stream()
                .filter(column -> !roles.categorical().contains(column))
                .toList();
        return new TableValues(
                roles, purpose, decimalMark(numeric, layout.dialect().separator()), SeriesColumns.apply(reader));
    }

    private Contents contents(ColumnRoles roles, TableValues values) throws IOException {
        OptionalLong totals = values.lineOfTotals();
        if (totals.isPresent() && endLine == Long.MAX_VALUE) {
            Notes.tell(reader, "left out", "line " + totals.getAsLong() + ", which holds the totals of the others");
            return new TableFile(file, reader, purpose, layout, totals.getAsLong()).read();
        }
        Samples samples = new TableCoding(roles, values.tallies, reader).apply(values.finish(), purpose);
        if (!values.skipped.isEmpty()) {
            Notes.tell(
                    reader,
                    "left out",
                    values.skipped.size() + " rows with no label, in lines " + Reading.listed(values.skipped, 5));
        }
        return new Contents(samples, () -> labels(values.labels, roles.labels().orElseThrow()), values.identifiers);
    }

    private List<TableColumn> survey(long mostRows) throws IOException {
        List<TableColumn> columns = new ArrayList<>();
        forEachRow((line, cells) -> {
            require(
                    layout.header().isEmpty() || cells.size() <= layout.header().size(),
                    "line %s has %s columns, but the header has %s; a value with a '%s' in it needs quotes",
                    line,
                    cells.size(),
                    layout.header().size(),
                    layout.dialect().separator());
            while (columns.size() < Math.max(cells.fields(), layout.header().size())) {
                columns.add(new TableColumn(columns.size(), layout.header()));
            }
            for (int index = 0; index < cells.size(); index++) {
                columns.get(index).add(cells, line, index < WATCHED_COLUMNS || index == cells.size() - 1);
            }
            tryGuess(() -> guess.ifPresent(values -> values.add(line, cells)));
            return line - layout.firstLine() < mostRows;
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

    private Contents.Found labels(List<String> written, TableColumn column) {
        Labels labels = LabelNames.fromText(written);
        if (reader.like().isEmpty()) {
            LabelNames.requireClasses(labels, column.toString(), true);
        }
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
        return new Contents.Found(labels, column.toString());
    }
}
