package dev.sarm.io.table;

import dev.sarm.learn.support.Spelling;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Where a table lies in its file.
 *
 * @param header the columns' names, or none
 * @param firstLine of the data; titles and the header come before it
 * @param comment what begins a line that is no row
 */
record TableLayout(Dialect dialect, List<String> header, long firstLine, Optional<Character> comment) {
    static final String NO_ROWS = "the table is empty: it has no row of data";

    /**
     * Works the layout out from the first rows.
     *
     * @param names that a header is known to hold, if there is one
     * @param values that the rows of data are known to hold
     */
    static TableLayout of(Path file, Set<String> names, Set<String> values) throws IOException {
        Optional<TableLayout> arff = ArffHeader.read(file);
        return arff.isPresent() ? arff.get() : new HeaderSearch(TableStart.of(file), names, values).layout();
    }

    /** A name in the form in which it is compared. */
    static String key(String name) {
        return Spelling.visible(name).toLowerCase(Locale.ROOT);
    }

    /** Visits the rows of data. The header is none of them where it is repeated, as in files that were joined. */
    void forEach(Path file, TextRows.Visitor visitor) throws IOException {
        boolean mayRepeat = header.stream().anyMatch(name -> Numeral.of(name) == Numeral.TEXT);
        TextRows.forEach(file, this, (line, cells) -> (mayRepeat && cells.spell(header)) || visitor.visit(line, cells));
    }
}
