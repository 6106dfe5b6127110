package dev.sarm.io.table;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** How a cell of a table is written. */
enum Numeral {
    /** Digits alone, with any minus sign. */
    WHOLE,
    /** Another number with no point or comma, such as 2e3, $5 or 12%. */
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

    private static final Pattern WITH_POINT = pattern(",", "\\.");
    private static final Pattern WITH_COMMA = pattern("\\.", ",");
    private static final Set<String> GAPS =
            Set.of("", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "\\n");

    private static Pattern pattern(String grouping, String mark) {
        return Pattern.compile(
                "[-+]?(\\p{Sc}[ \u00A0]?-?)?(([1-9]\\d{0,2}([" + grouping + " \u00A0\u202F']\\d{3})+|\\d+)(" + mark
                        + "\\d*)?|" + mark + "\\d+)([eE][-+]?\\d+)?([ \u00A0\u202F]?[%\\p{Sc}])?");
    }

    static Numeral of(String cell) {
        return of(cell.toCharArray(), 0, cell.length());
    }

    static Numeral of(char[] text, int from, int to) {
        Numeral plain = ofPlain(text, from, to);
        return (plain != TEXT || to - from > LONGEST) ? plain : ofUnusual(new String(text, from, to - from));
    }

    private static Numeral ofUnusual(String cell) {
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

    /** The usual cells, of digits with a sign, a mark and an exponent, without the cost of a pattern. Any other counts as text. */
    private static Numeral ofPlain(char[] text, int from, int to) {
        int first = (from < to && text[from] == '-') ? from + 1 : from;
        int mark = afterDigits(text, first, to);
        if (mark == first || mark == to) {
            return mark == first ? TEXT : WHOLE;
        }
        boolean marked = text[mark] == '.' || text[mark] == ',';
        int end = marked ? afterDigits(text, mark + 1, to) : mark;
        if (end < to && !isExponent(text, end, to)) {
            return TEXT;
        }
        if (!marked) {
            return UNMARKED;
        }
        boolean unsure = end - mark == 4 && mark - first <= 3 && text[first] != '0';
        return text[mark] == '.' ? (unsure ? UNSURE_POINT : POINT) : (unsure ? UNSURE_COMMA : COMMA);
    }

    private static int afterDigits(char[] text, int from, int to) {
        int at = from;
        while (at < to && isDigit(text[at])) {
            at++;
        }
        return at;
    }

    private static boolean isDigit(char letter) {
        return letter >= '0' && letter <= '9';
    }

    private static boolean isExponent(char[] text, int from, int to) {
        int digits = (from + 1 < to && (text[from + 1] == '-' || text[from + 1] == '+')) ? from + 2 : from + 1;
        return (text[from] == 'e' || text[from] == 'E') && digits < to && afterDigits(text, digits, to) == to;
    }

    boolean isNumber() {
        return this != MISSING && this != TEXT;
    }

    static boolean isNumber(String cell) {
        return of(cell).isNumber();
    }

    /** The value of a cell that is a number with this decimal mark. */
    static double value(char[] text, int from, int to, char mark) {

        char[] plain = new char[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            char letter = text[at];
            if (isDigit(letter) || letter == mark || letter == '-' || letter == 'e' || letter == 'E') {
                plain[length++] = letter == mark ? '.' : letter;
            }
        }
        double value = JavaDoubleParser.parseDouble(plain, 0, length);
        return text[to - 1] == '%' ? value / 100 : value;
    }
}
