package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.io.DataFiles;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Classifying time series from tables and arrays. */
class SeriesCommandsTest {
    private static final String SMALL = " --set patch-arm.atoms=8 --set patch-arm.scales=2 -o model.sarm";

    @TempDir
    Path folder;

    /** One period for the even series, and four for the odd ones. */
    private static double wave(int series, int step, int length) {
        return Math.sin(series + 2 * Math.PI * (1 + 3 * (series % 2)) * step / length);
    }

    private static String steps(int series, int length, String separator) {
        return IntStream.range(0, length)
                .mapToObj(step -> (series == 2 && step == 5) ? "NaN" : Double.toString(wave(series, step, length)))
                .collect(Collectors.joining(separator));
    }

    private void write(String file, String header, IntFunction<String> row) throws IOException {
        Files.writeString(
                folder.resolve(file),
                IntStream.range(0, 12).mapToObj(row).collect(Collectors.joining("\n", header, "\n")));
    }

    private Map<String, Object> sarm(String line) {
        return Run.in(folder, line + " --json").json();
    }

    private List<String> predict(String file) throws IOException {
        sarm("predict model.sarm " + file + " --probabilities -o labels.csv");
        return Files.readAllLines(folder.resolve("labels.csv")).stream()
                .skip(1)
                .map(line -> line.split(",", -1)[1])
                .toList();
    }

    private static List<String> alternating(String even, String odd) {
        return IntStream.range(0, 12).mapToObj(row -> row % 2 == 0 ? even : odd).toList();
    }

    @Test
    void aTableOfOneLengthHasItsLabelsFirst() throws IOException {
        write("train.tsv", "", row -> row % 2 + "\t" + steps(row, 40, "\t"));
        write("bare.tsv", "", row -> steps(row + 12, 40, "\t"));
        write("short.tsv", "", row -> steps(row, 30, "\t"));
        Map<String, Object> trained = sarm("train train.tsv --axes 1 --test train.tsv --report page.html" + SMALL);
        assertThat(trained).containsEntry("recipe", "sarm-signal").containsEntry("input", List.of(40));
        assertThat(trained.get("notes")).asString().contains("1 missing values");
        assertThat(predict("bare.tsv")).isEqualTo(alternating("0", "1"));
        assertThat(predict("train.tsv")).isEqualTo(alternating("0", "1"));
        assertThat(Run.in(folder, "predict model.sarm short.tsv").err()).contains("30 columns", "40");
    }

    @Test
    void rowsMayEndEarlyOrBePadded() throws IOException {
        write("train.tsv", "", row -> row % 2 + "\t" + steps(row, 30 + row, "\t") + "\tNaN".repeat(15 - row));
        write("ragged.csv", "", row -> row % 2 + "," + steps(row, 60 - 3 * row, ","));
        write("bare.csv", "", row -> steps(row, 42 - row, ","));
        assertThat(sarm("train train.tsv --recipe sarm-signal" + SMALL).get("notes"))
                .asString()
                .contains("series of 30 to 41 steps to 41");
        assertThat(sarm("evaluate model.sarm ragged.csv")).containsEntry("accuracy", 1.0);
        assertThat(predict("ragged.csv")).isEqualTo(alternating("0", "1"));
        assertThat(predict("bare.csv")).isEqualTo(alternating("0", "1"));
    }

    @Test
    void aHeaderNamesTheLabelsAndTheIdentifiers() throws IOException {
        String times = IntStream.range(0, 41).mapToObj(step -> "t" + step).collect(Collectors.joining(","));
        write(
                "train.csv",
                "id," + times + ",label\n",
                row -> row + "," + steps(row, 30 + row, ",") + ",".repeat(12 - row) + (row % 2 == 0 ? "slow" : "fast"));
        assertThat(sarm("train train.csv --axes 1" + SMALL)).containsEntry("input", List.of(41));
        assertThat(predict("train.csv")).isEqualTo(alternating("slow", "fast"));
    }

    @Test
    void anArrayMayHaveChannelsOrBeOneSeries() throws IOException {
        Tensor series = Tensor.table(12, 80, (row, at) -> at % 2 == 0 ? 5 : wave(row, at / 2, 40))
                .reshape(12, 40, 2);
        DataFiles.writeNpy(series, folder.resolve("x.npy"));
        DataFiles.writeNpy(series.rows(3, 1).reshape(40, 2), folder.resolve("one.npy"));
        write("y.txt", "", row -> Integer.toString(row % 2));
        assertThat(sarm("train x.npy --labels y.txt --axes 1" + SMALL)).containsEntry("recipe", "sarm-signal");
        assertThat(predict("x.npy")).isEqualTo(alternating("0", "1"));
        assertThat(predict("one.npy")).containsExactly("1");
    }
}
