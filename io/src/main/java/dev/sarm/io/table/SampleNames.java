package dev.sarm.io.table;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Samples;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** Finds samples by what a file of labels calls them: a picture's path, name or name without its ending, or a row's identifier. */
final class SampleNames {
    /** Samples that follow each other, such as the pages of one file. */
    record Run(int first, int count) {}

    private static final Run NONE = new Run(0, 0);

    /** Stands for a name that several files or rows have. */
    private static final Run SEVERAL = new Run(-1, 0);

    private static final Pattern PAGE = Pattern.compile("#\\d+$");
    private static final Pattern ENDING = Pattern.compile("\\.[^./]*$");
    private static final Pattern PICTURE = Pattern.compile("(?i).*\\.(png|jpe?g|p[bgpn]m|bmp|gif|tiff?|webp)");

    private final Map<String, Run> positions = new HashMap<>();
    private int count;

    /** A column that names samples. */
    record Key(SampleNames names, int column) {
        Run samplesOf(TableRow row) {
            Run found = names.find(row.cell(column));
            require(
                    !found.equals(SEVERAL),
                    "line %s: several samples are called '%s'; give each its folder too",
                    row.line(),
                    row.cell(column));
            return found;
        }
    }

    private SampleNames() {}

    static SampleNames of(Contents contents) {
        Samples samples = contents.samples();
        SampleNames names = new SampleNames();
        IntFunction<Optional<String>> fileOf =
                sample -> samples.name(sample).map(name -> PAGE.matcher(name).replaceFirst(""));
        for (int first = 0, end = 1; first < samples.count(); first = end++, names.count++) {
            Optional<String> file = fileOf.apply(first);
            while (file.isPresent() && end < samples.count() && file.equals(fileOf.apply(end))) {
                end++;
            }
            if (!contents.identifiers().isEmpty()) {
                names.add(key(contents.identifiers().get(first)), new Run(first, 1));
            } else if (file.isPresent()) {
                names.addFile(file.get(), new Run(first, end - first), samples);
            }
        }
        return names;
    }

    private void addFile(String file, Run pages, Samples samples) {
        for (String path : tails(file)) {
            add(path, pages);
            add(ENDING.matcher(path).replaceFirst(""), pages);
        }
        for (int page = pages.first; page < pages.first + pages.count; page++) {
            for (String path : tails(samples.name(page).orElseThrow())) {
                add(path, new Run(page, 1));
            }
        }
    }

    private void add(String name, Run run) {
        positions.merge(name, run, (one, other) -> one.equals(other) ? one : SEVERAL);
    }

    /** Spreadsheets drop the zeros before a number. */
    private static String key(String name) {
        return TableLayout.key(name).replace('\\', '/').replaceFirst("^0+(?=\\d+$)", "");
    }

    /** The path, and what is left of it as each folder at its start is taken away. */
    private static List<String> tails(String path) {
        List<String> tails = new ArrayList<>(List.of(key(path)));
        for (String rest = tails.get(0); rest.contains("/"); tails.add(rest)) {
            rest = rest.substring(rest.indexOf('/') + 1);
        }
        return tails;
    }

    private Run find(String name) {
        return positions.isEmpty()
                ? NONE
                : tails(name).stream()
                        .map(positions::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(NONE);
    }

    /** The words at the start of a line that name a sample, or else its first word. */
    String firstName(String line) {
        int first = line.indexOf(' ');
        for (int end = first; end >= 0; end = line.indexOf(' ', end + 1)) {
            if (!find(line.substring(0, end)).equals(NONE)) {
                return line.substring(0, end);
            }
        }
        return first < 0 ? line : line.substring(0, first);
    }

    /**
     * The column that names the most samples, if its values seldom repeat. Bare numbers must name every sample or fill
     * every row, since row numbers that count from 0 would otherwise match pictures that count from 1, one place off.
     */
    Optional<Key> keyIn(List<TableRow> rows, int width) {
        Optional<Key> best = Optional.empty();
        long most = 0;
        for (int column = 0; column < width && width > 1; column++) {
            Key key = new Key(this, column);
            List<String> cells = rows.stream().map(row -> row.cell(key.column)).toList();
            List<String> found =
                    cells.stream().filter(cell -> !find(cell).equals(NONE)).toList();
            long distinct = found.stream().distinct().count();
            boolean bare = found.stream().allMatch(Numeral::isNumber);
            long numbers = cells.stream().filter(Numeral::isNumber).count();
            // On a tie, names of files outrank numbers.
            long score = 2 * distinct + (bare ? 0 : 1);
            if (2 * distinct > found.size() && score > most && (!bare || distinct == count || distinct == numbers)) {
                best = Optional.of(key);
                most = score;
            }
            require(
                    distinct > 0
                            || positions.isEmpty()
                            || !PICTURE.matcher(cells.getLast()).matches()
                            || best.isPresent(),
                    "it names pictures such as '%s', but none of them is among the samples",
                    Reading.excerpt(cells.getLast()));
        }
        return best;
    }
}
