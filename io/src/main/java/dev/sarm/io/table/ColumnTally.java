package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Column;
import dev.sarm.learn.support.Spelling;
import dev.sarm.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns the cells of one feature's column into numbers, and counts what its coding depends on. */
final class ColumnTally {
    /** Rarer categories than the commonest so many have no feature. */
    private static final int MOST_CATEGORIES = 500;

    private static final int LEAST_SUMMANDS = 4;

    final TableColumn column;
    final boolean isCategorical;

    /** The spellings of categories as they first came, and how often each did. */
    private final List<String> spellings = new ArrayList<>();

    private final Map<String, int[]> numberAndCount = new HashMap<>();
    private double sum;
    private double last;
    private long nonZeros;
    private long numbers;
    private long gaps;
    private long firstGap;

    ColumnTally(TableColumn column, boolean isCategorical) {
        this.column = column;
        this.isCategorical = isCategorical;
    }

    /** The cell's number, NaN for a gap, or the place of its spelling. */
    double add(Cells cells, long line, char mark) {
        if (isCategorical) {
            int[] entry = numberAndCount.computeIfAbsent(cells.text(column.index), text -> {
                spellings.add(TextRows.requireDecoded(text, line));
                return new int[] {spellings.size() - 1, 0};
            });
            entry[1]++;
            return entry[0];
        }
        Numeral kind = cells.kind(column.index);
        if (kind == Numeral.MISSING) {
            last = 0;
            firstGap = gaps++ == 0 ? line : firstGap;
            return Double.NaN;
        }
        if (kind == Numeral.TEXT) {
            throw new InvalidInputException("line " + line + ", " + column + ": '"
                    + Reading.excerpt(cells.get(column.index)) + "' is not a number");
        }
        double value = cells.value(column.index, mark);
        if (Double.isInfinite(value)) {
            throw new InvalidInputException("line " + line + ", " + column + ": '"
                    + Reading.excerpt(cells.get(column.index)) + "' is too large");
        }
        sum += value;
        last = value;
        numbers++;
        nonZeros += value == 0 ? 0 : 1;
        return value;
    }

    /** Whether the last number is not zero, and so says whether its row is one of totals. */
    boolean endsInNumber() {
        return last != 0;
    }

    /** Whether the last number is the sum of several above it, to within a spreadsheet's rounding. */
    boolean endsInTotal() {
        return nonZeros > LEAST_SUMMANDS && Math.abs(sum - 2 * last) <= 1e-3 * Math.abs(last);
    }

    long gaps() {
        return gaps;
    }

    void requireNoGap() {
        require(gaps == 0, "line %s, %s: the value is missing; fill it in or remove the row", firstGap, column);
    }

    /** The coding that these training values get. */
    Column coding() {
        if (!isCategorical) {
            return new Column(
                    column.name(),
                    Column.Role.NUMBERS,
                    gaps > 0 ? List.of(Column.MISSING) : List.of(),
                    OptionalDouble.of(sum / Math.max(1, numbers)));
        }
        Map<String, List<String>> alike =
                spellings.stream().collect(Collectors.groupingBy(ColumnTally::key, TreeMap::new, Collectors.toList()));
        List<String> categories = alike.values().stream()
                .sorted(Comparator.comparingLong(
                        group -> -group.stream().mapToLong(this::count).sum()))
                .limit(MOST_CATEGORIES)
                .map(group -> category(Collections.max(group, Comparator.comparingLong(this::count))))
                .sorted()
                .toList();
        return new Column(column.name(), Column.Role.CATEGORIES, categories, OptionalDouble.empty());
    }

    private long count(String spelling) {
        return Objects.requireNonNull(numberAndCount.get(spelling))[1];
    }

    private static String category(String spelling) {
        return LabelNames.isMissing(spelling) ? Column.MISSING : LabelNames.normalised(Spelling.visible(spelling));
    }

    private static String key(String spelling) {
        return LabelNames.folded(category(spelling));
    }

    /** For each spelling, its place among a coding's categories, or -1. */
    int[] placesIn(Column coding) {
        Map<String, Integer> exact = new HashMap<>();
        Map<String, Integer> loose = new HashMap<>();
        for (int place = 0; place < coding.categories().size(); place++) {
            exact.put(key(coding.categories().get(place)), place);
            loose.merge(Spelling.loose(coding.categories().get(place)), place, (one, other) -> -1);
        }
        return spellings.stream()
                .mapToInt(
                        spelling -> exact.getOrDefault(key(spelling), loose.getOrDefault(Spelling.loose(spelling), -1)))
                .toArray();
    }

    /** The spellings that a coding has no category for. */
    List<String> unknownTo(Column coding) {
        int[] places = placesIn(coding);
        return IntStream.range(0, places.length)
                .filter(at -> places[at] < 0)
                .mapToObj(spellings::get)
                .toList();
    }
}
