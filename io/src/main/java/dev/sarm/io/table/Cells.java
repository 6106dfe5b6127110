package dev.sarm.io.table;

import dev.sarm.tensor.InvalidInputException;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** The cells of one row of text, without their outer spaces. A number is read from its characters, and never becomes a string. */
final class Cells extends AbstractList<String> implements RandomAccess {
    /** A row may have this many characters, which is room for a million features. */
    static final int LONGEST_ROW = 1 << 24;

    private static final int MOST_COLUMNS = 1 << 20;
    private static final int EXACT_DIGITS = 15;
    private static final char TYPOGRAPHIC_MINUS = '\u2212';

    private char[] text = new char[1 << 10];
    private int[] starts = new int[1 << 8];

    /** The value of each cell that is a few digits alone, and otherwise -1. Such cells are read as they are copied. */
    private long[] wholes = new long[starts.length];

    /** Null until a cell's kind is asked for. */
    private @Nullable Numeral[] kinds = new Numeral[starts.length];

    private int count;
    private int fields;

    /** A row is past a limit, whatever its separator. */
    static final class TooWide extends InvalidInputException {
        private static final long serialVersionUID = 1;

        TooWide(int limit, String what) {
            super("a row has more than the limit of " + limit + " " + what);
        }
    }

    @Override
    public void clear() {
        count = 0;
    }

    void append(char[] source, int from, int to) {
        int first = from;
        int end = to;
        while (first < end && isSpace(source[first])) {
            first++;
        }
        while (first < end && isSpace(source[end - 1])) {
            end--;
        }
        int next = starts[count];
        if (next + end - first > text.length || count + 1 == starts.length) {
            grow(next + end - first);
        }
        long whole = 0;
        int outside = (first < end && end - first <= EXACT_DIGITS) ? 0 : -1; // Negative once a letter is no digit.
        for (int at = first; at < end; at++) {
            char letter = source[at];
            text[next++] = letter == TYPOGRAPHIC_MINUS ? '-' : letter;
            whole = 10 * whole + (letter - '0');
            outside |= (letter - '0') | ('9' - letter);
        }
        wholes[count] = outside < 0 ? -1 : whole;
        kinds[count] = outside < 0 ? null : Numeral.WHOLE;
        starts[++count] = next;
    }

    private static boolean isSpace(char letter) {
        return (letter <= ' ' || letter > '~')
                && (Character.isWhitespace(letter)
                        || Character.isSpaceChar(letter)
                        || letter == '\uFEFF'
                        || letter == '\u200B');
    }

    private void grow(int characters) {
        if (characters > LONGEST_ROW || count >= MOST_COLUMNS) {
            throw characters > LONGEST_ROW
                    ? new TooWide(LONGEST_ROW, "characters")
                    : new TooWide(MOST_COLUMNS, "columns");
        }
        text = Arrays.copyOf(text, Math.min(LONGEST_ROW, 2 * characters));
        starts = Arrays.copyOf(starts, Math.min(MOST_COLUMNS + 1, 2 * (count + 1)));
        wholes = Arrays.copyOf(wholes, starts.length);
        kinds = Arrays.copyOf(kinds, starts.length);
    }

    /** How many cells the row had before {@link #dropEmptyEnd}. */
    int fields() {
        return fields;
    }

    /** As {@link #get}, but a cell beyond the row's end is empty. */
    String text(int index) {
        return index < count ? get(index) : "";
    }

    /** Whether these are the cells. Most rows are told apart by a length alone. */
    boolean spell(List<String> texts) {
        return count == texts.size()
                && length(0) == texts.get(0).length()
                && length(count - 1) == texts.get(count - 1).length()
                && equals(texts);
    }

    void dropEmptyEnd() {
        fields = count;
        while (count > 0 && length(count - 1) == 0) {
            count--;
        }
    }

    @Override
    public int size() {
        return count;
    }

    @Override
    public String get(int index) {
        return new String(text, starts[Objects.checkIndex(index, count)], length(index));
    }

    int length(int index) {
        return starts[index + 1] - starts[index];
    }

    /** A cell beyond the row's end is missing. */
    Numeral kind(int index) {
        if (index >= count) {
            return Numeral.MISSING;
        }
        Numeral kind = kinds[index];
        if (kind == null) {
            kind = kinds[index] = Numeral.of(text, starts[index], starts[index + 1]);
        }
        return kind;
    }

    /** The value of a cell that is a number with this decimal mark. */
    double value(int index, char mark) {
        return wholes[index] >= 0
                ? (double) wholes[index]
                : Numeral.value(text, starts[index], starts[index + 1], mark);
    }
}
