package dev.sarm.io.table;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The rows of a table in UTF-8, or in the UTF-16 that a byte-order mark announces. */
final class TextRows {
    private TextRows() {}

    interface Visitor {
        /** Takes a row that is not empty, without empty cells at its end. The next row overwrites it. False stops the reading. */
        boolean visit(long line, Cells cells) throws IOException;
    }

    interface LineVisitor {
        /** Takes a line that is not empty, without its outer spaces. False stops the reading. */
        boolean visit(long line, String text) throws IOException;
    }

    /** Visits whole lines, each up to any comment. */
    static void forEachLine(Path file, char comment, LineVisitor visitor) throws IOException {
        forEach(
                file,
                new Dialect(comment, '\0'),
                (line, cells) -> cells.length(0) == 0 || visitor.visit(line, cells.get(0)));
    }

    static void forEach(Path file, Dialect dialect, Visitor visitor) throws IOException {
        forEach(file, new TableLayout(dialect, List.of(), 1, Optional.empty()), visitor);
    }

    /** Visits the rows from a layout's first line on. The lines above need not keep its rules for quotes. */
    static void forEach(Path file, TableLayout layout, Visitor visitor) throws IOException {
        Dialect dialect = layout.dialect();
        Optional<Character> comment = layout.comment();
        char separator = dialect.separator();
        Collector collector = new Collector(separator == ' ');
        try (InputStream in = Source.open(file);
                CsvReader<Cells> rows = CsvReader.builder()
                        .fieldSeparator(separator)
                        .quoteCharacter(dialect.quote())
                        .commentCharacter(comment.orElse('\1'))
                        .commentStrategy(comment.isPresent() ? CommentStrategy.SKIP : CommentStrategy.NONE)
                        .detectBomHeader(true)
                        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                        .trimWhitespacesAroundQuotes(separator != ' ' && separator != '\t')
                        .build(collector, in, StandardCharsets.UTF_8)) {
            rows.skipLines(Math.toIntExact(layout.firstLine() - 1));
            for (Cells cells : rows) {
                if (!cells.isEmpty() && !visitor.visit(collector.line, cells)) {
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

    private static final class Collector extends AbstractBaseCsvCallbackHandler<Cells> {
        private final Cells cells = new Cells();
        private final boolean dropEmpty;
        long line;

        Collector(boolean dropEmpty) {
            this.dropEmpty = dropEmpty;
        }

        @Override
        protected void handleBegin(long startingLine) {
            line = startingLine;
            cells.clear();
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            cells.append(buffer, offset, offset + length);
            if (dropEmpty) {
                cells.dropEmptyEnd();
            }
        }

        @Override
        protected Cells buildRecord() {
            cells.dropEmptyEnd();
            return cells;
        }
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
