package dev.sarm.io.table;

import java.util.List;
import java.util.stream.Stream;

/**
 * How a line of text is cut into cells.
 *
 * @param separator a space stands for any run of spaces
 */
record Dialect(char separator, char quote) {
    /** In the order in which they win a tie. */
    static final List<Dialect> USUAL =
            Stream.of('\t', ';', '|', ',', ' ').map(Dialect::of).toList();

    static Dialect of(char separator) {
        return new Dialect(separator, '"');
    }
}
