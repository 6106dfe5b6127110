package dev.sarm.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a size such as 512m or 2g, as the JVM's own options do. */
final class MemorySize implements CommandLine.ITypeConverter<Long> {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,6})?)([kmgt])b?");

    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw new CommandLine.TypeConversionException("'" + text + "' is not a size such as 512m or 2g");
        }
        return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * (1 + "kmgt".indexOf(size.group(2))));
    }
}
