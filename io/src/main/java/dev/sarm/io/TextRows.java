package dev.sarm.io;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The rows of a table in UTF-8, or in the UTF-16 that a byte-order mark announces. */
final class TextRows {
    /** A row may have this many characters, which is room for a million features. */
    static final int LONGEST_ROW = 1 << 24;

    private static final int MOST_COLUMNS = 1 << 20;
    private static final char TYPOGRAPHIC_MINUS = '\u2212';

    private TextRows() {}

    interface Visitor {
        /** Takes the cells of a row that is not empty, without outer spaces or empty cells at the end. False stops the reading. */
        boolean visit(long line, List<String> cells) throws IOException;
    }

    /** A space as the separator stands for any run of spaces. */
    static void forEach(Path file, char separator, Visitor visitor) throws IOException {
        CsvRecordHandler handler = CsvRecordHandler.builder()
                .maxFields(MOST_COLUMNS)
                .maxRecordSize(LONGEST_ROW)
                .maxFieldSize(LONGEST_ROW)
                .build();
        try (InputStream in = Source.open(file);
                CsvReader<CsvRecord> rows = CsvReader.builder()
                        .fieldSeparator(separator)
                        .detectBomHeader(true)
                        .allowExtraFields(true)
                        .allowMissingFields(true)
                        .trimWhitespacesAroundQuotes(separator != ' ' && separator != '\t')
                        .build(handler, in, StandardCharsets.UTF_8)) {
            for (CsvRecord row : rows) {
                List<String> cells = cleaned(row, separator == ' ');
                if (!cells.isEmpty() && !visitor.visit(row.getStartingLineNumber(), cells)) {
                    return;
                }
            }
        } catch (CsvParseException malformed) {
            if (malformed.getCause() instanceof InvalidInputException invalid) {
                throw invalid;
            }
            throw new InvalidInputException("the text is not a table: " + Reading.causes(malformed), malformed);
        } catch (UncheckedIOException unreadable) {
            throw Objects.requireNonNull(unreadable.getCause());
        }
    }

    private static List<String> cleaned(CsvRecord row, boolean dropEmpty) {
        List<String> cells = new ArrayList<>(row.getFieldCount());
        for (int index = 0; index < row.getFieldCount(); index++) {
            String cell = row.getField(index).strip().replace(TYPOGRAPHIC_MINUS, '-');
            if (!dropEmpty || !cell.isEmpty()) {
                cells.add(cell);
            }
        }
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        return cells;
    }

    /** Refuses text in which bytes could not be decoded, since two different names might then read alike. */
    static String requireDecoded(String text, long line) {
        if (text.indexOf('\uFFFD') >= 0) {
            throw new InvalidInputException("line " + line + " is not in UTF-8 ('" + Reading.excerpt(text)
                    + "'); save the file as \"CSV UTF-8\"");
        }
        return text;
    }
}
