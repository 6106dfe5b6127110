package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a table lies in its file, as worked out from the first rows.
 *
 * @param header the columns' names, or none
 * @param firstLine of the data; titles and the header come before it
 */
record TableLayout(char separator, List<String> header, long firstLine) {
    /** Headers that mean the labels, from the surest to the least. */
    static final List<String> LABEL_WORDS = List.of("label", "labels", "class", "target", "category");

    private static final int SNIFFED_ROWS = 200;
    private static final int SNIFFED_CELLS = 1 << 19;

    /** In the order in which they win a tie. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',', ' ');

    private record Row(long line, List<String> cells) {
        String cell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }
    }

    /** @param names that a header is known to hold, if there is one */
    static TableLayout of(Path file, Set<String> names) throws IOException {
        char best = '\t';
        double bestShare = 0;
        for (char separator : SEPARATORS) {
            double share;
            try {
                share = shareOfNumbers(firstRows(file, separator));
            } catch (InvalidInputException wrongSeparator) {
                continue;
            }
            if (share > bestShare) {
                best = separator;
                bestShare = share;
            }
        }
        List<Row> rows = firstRows(
                file, bestShare > 0 ? best : Source.start(file, 1 << 12).contains("\"") ? ',' : best);
        int width = rows.stream().mapToInt(row -> row.cells.size()).max().orElse(0);
        List<Row> body = rows.subList(rows.size() / 2, rows.size());
        int[] numeric = IntStream.range(0, width)
                .filter(column -> 2
                                * body.stream()
                                        .filter(row -> Numeral.isNumber(row.cell(column)))
                                        .count()
                        > body.size())
                .toArray();
        require(
                numeric.length > 0,
                "this is not a table of numbers with tabs, semicolons, commas, bars or spaces between them, nor another known format");
        int first = 0;
        while (first < rows.size() - 1
                && !isData(rows.get(first), numeric, names, first == 0 || !isCounting(rows.get(first - 1)))) {
            first++;
        }
        return new TableLayout(
                best, header(rows.subList(0, first), rows.subList(first, rows.size())), rows.get(first).line);
    }

    private static List<Row> firstRows(Path file, char separator) throws IOException {
        List<Row> rows = new ArrayList<>();
        AtomicInteger cellCount = new AtomicInteger();
        TextRows.forEach(file, separator, (line, cells) -> {
            rows.add(new Row(line, List.copyOf(cells)));
            return rows.size() < SNIFFED_ROWS && (cellCount.addAndGet(cells.size()) < SNIFFED_CELLS || rows.size() < 4);
        });
        return rows;
    }

    /** The right separator leaves more numbers than any other. One that cuts few rows leaves none. */
    private static double shareOfNumbers(List<Row> rows) {
        List<Row> body = rows.subList(rows.size() / 2, rows.size());
        return body.stream()
                .mapToDouble(row -> row.cells.size() < 2
                        ? 0
                        : (double) row.cells.stream().filter(Numeral::isNumber).count() / row.cells.size())
                .average()
                .orElse(0);
    }

    /** A row with a typing mistake is still data, so that the mistake is reported and the row not dropped. */
    private static boolean isData(Row row, int[] numeric, Set<String> names, boolean mayCount) {
        long numbers = Arrays.stream(numeric)
                .filter(column -> Numeral.isNumber(row.cell(column)))
                .count();
        long words = Arrays.stream(numeric)
                .filter(column -> Numeral.of(row.cell(column)) == Numeral.TEXT)
                .count();
        boolean named = row.cells.stream()
                .map(TableLayout::key)
                .anyMatch(cell -> !Numeral.isNumber(cell) && (names.contains(cell) || LABEL_WORDS.contains(cell)));
        boolean title = words > 0
                && 2 * row.cells.stream().filter(cell -> !cell.isEmpty()).count() <= numeric.length + 2
                && Numeral.of(row.cell(0)) == Numeral.TEXT;
        return numbers > 0
                && numbers >= words
                && !(named && numbers < numeric.length + 1)
                && !title
                && !(mayCount && isCounting(row));
    }

    /** 0, 1, 2 and so on, which is what pandas writes for columns with no names. */
    private static boolean isCounting(Row row) {
        List<String> cells = row.cells.subList(row.cell(0).isEmpty() ? 1 : 0, row.cells.size());
        return cells.size() >= 4
                && IntStream.range(0, cells.size() - 1)
                        .allMatch(column -> cells.get(column).equals(Integer.toString(column)));
    }

    /** The row above the data with the most distinct names, if it names most columns. R gives the column of row names none. */
    private static List<String> header(List<Row> above, List<Row> data) {
        int width = data.get(0).cells.size();
        boolean rowNames = IntStream.range(0, data.size())
                .allMatch(row -> !Numeral.isNumber(data.get(row).cell(0))
                        || data.get(row).cell(0).equals(Integer.toString(row + 1)));
        ToLongFunction<Row> names = row ->
                row.cells.stream().filter(cell -> !cell.isEmpty()).distinct().count();
        return above.stream()
                .reduce((earlier, later) -> names.applyAsLong(earlier) > names.applyAsLong(later) ? earlier : later)
                .filter(row -> 2 * names.applyAsLong(row) > width || (width == 2 && row.cells.size() == 2))
                .map(row -> (rowNames && row.cells.size() == width - 1)
                        ? Stream.concat(Stream.of(""), row.cells.stream()).toList()
                        : row.cells)
                .orElse(List.of());
    }

    /** A name in the form in which it is compared. */
    static String key(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    /** Visits the rows of data. */
    void forEach(Path file, TextRows.Visitor visitor) throws IOException {
        TextRows.forEach(file, separator, (line, cells) -> line < firstLine || visitor.visit(line, cells));
    }
}
