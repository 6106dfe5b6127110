package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds where the data begin among a table's first rows, and which row above them names the columns. */
final class HeaderSearch {
    private final TableStart start;
    private final List<TableRow> rows;
    private final Set<String> knownNames;
    private final Set<String> knownValues;

    /** The columns that hold more numbers than text. */
    private final int[] numeric;

    HeaderSearch(TableStart start, Set<String> knownNames, Set<String> knownValues) {
        this.start = start;
        this.knownNames = knownNames;
        this.knownValues = knownValues;
        rows = start.rows();
        require(!rows.isEmpty(), TableLayout.NO_ROWS);
        int width = rows.stream().mapToInt(row -> row.cells().size()).max().orElse(0);
        numeric = IntStream.range(0, width)
                .filter(column -> start.body().stream()
                                .map(row -> Numeral.of(row.cell(column)))
                                .mapToInt(kind -> kind.isNumber() ? 1 : kind == Numeral.TEXT ? -1 : 0)
                                .sum()
                        > 0)
                .toArray();
    }

    TableLayout layout() {
        require(
                numeric.length > 0 || !knownValues.isEmpty() || rows.getLast().fields() > 1,
                "this is not a table with tabs, semicolons, commas, bars or spaces between its columns, nor another known format");
        int first =
                IntStream.range(0, rows.size()).filter(this::isData).findFirst().orElse(rows.size() - 1);
        require(numeric.length > 0 || rows.size() > 1 || isData(first), TableLayout.NO_ROWS);
        return new TableLayout(start.dialect(), header(first), rows.get(first).line(), Optional.empty());
    }

    /** A row with a typing mistake is still data, so that the mistake is reported and the row not dropped. */
    private boolean isData(int index) {
        TableRow row = rows.get(index);
        long numbers = Arrays.stream(numeric)
                .filter(column -> Numeral.isNumber(row.cell(column)))
                .count();
        long words = Arrays.stream(numeric)
                .filter(column -> Numeral.of(row.cell(column)) == Numeral.TEXT)
                .count();
        boolean title = words > 0
                && 2 * row.cells().stream().filter(cell -> !cell.isEmpty()).count() <= numeric.length + 2
                && Numeral.of(row.cell(0)) == Numeral.TEXT;
        boolean counting = isCounting(row) && (index == 0 || !isCounting(rows.get(index - 1)));
        if (title || counting || isComment(row) || words > numbers) {
            return false;
        }
        boolean named = textColumns(row).anyMatch(column -> isKnownName(row.cell(column)) && !recurs(index, column));
        return !named && (numbers > 0 || textColumns(row).anyMatch(column -> recurs(index, column)));
    }

    private static IntStream textColumns(TableRow row) {
        return IntStream.range(0, row.cells().size()).filter(column -> Numeral.of(row.cell(column)) == Numeral.TEXT);
    }

    private boolean isKnownName(String cell) {
        return knownNames.contains(TableLayout.key(cell)) || LabelColumn.WORDS.contains(TableLayout.key(cell));
    }

    /** A category comes again in its column, as a name does not unless the whole header is repeated. */
    private boolean recurs(int index, int column) {
        TableRow row = rows.get(index);
        List<TableRow> same = rows.subList(index + 1, rows.size()).stream()
                .filter(other -> other.cell(column).equals(row.cell(column)))
                .toList();
        return knownValues.contains(row.cell(column))
                || same.stream().anyMatch(other -> !other.cells().equals(row.cells()))
                || (!same.isEmpty()
                        && row.cells().stream().noneMatch(this::isKnownName)
                        && index + 1 < rows.size()
                        && numeric.length == 0);
    }

    /** As NumPy's savetxt writes its header. */
    private boolean isComment(TableRow row) {
        return row.cell(0).startsWith("# ")
                || (start.dialect().separator() == ' ' && row.cell(0).equals("#"));
    }

    private List<String> withoutCommentMark(TableRow row) {
        String first = row.cell(0).substring(Math.min(1, row.cell(0).length())).strip();
        return isComment(row)
                ? Stream.concat(
                                Stream.of(first).filter(name -> !name.isEmpty()),
                                row.cells().stream().skip(1))
                        .toList()
                : row.cells();
    }

    /** 0, 1, 2 and so on, which is what pandas writes for columns with no names. */
    private static boolean isCounting(TableRow row) {
        List<String> cells =
                row.cells().subList(row.cell(0).isEmpty() ? 1 : 0, row.cells().size());
        return row.cells().size() >= 4
                && IntStream.range(0, cells.size() - 1)
                        .allMatch(column -> cells.get(column).equals(Integer.toString(column)));
    }

    /** The row above the data with the most distinct names, if it names most columns. R gives the column of row names none. */
    private List<String> header(int firstData) {
        List<TableRow> data = rows.subList(firstData, rows.size());
        int width = data.stream().mapToInt(row -> row.cells().size()).sorted().toArray()[data.size() * 3 / 4];
        boolean rowNames = IntStream.range(0, data.size())
                .allMatch(row -> !Numeral.isNumber(data.get(row).cell(0))
                        || data.get(row).cell(0).equals(Integer.toString(row + 1)));
        ToLongFunction<List<String>> names = cells ->
                cells.stream().filter(cell -> !cell.isEmpty()).distinct().count();
        return rows.subList(0, firstData).stream()
                .filter(row -> !isComment(row) || withoutCommentMark(row).size() == width)
                .map(this::withoutCommentMark)
                .reduce((earlier, later) -> names.applyAsLong(earlier) > names.applyAsLong(later) ? earlier : later)
                .filter(cells -> 2 * names.applyAsLong(cells) > width || (width == 2 && cells.size() == 2))
                .map(cells -> (rowNames && cells.size() == width - 1)
                        ? Stream.concat(Stream.of(""), cells.stream()).toList()
                        : cells)
                .orElse(List.of());
    }
}
