package dev.sarm.io;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** How a cell of a table is written. */
enum Numeral {
    /** Digits alone, with any minus sign. */
    WHOLE,
    /** Another number with no point or comma, such as 2e3. */
    UNMARKED,
    /** 0.5 or 1,234.5. */
    POINT,
    /** 0,5 or 1.234,5. */
    COMMA,
    /** 1.234, which may have three decimals or be above a thousand. */
    UNSURE_POINT,
    /** 1,234, likewise. */
    UNSURE_COMMA,
    MISSING,
    TEXT;

    private static final int LONGEST = 400;
    private static final int EXACT_DIGITS = 16;
    private static final Pattern WITH_POINT = pattern(",", "\\.");
    private static final Pattern WITH_COMMA = pattern("\\.", ",");
    private static final Set<String> GAPS = Set.of("", "?", "-", "na", "n/a", "#n/a", "nan", "null");

    private static Pattern pattern(String grouping, String mark) {
        return Pattern.compile("[-+]?(([1-9]\\d{0,2}([" + grouping + " \u00A0\u202F']\\d{3})+|\\d+)(" + mark + "\\d*)?|"
                + mark + "\\d+)([eE][-+]?\\d+)?");
    }

    static Numeral of(String cell) {
        Numeral plain = ofPlain(cell);
        if (plain != TEXT || cell.length() > LONGEST) {
            return plain;
        }
        if (GAPS.contains(cell.toLowerCase(Locale.ROOT))) {
            return MISSING;
        }
        boolean point = WITH_POINT.matcher(cell).matches();
        boolean comma = WITH_COMMA.matcher(cell).matches();
        if (point && comma) {
            return cell.contains(",") ? UNSURE_COMMA : cell.contains(".") ? UNSURE_POINT : UNMARKED;
        }
        return point ? POINT : comma ? COMMA : TEXT;
    }

    /** The usual cells, of digits with a sign and a mark, without the cost of a pattern. Any other counts as text. */
    private static Numeral ofPlain(String cell) {
        int first = cell.startsWith("-") ? 1 : 0;
        int mark = -1;
        for (int at = first; at < cell.length(); at++) {
            char letter = cell.charAt(at);
            if ((letter == '.' || letter == ',') && mark < 0 && at > first) {
                mark = at;
            } else if (letter < '0' || letter > '9') {
                return TEXT;
            }
        }
        if (mark < 0) {
            return cell.length() > first ? WHOLE : TEXT;
        }
        boolean unsure = cell.length() - mark == 4 && mark - first <= 3 && cell.charAt(first) != '0';
        return cell.charAt(mark) == '.' ? (unsure ? UNSURE_POINT : POINT) : (unsure ? UNSURE_COMMA : COMMA);
    }

    boolean isNumber() {
        return this != MISSING && this != TEXT;
    }

    static boolean isNumber(String cell) {
        return of(cell).isNumber();
    }

    /** The value of a cell that is a number with this decimal mark. */
    static double value(String cell, char mark) {
        if (cell.length() < EXACT_DIGITS && ofPlain(cell) == WHOLE) {
            return (double) Long.parseLong(cell);
        }
        StringBuilder plain = new StringBuilder(cell.length());
        for (int at = 0; at < cell.length(); at++) {
            char letter = cell.charAt(at);
            if ((letter >= '0' && letter <= '9') || letter == mark || "+-eE".indexOf(letter) >= 0) {
                plain.append(letter == mark ? '.' : letter);
            }
        }
        return Double.parseDouble(plain.toString());
    }
}
