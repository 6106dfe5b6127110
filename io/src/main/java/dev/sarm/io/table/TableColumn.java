package dev.sarm.io.table;

import dev.sarm.io.support.Reading;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What one pass over a table shows of a column. */
final class TableColumn {
    /** A column with more distinct numbers is not taken for labels unless it is named. */
    private static final int MOST_CLASSES = 100;

    /** So few distinct numbers may be the codes of categories, whatever their size. */
    private static final int FEW_CODES = 10;

    /** Among fewer rows, values may all differ by chance. */
    private static final int TELLING_ROWS = 10;

    /** Distinct values are counted until there are so many. */
    private static final int MOST_TEXTS = 1 << 16;

    private static final int MOST_SERIALS = 1 << 12;

    private static final Pattern IDENTIFIER =
            Pattern.compile("(?i:(.*[ _.-])?id|index|unnamed: \\d+|#)|.*\\p{Ll}I[dD]");

    private static final Pattern QUANTITY = Pattern.compile("[-+]?\\d[\\d.,]*\\h?[^\\d\\h.,-]\\D{0,11}");

    final int index;
    private final String name;
    private final boolean hasHeader;
    private final Map<Numeral, String> examples = new EnumMap<>(Numeral.class);
    private final Set<String> distinct = new HashSet<>();

    /** A bit for each whole number below 64 that is among the distinct cells, which spares most searches of them. */
    private long smallNumbers;

    private int kinds;
    private long numbers;
    private long texts;
    private int distinctTexts;
    private int quantities;
    private int longest;

    /** The cells that {@link #distinct} has seen, and whether it has stopped. */
    private long counted;

    private boolean hasManyValues;
    private boolean allWhole = true;
    private boolean risesByOne = true;
    private double least = Double.POSITIVE_INFINITY;
    private double most = Double.NEGATIVE_INFINITY;

    TableColumn(int index, List<String> header) {
        this.index = index;
        name = index < header.size() ? header.get(index) : "";
        hasHeader = !header.isEmpty();
    }

    @SuppressWarnings("EnumOrdinal") // A set of bits, since this runs for every cell.
    void add(Cells row, long line, boolean countDistinct) {
        Numeral kind = row.kind(index);
        longest = Math.max(longest, row.length(index));
        if ((kinds & (1 << kind.ordinal())) == 0) {
            kinds |= 1 << kind.ordinal();
            examples.put(kind, "'" + Reading.excerpt(row.get(index)) + "' in line " + line);
        }
        if (kind == Numeral.MISSING) {
            return;
        }
        double value = -1;
        if (kind == Numeral.TEXT) {
            texts++;
        } else if (numbers++ == 0 || allWhole) {
            value = row.value(index, (kind == Numeral.COMMA || kind == Numeral.UNSURE_COMMA) ? ',' : '.');
            addNumber(value);
        }
        if (countDistinct && !hasManyValues) {
            addDistinct(row, value);
        }
    }

    private void addNumber(double value) {
        allWhole = value == (long) value;
        risesByOne &= numbers == 1 || value == most + 1;
        least = value < least ? value : least;
        most = value > most ? value : most;
    }

    private void addDistinct(Cells row, double value) {
        counted++;
        long bit = (allWhole && value >= 0 && value < Long.SIZE) ? 1L << (int) value : 0;
        if ((smallNumbers & bit) == 0) {
            smallNumbers |= bit;
            String cell = row.get(index);
            if (distinct.add(cell) && row.kind(index) == Numeral.TEXT) {
                distinctTexts++;
                quantities += QUANTITY.matcher(cell).matches() ? 1 : 0;
            }
            hasManyValues = distinct.size()
                    > (texts > 0 ? MOST_TEXTS : (allWhole && distinctShare() > 0.9) ? MOST_SERIALS : MOST_CLASSES);
        }
    }

    private double distinctShare() {
        return (double) distinct.size() / Math.max(1, counted);
    }

    String name() {
        return name;
    }

    String key() {
        return TableLayout.key(name);
    }

    boolean isEmpty() {
        return numbers + texts == 0;
    }

    /**
     * Mostly text, or codes among which text is common: a few such as 2, 3 and "more", or many such as tickets. A stray
     * word among numbers is a mistake, and so is one word for all that are missing.
     */
    boolean isText() {
        boolean codes = distinct.size() <= FEW_CODES || distinctTexts > FEW_CODES;
        return texts > numbers || (texts >= 3 && 20 * texts >= numbers && codes);
    }

    /** Whether its text is many different numbers with a unit, such as "3.5 kg", which are neither names nor categories. */
    boolean hasUnits() {
        return quantities > FEW_CODES && quantities > 0.9 * distinctTexts;
    }

    boolean isWholeNumbers() {
        return numbers > 0 && texts == 0 && allWhole;
    }

    int distinctValues() {
        return distinct.size();
    }

    /** Whether no value is known to come twice. */
    boolean isDistinct() {
        return distinct.size() == counted;
    }

    /** Row numbers and names say nothing of a new sample, and in a sorted file they would give the class away. */
    boolean identifiesRows() {
        boolean calledSo = hasHeader
                && (name.isEmpty() ? index == 0 : IDENTIFIER.matcher(name).matches());
        if (isText()) {
            return (calledSo && distinctShare() > 0.9)
                    || hasManyValues
                    || (counted >= TELLING_ROWS && distinctShare() > 0.5);
        }
        boolean shuffledOrThinned = counted >= 3 * TELLING_ROWS && isDistinct() && most - least < 2 * numbers;
        return isWholeNumbers()
                && ((calledSo && distinctShare() > 0.9)
                        || (risesByOne && 2 * numbers >= TELLING_ROWS)
                        || shuffledOrThinned);
    }

    /** Whether it holds text or a few whole numbers that could be the codes of classes, each many times. */
    boolean mayBeClasses() {
        return distinct.size() >= 2
                && !identifiesRows()
                && (isText()
                        || (isWholeNumbers()
                                && distinct.size() <= Math.min(MOST_CLASSES, numbers / 2)
                                && (distinct.size() <= FEW_CODES || Math.abs(least) <= 1)));
    }

    /** Whether float32 holds every value exactly. */
    boolean isSmallWholeNumbers() {
        return longest <= 7 && EnumSet.of(Numeral.WHOLE, Numeral.MISSING).containsAll(examples.keySet());
    }

    /** The first cell of a kind, with where it is. */
    Optional<String> example(Numeral kind) {
        return Optional.ofNullable(examples.get(kind)).map(cell -> cell + " of " + this);
    }

    /** Its name, or else its number. */
    String title() {
        return name.isEmpty() ? toString() : Reading.excerpt(name);
    }

    @Override
    public String toString() {
        return "column " + (index + 1) + (name.isEmpty() ? "" : " ('" + Reading.excerpt(name) + "')");
    }
}
