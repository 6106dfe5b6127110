package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.io.array.Archive;
import dev.sarm.io.report.PredictionColumns;
import dev.sarm.io.report.PredictionCsv;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputFilesTest {
    private static final Dataset DATA =
            Dataset.of(Tensor.of(new float[] {0, 1, 2, 1, 5, 5}, 3, 2), Labels.of(List.of("=1+1", "a,\"é\"", "-4")));
    private static final Classifier MODEL =
            Recipe.named("linear").fit(DATA, Options.defaults().withSeed(Long.MIN_VALUE));

    @TempDir
    Path folder;

    private Path saved() throws IOException {
        Path file = folder.resolve("model.sarm");
        ModelFile.save(MODEL, file);
        return file;
    }

    @Test
    void aModelComesBackWhole() throws IOException {
        Classifier loaded = ModelFile.load(saved());
        assertThat(loaded.manifest()).isEqualTo(MODEL.manifest());
        assertThat(loaded.arrays()).isEqualTo(MODEL.arrays());
        assertThat(loaded.predict(DATA.samples())).containsExactly("=1+1", "a,\"é\"", "-4");
    }

    @Test
    void aDamagedModelIsRefusedOrLoadedRight() throws IOException {
        Path file = saved();
        for (byte[] damaged : TestFiles.damaged(Files.readAllBytes(file), 1500)) {
            Files.write(file, damaged);
            try {
                Classifier loaded = ModelFile.load(file);
                assertThat(loaded.arrays()).isEqualTo(MODEL.arrays());
                assertThat(loaded.manifest()).isEqualTo(MODEL.manifest());
            } catch (InvalidInputException refused) {
                assertThat(refused).hasMessageStartingWith(file.toString());
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "version": 3 | "version": 4     | format version is 4
            "-4",        | "-4", "another", | head/weights is (3, 2), but the recipe needs (4, 2)
            "seed"       | "sead"           | is missing
            """)
    void anEditedManifestIsChecked(String from, String to, String message) throws IOException {
        Path file = saved();
        Map<String, byte[]> entries = new HashMap<>();
        try (Archive archive = new Archive(file)) {
            for (String name : archive.names()) {
                entries.put(name, archive.bytes(name, 1 << 20));
            }
        }
        entries.compute(
                "manifest.json",
                (name, text) -> new String(text, StandardCharsets.UTF_8)
                        .replace(from, to)
                        .getBytes(StandardCharsets.UTF_8));
        Files.write(file, TestFiles.zip(entries));
        assertThatThrownBy(() -> ModelFile.load(file))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFailedWriteLeavesTheEarlierFileAndNoDraft() throws IOException {
        Path file = Files.writeString(folder.resolve("kept"), "earlier");
        assertThatThrownBy(() -> AtomicFile.write(file, out -> {
                    out.write(new byte[200_000]);
                    throw new IOException("No space left on device");
                }))
                .hasMessageContainingAll("kept", "No space");
        assertThat(file).hasContent("earlier");
        assertThat(folder.toFile().list()).containsExactly("kept");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aWriteKeepsLinksAndPermissions() throws IOException {
        Path file = Files.writeString(folder.resolve("private"), "earlier");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        AtomicFile.write(link, out -> out.write('x'));
        assertThat(link).isSymbolicLink();
        assertThat(file).hasContent("x");
        assertThat(Files.getPosixFilePermissions(file)).hasSize(2);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkToANewFileStaysALinkAndALoopIsRefused() throws IOException {
        Files.createSymbolicLink(Files.createDirectory(folder.resolve("far")).resolve("next"), Path.of("../target"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("far/next"));
        AtomicFile.writeText(link, "x");
        assertThat(link).isSymbolicLink();
        assertThat(folder.resolve("target")).hasContent("x");
        Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
        assertThatThrownBy(() -> AtomicFile.writeText(loop, "x")).hasMessageContaining("form a loop");
    }

    @Test
    void labelsStayTextInASpreadsheet() throws IOException {
        StringWriter csv = new StringWriter();
        try (Predictor predictor = MODEL.prepare()) {
            new PredictionCsv(DATA.samples(), PredictionColumns.NONE, Optional.empty())
                    .write(csv, rows -> predictor.forEachBatch(DATA.samples(), rows));
        }
        assertThat(csv).hasToString("sample,label\n0,'=1+1\n1,\"a,\"\"é\"\"\"\n2,-4\n");
    }
}
