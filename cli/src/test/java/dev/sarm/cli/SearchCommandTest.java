package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchCommandTest {
    /** The first penalty leaves only the bias, which picks the commoner class. */
    private static final String SEARCH = "search rows.csv --recipe linear --set head.penalty=1e6,0.01 ";

    @TempDir
    static Path folder;

    @BeforeAll
    static void writeTable() throws IOException {
        Files.writeString(
                folder.resolve("rows.csv"), "width,height,kind\n" + "1.5,2,a\n2.5,1,b\n1.25,3.5,a\n".repeat(12));
    }

    @Test
    void everyTrialIsPrintedAndTheWinnerTrains() throws IOException {
        assertThat(Run.in(folder, SEARCH + "--holdout 0.5 -o best.json").out())
                .containsPattern("trial 1 +66.67%\\* balanced +50.00% .* head.penalty=1000000.0")
                .containsPattern("trial 2 +100.00%\\* .* head.penalty=0.01")
                .contains("18 of 18");
        assertThat(Files.readString(folder.resolve("best.json"))).contains("\"penalty\": 0.01");
        assertThat(Run.in(folder, "train rows.csv --recipe best.json --holdout 0.5 --json")
                        .json())
                .containsEntry("accuracy", 1.0)
                .doesNotContainKey("chosen");
    }

    @Test
    void jsonIsOneObjectWithTheTrials() {
        Map<String, Object> result =
                Run.in(folder, SEARCH + "--folds 2 --samples 32 --json").json();
        assertThat(result).containsEntry("chosen", Map.of("head.penalty", "0.01"));
        assertThat(result.get("trials")).asInstanceOf(LIST).hasSize(2);
        assertThat(result).containsEntry("balanced_accuracy", 1.0);
    }

    @ParameterizedTest
    @CsvSource({
        "--folds 2 --holdout 0.5, does not go with",
        "--folds 1, from 2 to 100",
        "--holdout 2, from 0.001 to 0.999",
        "-o rows.csv, also an input",
        "--set head.penalty=1, nothing to choose"
    })
    void badInputIsNamed(String options, String cause) {
        Run run = Run.in(folder, SEARCH + options);
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(cause);
    }
}
