package dev.sarm.io;

import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What one pass over a table shows of a column. */
final class TableColumn {
    /** A column with more distinct values is not taken for labels unless it is named. */
    private static final int MOST_CLASSES = 100;

    private static final Set<String> ROW_NAMES = Set.of("id", "index", "unnamed: 0");

    final int index;
    private final String name;
    private final boolean hasHeader;
    private final Map<Numeral, String> examples = new EnumMap<>(Numeral.class);
    private final Set<String> distinct = new HashSet<>();

    /** A bit for each whole number below 64 that is among the distinct cells, which spares most searches of them. */
    private long smallNumbers;

    private int kinds;
    private long numbers;
    private long words;
    private int longest;
    private boolean hasManyValues;

    TableColumn(int index, List<String> header) {
        this.index = index;
        name = index < header.size() ? header.get(index) : "";
        hasHeader = !header.isEmpty();
    }

    @SuppressWarnings("EnumOrdinal") // A set of bits, since this runs for every cell.
    void add(Cells row, long line, boolean countDistinct) {
        Numeral kind = row.kind(index);
        int length = row.length(index);
        numbers += kind.isNumber() ? 1 : 0;
        words += (!kind.isNumber() && length > 0) ? 1 : 0;
        longest = Math.max(longest, length);
        if ((kinds & (1 << kind.ordinal())) == 0) {
            kinds |= 1 << kind.ordinal();
            examples.put(kind, "'" + Reading.excerpt(row.get(index)) + "' in line " + line);
        }
        if (countDistinct && !hasManyValues) {
            addDistinct(row, kind);
        }
    }

    private void addDistinct(Cells row, Numeral kind) {
        double value = kind == Numeral.WHOLE ? row.value(index, '.') : -1;
        long bit = (value >= 0 && value < Long.SIZE) ? 1L << (int) value : 0;
        if ((smallNumbers & bit) == 0) {
            smallNumbers |= bit;
            distinct.add(row.get(index));
            hasManyValues = distinct.size() > MOST_CLASSES;
        }
    }

    String name() {
        return name;
    }

    String key() {
        return TableLayout.key(name);
    }

    boolean isEmpty() {
        return numbers + words == 0;
    }

    boolean isText() {
        return words > numbers && examples.containsKey(Numeral.TEXT);
    }

    /** Row numbers or names say nothing of a new sample, and in a sorted file they would give the class away. */
    boolean namesRows() {
        return hasHeader
                && (name.isEmpty() ? index == 0 : ROW_NAMES.contains(key()))
                && (isText() || examples.keySet().equals(Set.of(Numeral.WHOLE)))
                && distinct.size() >= Math.min(MOST_CLASSES, numbers + words);
    }

    /** Whether it holds a few whole numbers, each many times. */
    boolean mayBeClasses() {
        return distinct.size() >= 2
                && distinct.size() <= Math.min(MOST_CLASSES, numbers / 2)
                && distinct.stream()
                        .allMatch(cell -> Numeral.isNumber(cell)
                                && Numeral.value(cell.toCharArray(), 0, cell.length(), cell.contains(",") ? ',' : '.')
                                                % 1
                                        == 0);
    }

    /** Whether float32 holds every value exactly. */
    boolean isSmallWholeNumbers() {
        return longest <= 7 && examples.keySet().equals(Set.of(Numeral.WHOLE));
    }

    /** The first cell of a kind, with where it is. */
    Optional<String> example(Numeral kind) {
        return Optional.ofNullable(examples.get(kind)).map(cell -> cell + " of " + this);
    }

    @Override
    public String toString() {
        return "column " + (index + 1) + (name.isEmpty() ? "" : " ('" + Reading.excerpt(name) + "')");
    }
}
