package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The header of Weka's ARFF, which names the columns of the table below {@code @data}. */
final class ArffHeader {
    private static final Dialect ROWS = new Dialect(',', '\'');
    private static final Pattern START = Pattern.compile("(?i)(?:\\s|%[^\\r\\n]*+)*+@relation\\b");
    private static final Pattern ATTRIBUTE =
            Pattern.compile("(?i)@attribute\\s+(?:'([^']*)'|\"([^\"]*)\"|([^\\s{]+)).*", Pattern.DOTALL);
    private static final int SNIFFED = 1 << 16;

    private ArffHeader() {}

    /** Nothing if the file is not ARFF. */
    static Optional<TableLayout> read(Path file) throws IOException {
        if (!START.matcher(Source.start(file, SNIFFED)).lookingAt()) {
            return Optional.empty();
        }
        List<String> names = new ArrayList<>();
        AtomicLong dataLine = new AtomicLong(Long.MAX_VALUE);
        TextRows.forEachLine(file, '%', (line, text) -> {
            if (line >= dataLine.get()) {
                require(!text.startsWith("{"), "this is ARFF with sparse rows, which is not read; save it as LIBSVM");
                return false;
            }
            Matcher attribute = ATTRIBUTE.matcher(text);
            if (attribute.matches()) {
                names.add(Stream.of(1, 2, 3)
                        .map(attribute::group)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElseThrow());
            } else if (text.equalsIgnoreCase("@data")) {
                dataLine.set(line + 1);
            }
            return true;
        });
        require(dataLine.get() < Long.MAX_VALUE, "this is ARFF with no line @data");
        return Optional.of(new TableLayout(ROWS, names, dataLine.get(), Optional.of('%')));
    }
}
