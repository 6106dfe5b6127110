package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.DataFiles;
import dev.sarm.io.ModelFile;
import dev.sarm.learn.Classifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PredictionsCommandTest {
    @TempDir
    static Path folder;

    /** One row in twelve is of the class 'unknown', and lies higher in x. */
    @BeforeAll
    static void train() throws IOException {
        Random random = new Random(1);
        Files.write(
                folder.resolve("rows.csv"),
                Stream.concat(
                                Stream.of("x,y,trust,kind"),
                                IntStream.range(0, 240)
                                        .mapToObj(row -> (random.nextGaussian() + (row % 12 == 0 ? 3 : 0)) + ","
                                                + random.nextGaussian() + "," + (row % 12 == 0 ? 50 : 1) + ","
                                                + (row % 12 == 0 ? "unknown" : "usual")))
                        .toList());
        Files.writeString(folder.resolve("new.csv"), "x,y\n-0.2,0.1\n3.5,0\n0,40\n1.2,0\n");
        Files.write(
                folder.resolve("trust.txt"),
                IntStream.range(0, 240)
                        .mapToObj(row -> row % 12 == 0 ? "50" : "1")
                        .toList());
        Files.writeString(folder.resolve("short.txt"), "1\n2\n");
        assertThat(Run.in(folder, "train rows.csv --labels kind --ignore trust -o model.sarm")
                        .out())
                .contains("classes count equally, since 'usual' has 220 samples and 'unknown' has 20");
    }

    private static List<List<String>> predict(String line) {
        Run run = Run.in(folder, "predict " + line);
        assertThat(run.status()).as(run.err()).isZero();
        return run.out().lines().map(row -> List.of(row.split(","))).toList();
    }

    @Test
    void theColumnsHoldWhatTheLibraryGives() throws IOException {
        List<List<String>> rows = predict("model.sarm new.csv --probabilities --unknown");
        assertThat(rows.get(0))
                .containsExactly("sample", "label", "familiarity", "probability_unknown", "probability_usual");
        assertThat(rows.subList(1, 4)).extracting(row -> row.get(1)).containsExactly("usual", "unknown", "(unknown)");
        Classifier model = ModelFile.load(folder.resolve("model.sarm"));
        assertThat(Double.parseDouble(rows.get(2).get(3)))
                .isCloseTo(
                        model.probabilities(DataFiles.readSamples(folder.resolve("new.csv"), model))
                                .get(1, 0),
                        within(1e-6));
        assertThat(Run.in(folder, "evaluate model.sarm rows.csv --json").json()).containsKey("calibration_error");
    }

    @Test
    void weightsFromAColumnAFileOrTheClassesGiveOneModel() {
        List<Double> probabilities = Stream.of(
                        "--weights trust",
                        "--ignore trust --weights trust.txt",
                        "--ignore trust --class-weights unknown=100,usual=2",
                        "--ignore trust --class-weights none")
                .map(options -> {
                    assertThat(Run.in(
                                            folder,
                                            "train rows.csv --labels kind --recipe linear -o weighted.sarm --json "
                                                    + options)
                                    .json())
                            .doesNotContainKey("class_weights")
                            .containsEntry("input", List.of(2));
                    return Double.valueOf(predict("weighted.sarm new.csv --probabilities")
                            .get(4)
                            .get(2));
                })
                .toList();
        assertThat(probabilities.subList(1, 3)).containsOnly(probabilities.get(0));
        assertThat(probabilities.get(3)).isLessThan(probabilities.get(0) - 0.2);
    }

    @ParameterizedTest
    @CsvSource({
        "train rows.csv --labels kind --holdout 0.5 --weights short.txt, 240 samples but 2 weights",
        "train rows.csv --labels kind --holdout 0.5 --weights absent, is no file",
        "train rows.csv --labels kind --holdout 0.5 --weights y, not negative",
        "train rows.csv --weights trust.txt -o trust.txt, also an input",
        "train rows.csv --labels kind --holdout 0.5 --class-weights usual, CLASS=WEIGHT",
        "train rows.csv --labels kind --holdout 0.5 --class-weights usual=much, not a number",
        "train rows.csv --labels kind --holdout 0.5 --class-weights rare=2, 'rare'' is not one'",
        "predict model.sarm new.csv --unknown-rate 1, below 1",
        "predict model.sarm new.csv --probabilities --json, needs -o"
    })
    void badInputIsNamed(String line, String cause) {
        Run run = Run.in(folder, line);
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(cause);
    }
}
