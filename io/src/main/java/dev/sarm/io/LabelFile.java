package dev.sarm.io;

import dev.sarm.io.array.ArrayFile;
import dev.sarm.io.array.MatlabFile;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Notes;
import dev.sarm.io.support.Source;
import dev.sarm.io.table.LabelTable;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.nio.file.Path;

/** Labels in a file of their own: an array, or text. */
final class LabelFile {
    private LabelFile() {}

    /** The samples that have labels there, with them. */
    static Dataset read(Path path, Contents contents, DataReader reader) throws IOException {
        Source source = Source.of(path);
        Format format = Format.of(source.file());
        if (format == Format.TABLE) {
            return LabelTable.read(source, contents, reader);
        }
        Contents.Found found = format == Format.MATLAB
                ? MatlabFile.labels(source, contents.samples().count())
                : ArrayFile.labels(source);
        Notes.tell(reader, "labels", found.place());
        return new Dataset(contents.samples(), found.labels());
    }
}
