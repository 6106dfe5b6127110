package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Samples;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds samples by what a file of labels calls them: a picture's path, name or name without its ending, or a row's identifier. */
final class SampleNames {
    /** Stands for a name that several samples have. */
    private static final int SEVERAL = -2;

    private static final Pattern ENDING = Pattern.compile("\\.[^./]*$");
    private static final Pattern PICTURE = Pattern.compile("(?i).*\\.(png|jpe?g|p[bgpn]m|bmp|gif|tiff?|webp)");

    private final Map<String, Integer> positions = new HashMap<>();
    private final int count;

    /** A column that names samples. */
    record Key(SampleNames names, int column) {
        /** Its position, or -1. */
        int sampleOf(TableRow row) {
            int found = names.find(row.cell(column));
            require(
                    found != SEVERAL,
                    "line %s: several samples are called '%s'; give each its folder too",
                    row.line(),
                    row.cell(column));
            return found;
        }
    }

    private SampleNames(int count) {
        this.count = count;
    }

    static SampleNames of(Contents contents) {
        Samples samples = contents.samples();
        SampleNames names = new SampleNames(samples.count());
        for (int sample = 0; sample < samples.count(); sample++) {
            if (!contents.identifiers().isEmpty()) {
                names.add(key(contents.identifiers().get(sample)), sample);
            } else if (samples.name(sample).isPresent()) {
                for (String path : tails(samples.name(sample).get())) {
                    names.add(path, sample);
                    names.add(ENDING.matcher(path).replaceFirst(""), sample);
                }
            }
        }
        return names;
    }

    private void add(String name, int sample) {
        positions.merge(name, sample, (one, other) -> one.equals(other) ? one : SEVERAL);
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

    private int find(String name) {
        return positions.isEmpty()
                ? -1
                : tails(name).stream()
                        .map(positions::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(-1);
    }

    /** The words at the start of a line that name a sample, or else its first word. */
    String firstName(String line) {
        int first = line.indexOf(' ');
        for (int end = first; end >= 0; end = line.indexOf(' ', end + 1)) {
            if (find(line.substring(0, end)) != -1) {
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
            List<String> found = cells.stream().filter(cell -> find(cell) != -1).toList();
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
                            || !PICTURE.matcher(cells.get(cells.size() - 1)).matches()
                            || best.isPresent(),
                    "it names pictures such as '%s', but none of them is among the samples",
                    Reading.excerpt(cells.get(cells.size() - 1)));
        }
        return best;
    }
}
