package dev.sarm.io.table;

import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The first rows of a table, cut by the separator that suits them best. */
record TableStart(Dialect dialect, List<TableRow> rows) {
    private static final int MOST_ROWS = 200;
    private static final int MOST_CELLS = 1 << 19;
    private static final Pattern SEPARATOR = Pattern.compile("[\t;|,]");

    static TableStart of(Path file) throws IOException {
        Optional<TableStart> best = Optional.empty();
        double bestFit = 0;
        for (Dialect dialect : Dialect.USUAL) {
            try {
                TableStart start = read(file, dialect);
                double fit = start.fit();
                if (fit > bestFit) {
                    best = Optional.of(start);
                    bestFit = fit;
                }
            } catch (Cells.TooWide tooWide) {
                throw tooWide;
            } catch (InvalidInputException wrongSeparator) {
                // Quotes are out of place under this one.
            }
        }
        return best.isPresent() ? best.get() : read(file, Dialect.USUAL.get(0));
    }

    private static TableStart read(Path file, Dialect dialect) throws IOException {
        List<TableRow> rows = new ArrayList<>();
        AtomicInteger cellCount = new AtomicInteger();
        TextRows.forEach(file, dialect, (line, cells) -> {
            rows.add(TableRow.of(line, cells));
            return rows.size() < MOST_ROWS && (cellCount.addAndGet(cells.size()) < MOST_CELLS || rows.size() < 4);
        });
        return new TableStart(dialect, rows);
    }

    /** The later half of the rows, which lies below any title. */
    List<TableRow> body() {
        return rows.subList(rows.size() / 2, rows.size());
    }

    /**
     * The right separator cuts most rows alike, leaves the most numbers, and leaves the fewest other separators within
     * cells. Spaces stand in any text, so they count only if they leave a number.
     */
    private double fit() {
        List<String> cells =
                body().stream().flatMap(row -> row.cells().stream()).toList();
        long numbers = cells.stream().filter(Numeral::isNumber).count();
        long uncut = cells.stream()
                .filter(cell ->
                        !Numeral.isNumber(cell) && SEPARATOR.matcher(cell).find())
                .count();
        long alike = body().stream()
                .filter(row -> row.fields() >= 2)
                .collect(Collectors.groupingBy(TableRow::fields, Collectors.counting()))
                .values()
                .stream()
                .max(Comparator.naturalOrder())
                .orElse(0L);
        return (alike == 0 || (numbers == 0 && dialect.separator() == ' '))
                ? 0
                : (double) alike / body().size() * (1.01 + (double) (numbers - uncut) / cells.size());
    }
}
