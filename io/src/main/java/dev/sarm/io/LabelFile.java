package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Labels in a file of their own: an array, or text with one in each line. */
final class LabelFile {
    private LabelFile() {}

    /** @param samples how many there are to label; text with one line more begins with a header */
    static Labels read(Path path, int samples) throws IOException {
        return Reading.from(path.toString(), () -> {
            Source source = Source.of(path);
            if (Format.of(source.file()) != Format.TABLE) {
                return ArrayFile.array(source, "y").toLabels();
            }
            List<String> names = new ArrayList<>();
            TextRows.forEach(path, ',', (line, cells) -> {
                require(cells.size() == 1, "line %s has %s columns, but a file of labels has one", line, cells.size());
                names.add(cells.get(0));
                return true;
            });
            boolean header = names.size() - 1 == samples
                    && Collections.frequency(names, names.get(0)) == 1
                    && !Numeral.isNumber(names.get(0));
            return LabelNames.fromText(names.subList(header ? 1 : 0, names.size()));
        });
    }
}
