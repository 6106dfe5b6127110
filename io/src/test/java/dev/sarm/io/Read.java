package dev.sarm.io;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A data set as plain values, with what its reader noted. */
record Read(Dataset data, List<String> notes) {
    static Read of(DataReader reader, Path path) throws IOException {
        List<String> notes = new ArrayList<>();
        return new Read(
                reader.listener(note -> notes.add(note.topic() + ": " + note.text()))
                        .readDataset(path),
                notes);
    }

    /** Lines of text, from each line's number. */
    static String lines(int count, IntFunction<Object> line) {
        return IntStream.range(0, count).mapToObj(row -> line.apply(row) + "\n").collect(Collectors.joining());
    }

    static double[] values(Samples samples) {
        return samples.read(IntStream.range(0, samples.count()).toArray()).toDoubleArray();
    }

    double[] row(int position) {
        return data.samples().read(new int[] {position}).toDoubleArray();
    }

    List<String> labels() {
        return IntStream.range(0, data.labels().count())
                .mapToObj(sample -> data.labels().classes().get(data.labels().classOf(sample)))
                .toList();
    }
}
