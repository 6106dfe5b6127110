package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the {@code ./sarm} commands of each page of the manual in their order, on small files with the names that they use. */
class ManualCommandsTest {
    private static final Pattern COMMAND = Pattern.compile("(?m)^(?:\\w+=\\S+ )?\\./sarm (.*?) *(?:#.*)?$");

    /** Placeholders get values, and sizes that would take minutes are cut. The build's machine may have no GPU. */
    private static final Map<String, String> REPLACEMENTS = Map.of(
            "\\bTRAIN\\b", "small/",
            "\\bTEST\\b", "small-test/",
            "\\b[NK]\\b", "1",
            "\\bNAME\\b", "linear",
            "\\bATOMS\\b|(?<=--atoms )\\d{4,}", "64",
            " \\[OPTIONS]", "",
            "--backend cuda", "--backend java");

    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
            List<Path> pages = docs.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
            return Stream.concat(Stream.of(Path.of("../README.md")), pages.stream());
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    void everyCommandSucceeds(Path page, @TempDir Path folder) throws IOException {
        for (String command : COMMAND.matcher(Files.readString(page))
                .results()
                .map(match -> match.group(1))
                .toList()) {
            String line = command;
            for (Map.Entry<String, String> replacement : REPLACEMENTS.entrySet()) {
                line = line.replaceAll(replacement.getKey(), replacement.getValue());
            }
            List<String> words = new ArrayList<>();
            for (String word : line.split(" +", -1)) {
                if (words.isEmpty() || !words.getLast().equals("-o")) {
                    ManualFiles.provide(folder, word);
                }
                words.add(
                        word.contains("/")
                                ? folder.resolve(word.replace('*', '0')).toString()
                                : word);
            }
            Run run = Run.in(folder, String.join(" ", words));
            assertThat(run.status()).as("sarm %s%n%s", command, run.err()).isZero();
        }
    }
}
