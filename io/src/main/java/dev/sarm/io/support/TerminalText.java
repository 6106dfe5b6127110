package dev.sarm.io.support;

import java.io.FilterWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Passes text on with each character that could drive a terminal written as JSON would escape it, so that JSON keeps its meaning. */
public final class TerminalText extends FilterWriter {
    /** Controls other than tabs and line ends, and whatever reorders or breaks a line. */
    private static final Pattern ACTIVE =
            Pattern.compile("[\\p{Cc}\\u061C\\u200E\\u200F\\u2028-\\u202E\\u2066-\\u2069&&[^\\t\\n]]");

    public TerminalText(Writer terminal) {
        super(terminal);
    }

    /** Text that stays on one line of a terminal. */
    public static String line(String text) {
        return escaped(text.replaceAll("[\\t\\r\\n]+", " "));
    }

    private static String escaped(String text) {
        return ACTIVE.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(String.format(
                        Locale.ROOT, "\\u%04x", (int) found.group().charAt(0))));
    }

    @Override
    public void write(int letter) throws IOException {
        write(String.valueOf((char) letter));
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
        write(new String(text, offset, length));
    }

    @Override
    public void write(String text, int offset, int length) throws IOException {
        out.write(escaped(text.substring(offset, offset + length).replace(System.lineSeparator(), "\n")));
    }
}
