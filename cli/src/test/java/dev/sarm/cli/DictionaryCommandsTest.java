package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.DataFiles;
import dev.sarm.io.Picture;
import dev.sarm.io.SparseNpz;
import dev.sarm.io.array.Safetensors;
import dev.sarm.learn.support.Sampling;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chain of learn, encode, reconstruct and show. */
class DictionaryCommandsTest {
    @TempDir
    Path folder;

    private Map<String, Object> sarm(String line) {
        return Run.in(folder, line + " --json").json();
    }

    private static double number(Map<String, Object> facts, String key) {
        return ((Number) Objects.requireNonNull(facts.get(key))).doubleValue();
    }

    @Test
    void threeCommandsRebuildAPicture() throws IOException {
        Tensor pixels = Tensor.table(
                        30, 99, (y, x) -> Math.rint(128 + 90 * Math.sin(y * 0.4 + Math.floorDiv(x, 3) * 0.7 + x % 3)))
                .reshape(30, 33, 3);
        new Picture(pixels, Optional.empty(), 8).write(folder.resolve("in.png"));
        sarm("learn in.png --patch 4 --atoms 12 --sparsity 2 --rounds 4 -o dict.safetensors");
        sarm("encode dict.safetensors in.png --patch 4 --stride 3 --method ormp --sparsity 2 -o codes.npz");
        Map<String, Object> facts =
                sarm("reconstruct dict.safetensors codes.npz in.png --patch 4 --stride 3 -o out.png");

        double[] wanted = pixels.toDoubleArray();
        double[] found = Picture.read(folder.resolve("out.png")).pixels().toDoubleArray();
        double squared = IntStream.range(0, wanted.length)
                .mapToDouble(i -> Math.pow(wanted[i] - found[i], 2))
                .average()
                .orElseThrow();
        assertThat(number(facts, "psnr"))
                .isGreaterThan(25)
                .isCloseTo(10 * Math.log10(255 * 255 / squared), within(1e-9));
        assertThat(Run.in(folder, "reconstruct dict.safetensors codes.npz in.png --patch 4")
                        .err())
                .contains("110 codes but 810 samples");
        assertThat(Run.in(folder, "reconstruct dict.safetensors codes.npz -o out.png")
                        .err())
                .contains("for a picture, give the DATA");
    }

    /** The signals lie along five directions from a far point, so only centring lets one atom each explain them. */
    @Test
    void manyFilesAreCentredLearnedCodedAndRebuilt() throws IOException {
        Random random = new Random(1);
        Tensor signals = Tensor.table(2000, 6, (row, at) -> 100 + (at == row % 5 ? 3 * random.nextGaussian() : 0))
                .as(DType.FLOAT32);
        DataFiles.writeNpy(signals.rows(0, 700), folder.resolve("a.npy"));
        Safetensors.write(folder.resolve("b.safetensors"), Map.of("acts", signals.rows(700, 1300)), Map.of());
        String learn =
                "learn a.npy b.safetensors --method minibatch --atoms 10 --sparsity 1 --center --seconds 100 -o ";
        assertThat(Run.in(folder, learn + "dict.npy").err()).contains(".safetensors");
        Map<String, Object> learned = sarm(learn + "dict.safetensors");
        assertThat(learned).containsEntry("held_out", 100);
        assertThat(number(learned, "unexplained")).isLessThan(0.01);

        sarm("encode dict.safetensors a.npy b.safetensors --method shortlist --sparsity 1 -o codes.npz");
        sarm("reconstruct dict.safetensors codes.npz a.npy b.safetensors --errors errors.npy -o back.npy");
        Tensor back = DataFiles.readTensor(folder.resolve("back.npy"));
        double[] errors = IntStream.range(0, 2000)
                .mapToDouble(row -> IntStream.range(0, 6)
                        .mapToDouble(at -> back.get(row, at) - signals.get(row, at))
                        .reduce(0, Math::hypot))
                .toArray();
        assertThat(Arrays.stream(errors)).allMatch(error -> error < 0.5);
        assertThat(DataFiles.readTensor(folder.resolve("errors.npy")).toDoubleArray())
                .containsExactly(errors, within(1e-6));
    }

    @Test
    void unusedAtomsAreCounted() throws IOException {
        DataFiles.writeNpy(Tensor.table(3, 3, (atom, at) -> atom == at ? 1 : 0), folder.resolve("start.npy"));
        DataFiles.writeNpy(Tensor.table(8, 3, (row, at) -> at == row % 2 ? 1 + row : 0), folder.resolve("x.npy"));
        assertThat(sarm("learn x.npy --start start.npy --rounds 0 -o dict.npy"))
                .containsEntry("unused", 1)
                .containsEntry("held_out", 0);
    }

    /** A checkpoint of a fit on all samples, as earlier releases made, goes on with all of them. */
    @Test
    void aCheckpointKeepsItsMethodAndSamples() throws IOException {
        DataFiles.writeNpy(Sampling.directions(2000, 4, new Random(1)), folder.resolve("x.npy"));
        String learn =
                "learn x.npy --atoms 5 --sparsity 2 --checkpoint fit.state --checkpoint-seconds 0 -o dict.npy --rounds ";
        sarm(learn + "2 --holdout 0 --method minibatch");
        assertThat(sarm(learn + "3"))
                .containsEntry("resumed_after", 2)
                .containsEntry("method", "minibatch")
                .containsEntry("held_out", 0);
    }

    @Test
    void showListsEachAtomsStrongestUsers() throws IOException {
        SparseNpz.write(
                SparseMatrix.of(Tensor.of(new float[][] {{1, 0, 0}, {-3, 0, 2}, {2, 0, 0}})),
                folder.resolve("codes.npz"));
        assertThat(Run.in(folder, "show codes.npz --top 2 -o top.csv").status()).isZero();
        assertThat(Files.readAllLines(folder.resolve("top.csv")))
                .containsExactly("atom,sample,coefficient", "0,1,-3.000000", "0,2,2.000000", "2,1,2.000000");
    }
}
