package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Notes;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Labels as text: one in each line, perhaps below a header, and perhaps beside row numbers or the names of the samples.
 * Rows are matched to samples by name where both have names, and otherwise in order.
 */
public final class LabelTable {
    private static final int COMMON = 3;

    private final List<TableRow> rows;
    private final int width;
    private final DataReader reader;
    private final Optional<String> wanted;

    private LabelTable(List<TableRow> rows, int width, DataReader reader, Optional<String> wanted) {
        this.rows = rows;
        this.width = width;
        this.reader = reader;
        this.wanted = wanted;
    }

    public static Dataset read(Source source, Contents contents, DataReader reader) throws IOException {
        SampleNames names = SampleNames.of(contents);
        Dialect dialect = TableStart.of(source.file()).dialect();
        LabelTable table = read(source, dialect, reader);
        if (table.width == 1 || dialect.separator() == ' ') {
            // Spaces part a name or a row number from its label, but they also stand within labels and names.
            LabelTable whole = read(source, Dialect.of('\t'), reader);
            table = Stream.of(whole.cutAt(names::firstName), table)
                    .filter(cut -> cut.width > 1
                            && (names.keyIn(cut.rows, cut.width).isPresent()
                                    || cut.isIndex(0)
                                    || cut.rows.stream()
                                            .skip(1)
                                            .allMatch(
                                                    row -> row.cells().stream().allMatch(Numeral::isNumber))))
                    .findFirst()
                    .orElse(whole);
        }
        Optional<SampleNames.Key> key = names.keyIn(table.rows, table.width);
        return key.isPresent() ? table.byName(contents.samples(), key.get()) : table.inOrder(contents.samples());
    }

    /** Titles, which fill fewer cells than the rows below, are left out. */
    private static LabelTable read(Source source, Dialect dialect, DataReader reader) throws IOException {
        List<TableRow> rows = new ArrayList<>();
        TextRows.forEach(source.file(), dialect, (line, cells) -> rows.add(TableRow.of(line, cells)));
        require(!rows.isEmpty(), "the file holds no labels");
        int width = rows.stream().mapToInt(row -> row.cells().size()).sorted().toArray()[rows.size() * 3 / 4];
        List<TableRow> body = rows.stream()
                .dropWhile(row -> row.cell(0).startsWith("# ")
                        || row.cell(0).startsWith("sep=")
                        || (width > 1 && row.cells().size() == 1))
                .toList();
        require(!body.isEmpty(), "the file holds no labels");
        return new LabelTable(body, width, reader, source.array());
    }

    /** Whole lines as two columns, cut after a start that a function gives. */
    private LabelTable cutAt(UnaryOperator<String> start) {
        return new LabelTable(
                rows.stream()
                        .map(row -> {
                            String name = start.apply(row.cell(0));
                            return new TableRow(
                                    row.line(),
                                    List.of(
                                            name,
                                            row.cell(0).substring(name.length()).strip()),
                                    2);
                        })
                        .toList(),
                2,
                reader,
                wanted);
    }

    private Stream<String> column(int column, int from) {
        return rows.stream().skip(from).map(row -> row.cell(column));
    }

    /** Whether no value below the first row comes twice, as with row numbers. */
    private boolean isIdentifier(int column) {
        return rows.size() > 3 && column(column, 1).distinct().count() == rows.size() - 1;
    }

    private boolean isIndex(int column) {
        return isIdentifier(column) && column(column, 1).allMatch(Numeral::isNumber);
    }

    private Dataset byName(Samples samples, SampleNames.Key key) {
        int first = key.samplesOf(rows.get(0)).count() == 0 && isHeader() ? 1 : 0;
        IntFunction<String> labelOf = labels(first, key.column(), ", matched by " + title(key.column(), first));
        String[] labels = new String[samples.count()];
        int strays = 0;
        for (int row = first; row < rows.size(); row++) {
            SampleNames.Run named = key.samplesOf(rows.get(row));
            String label = labelOf.apply(row);
            strays += named.count() == 0 ? 1 : 0;
            for (int sample = named.first();
                    sample < named.first() + named.count() && !LabelNames.isMissing(label);
                    sample++) {
                require(
                        labels[sample] == null || labels[sample].equals(label),
                        "line %s gives '%s' a second label, '%s'; a sample has one class",
                        rows.get(row).line(),
                        rows.get(row).cell(key.column()),
                        label);
                labels[sample] = label;
            }
        }
        if (strays > 0) {
            Notes.tell(reader, "left out", strays + " rows of labels that name no sample");
        }
        return labelled(samples, Arrays.asList(labels));
    }

    private Dataset inOrder(Samples samples) {
        // pandas heads a column that has no name with 0.
        int first = (rows.size() - 1 == samples.count()
                        && (isHeader() || rows.get(0).cell(width - 1).equals("0")))
                ? 1
                : 0;
        require(
                rows.size() - first == samples.count(),
                "there are %s samples but %s labels",
                samples.count(),
                rows.size() - (isHeader() ? 1 : 0));
        require(
                first > 0 || !isHeader() || !othersRepeat(),
                "line %s seems to be a header, which leaves %s labels for %s samples; an empty line is no label, so write NA for one that is missing",
                rows.get(0).line(),
                rows.size() - 1,
                samples.count());
        IntFunction<String> labelOf =
                labels(first, -1, samples.name(0).isPresent() ? ", in the natural order of the pictures' names" : "");
        return labelled(
                samples,
                IntStream.range(first, rows.size())
                        .mapToObj(labelOf)
                        .map(label -> LabelNames.isMissing(label) ? null : label)
                        .toList());
    }

    /** A header's last name is text that its column does not repeat. */
    private boolean isHeader() {
        String name = rows.get(0).cell(width - 1);
        return !Numeral.isNumber(name) && column(width - 1, 1).noneMatch(name::equals);
    }

    /** Whether every label below the first row is common, so that one which never comes again stands out. */
    private boolean othersRepeat() {
        Map<String, Long> counts =
                column(width - 1, 1).collect(Collectors.groupingBy(label -> label, Collectors.counting()));
        return !counts.isEmpty() && Collections.min(counts.values()) >= COMMON;
    }

    private Dataset labelled(Samples samples, List<? extends @Nullable String> labels) {
        int[] kept = IntStream.range(0, labels.size())
                .filter(sample -> labels.get(sample) != null)
                .toArray();
        require(kept.length > 0, "no sample has a label");
        if (kept.length < labels.size()) {
            int example = labels.indexOf(null);
            Notes.tell(
                    reader,
                    "left out",
                    (labels.size() - kept.length) + " samples with no label, such as "
                            + samples.name(example).orElse("sample " + example));
        }
        return new Dataset(
                kept.length < labels.size() ? samples.select(kept) : samples,
                LabelNames.fromText(Arrays.stream(kept)
                        .<String>mapToObj(sample -> Objects.requireNonNull(labels.get(sample)))
                        .toList()));
    }

    private String title(int column, int first) {
        String name = first > 0 ? rows.get(0).cell(column) : "";
        return "column " + (column + 1) + (name.isEmpty() ? "" : " ('" + Reading.excerpt(name) + "')");
    }

    /** The label in each row: from the column that is asked for, the only one that can hold labels, or one-hot columns. */
    private IntFunction<String> labels(int first, int keyColumn, String how) {
        IntFunction<String> name =
                column -> first > 0 ? TableLayout.key(rows.get(0).cell(column)) : "";
        List<Integer> possible = IntStream.range(0, width)
                .filter(column -> column != keyColumn && column(column, first).anyMatch(cell -> !cell.isEmpty()))
                .boxed()
                .toList();
        List<Integer> repeating = possible.stream()
                .filter(column -> possible.size() == 1 || !isIdentifier(column))
                .toList();
        List<Integer> named = wanted.isPresent()
                ? possible.stream()
                        .filter(column -> name.apply(column).equals(TableLayout.key(wanted.get()))
                                || wanted.get().equals(Integer.toString(column + 1)))
                        .limit(1)
                        .toList()
                : repeating.stream()
                        .filter(column -> repeating.size() == 1 || LabelColumn.WORDS.contains(name.apply(column)))
                        .toList();
        if (named.size() == 1) {
            Notes.tell(reader, "labels", title(named.get(0), first) + how);
            return row -> {
                require(
                        rows.get(row).cells().size()
                                <= Math.max(width, rows.get(0).cells().size()),
                        "line %s has more than the %s columns of the others",
                        rows.get(row).line(),
                        width);
                return TextRows.requireDecoded(
                        rows.get(row).cell(named.get(0)), rows.get(row).line());
            };
        }
        require(wanted.isEmpty(), "there is no column '%s'", wanted.orElse(""));
        Optional<int[]> hot = LabelNames.hotColumns(rows.size() - first, repeating.size(), (row, column) -> {
            String cell = rows.get(first + row).cell(repeating.get(column));
            return Numeral.isNumber(cell) ? Numeral.value(cell.toCharArray(), 0, cell.length(), '.') : Double.NaN;
        });
        require(
                hot.isPresent(),
                "%s could each be the labels; add the name or number of one to the file's name, as in FILE:%s",
                Reading.listed((repeating.isEmpty() ? possible : repeating)
                        .stream().map(column -> title(column, first)).toList()),
                width);
        Notes.tell(reader, "labels", repeating.size() + " one-hot columns" + how);
        int[] columns = hot.orElseThrow();
        return row -> first > 0
                ? rows.get(0).cell(repeating.get(columns[row - first]))
                : Integer.toString(columns[row - first]);
    }
}
