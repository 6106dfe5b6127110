package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.io.DataFiles;
import dev.sarm.io.Picture;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command on pictures and spreadsheets. */
class UserFilesTest {
    @TempDir
    Path folder;

    private Run sarm(String line) {
        return Run.in(folder, line);
    }

    @Test
    void aFolderOfPhotographsTrainsWithAReportAndPredictsByFile() throws IOException {
        UserFiles.writePhotos(folder.resolve("set.d"), 120);
        Files.move(folder.resolve("set.d/6"), folder.resolve("set.d/<b>"));
        Files.move(folder.resolve("set.d/9/0.png"), folder.resolve("set.d/9/=1+1.png"));
        assertThat((Double) sarm("train set.d --size 20x20 --holdout 0.3 --report page.html -o model.sarm --json")
                        .json()
                        .get("accuracy"))
                .isGreaterThan(0.5);
        assertThat(Files.readString(folder.resolve("page.html")))
                .contains(
                        "<th>&lt;b&gt;</th>",
                        "taken for",
                        "layer3/filters",
                        "data:image/png",
                        "layer 2 dictionary",
                        "squared-hinge")
                .doesNotContain("<th><b></th>", "http:", "https:", "<script");
        Files.move(folder.resolve("set.d/9"), folder.resolve("boots.d"));
        assertThat(sarm("predict model.sarm boots.d").out())
                .startsWith("sample,label,file\n")
                .endsWith(",9,'=1+1.png\n");
        assertThat(sarm("predict model.sarm set.d -o set.d/2/1.png").err()).contains("one of the pictures");
    }

    @Test
    void aSpreadsheetFromAnotherCountryGivesTheSameModelFile() throws IOException {
        String clean = "width,height,kind\n"
                + IntStream.range(0, 30)
                        .mapToObj(i -> i + ".5," + i % 7 + "," + (i < 15 ? "=1+1" : "été") + "\n")
                        .collect(Collectors.joining());
        Files.writeString(folder.resolve("clean.csv"), clean);
        Files.writeString(
                folder.resolve("other.csv"),
                "\uFEFFSurvey;;\r\n;;\r\n"
                        + clean.replace(',', ';').replace('.', ',').replace("\n", "\r\n\r\n"));
        sarm("train clean.csv -o clean.sarm --json").json();
        sarm("train other.csv -o other.sarm --json").json();
        assertThat(folder.resolve("other.sarm")).hasSameBinaryContentAs(folder.resolve("clean.sarm"));
        assertThat(sarm("predict clean.sarm other.csv").out())
                .startsWith("sample,label\n0,'=1+1\n")
                .endsWith("29,été\n");
    }

    @Test
    void restoredPicturesKeepTheirDepth() throws IOException {
        Random random = new Random(1);
        Tensor noisy = Tensor.table(40, 150, (y, at) -> 30_000 + 1000 * random.nextGaussian())
                .reshape(40, 50, 3);
        new Picture(noisy, Optional.empty(), 16).write(folder.resolve("noisy.png"));
        new Picture(Tensor.table(40, 50, (y, x) -> x == 7 ? 255 : 0).reshape(40, 50, 1), Optional.empty(), 8)
                .write(folder.resolve("mask.png"));
        assertThat((Double) sarm("denoise noisy.png -o clean.tif --json").json().get("sigma"))
                .isCloseTo(1000, withinPercentage(5));
        assertThat(sarm("inpaint clean.tif --mask mask.png -o whole.png --json").json())
                .containsEntry("missing", 40);
        assertThat(Picture.read(folder.resolve("whole.png")).pixels().get(20, 7, 1))
                .isCloseTo(30_000, within(400.0));
        assertThat(sarm("denoise noisy.png -o clean.jpg").err()).contains("would lose the picture's 16 bits");
    }

    @Test
    void anArrayOfAnArchiveServesWhereverAnArrayDoes() throws IOException {
        Path atoms = folder.resolve("atoms.npy");
        DataFiles.writeNpy(Tensor.table(4, 4, (row, column) -> row == column ? 1 : 0), atoms);
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(folder.resolve("all.npz")))) {
            for (String name : List.of("D.npy", "E.npy")) {
                zip.putNextEntry(new ZipEntry(name));
                Files.copy(atoms, zip);
            }
        }
        sarm("encode all.npz:D all.npz:E --method omp --sparsity 1 -o z.npy --json")
                .json();
        assertThat(DataFiles.readTensor(folder.resolve("z.npy")).toDoubleArray())
                .containsExactly(DataFiles.readTensor(atoms).toDoubleArray());
        assertThat(sarm("show all.npz#D -o atoms.png").status()).isZero();
        assertThat(sarm("encode all.npz:D atoms.npy --method omp --sparsity 1 -o all.npz")
                        .err())
                .contains("also an input");
    }

    @Test
    void everyCommandHasAnExampleAndIsCompleted() {
        String script = sarm("completion").out();
        assertThat(script).contains("--holdout", "sdsn-relu");
        for (String command :
                "demo backends recipes train evaluate predict features learn encode denoise inpaint show completion"
                        .split(" ", -1)) {
            assertThat(sarm(command + " --help").out()).containsPattern("Examples?:\\s+.*sarm " + command);
            assertThat(script).contains("_picocli_sarm_" + command);
        }
    }
}
