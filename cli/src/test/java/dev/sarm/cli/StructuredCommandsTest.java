package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.io.DataFiles;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups, weights, masks, bounds and non-negative atoms on the command line. */
class StructuredCommandsTest {
    private final Random random = new Random(0);
    private final Tensor atoms = Tensor.table(4, 12, (atom, j) -> j / 3 == atom ? 1 + j % 3 : 0);
    private final Tensor codes = Tensor.table(200, 4, (i, atom) -> (i + atom) % 4 < 2 ? random.nextDouble() : 0);
    private final Tensor signals = Tensor.table(200, 12, (i, j) -> codes.get(i, j / 3) * atoms.get(j / 3, j));
    private final Tensor missing = Tensor.table(200, 12, (i, j) -> (i + j) % 7 == 0 ? 1 : 0);

    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        DataFiles.writeNpy(atoms, folder.resolve("dict.npy"));
        DataFiles.writeNpy(signals, folder.resolve("x.npy"));
        DataFiles.writeNpy(missing, folder.resolve("mask.npy"));
        DataFiles.writeNpy(
                Tensor.table(200, 12, (i, j) -> missing.get(i, j) == 0 ? signals.get(i, j) : Double.NaN),
                folder.resolve("gaps.npy"));
        DataFiles.writeNpy(Tensor.of(new double[] {2, 1, 2, 3}, 4), folder.resolve("four.npy"));
        DataFiles.writeNpy(Tensor.of(new double[] {2, 1, 0.5}, 3), folder.resolve("three.npy"));
    }

    private double[] read(String file) throws IOException {
        return DataFiles.readTensor(folder.resolve(file)).toDoubleArray();
    }

    private void assertCodes(String arguments, Coder coder, Samples given) throws IOException {
        Run.in(folder, "encode dict.npy " + arguments + " -o codes.npy --json").json();
        assertThat(read("codes.npy"))
                .as(arguments)
                .containsExactly(
                        coder.encode(Dictionary.of(atoms), given, Options.defaults())
                                .toDense()
                                .toDoubleArray(),
                        within(1e-5));
    }

    @Test
    void eachOptionReachesItsCoder() throws IOException {
        Samples whole = Samples.of(signals);
        Lasso lasso = Lasso.withLambda(2);
        assertCodes(
                "x.npy --method omp --sparsity 2 --joint 3", Omp.withSparsity(2).joint(3), whole);
        assertCodes("x.npy --method lasso --residual 0.5", Lasso.withResidual(0.5), whole);
        assertCodes("x.npy --method lasso --lambda 2 --weights four.npy", lasso.weights(2, 1, 2, 3), whole);
        assertCodes("x.npy --method lasso --lambda 2 --groups 2", lasso.groupsOf(2), whole);
        assertCodes("x.npy --method lasso --lambda 2 --groups four.npy", lasso.groups(0, 1, 0, 2), whole);
        assertCodes(
                "x.npy --method lasso --lambda 2 --joint 3 --tolerance 1e-4",
                lasso.joint(3).tolerance(1e-4),
                whole);
        assertCodes("gaps.npy --method lasso --lambda 2 --mask mask.npy", lasso, MaskedSamples.of(signals, missing));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x.npy --method nmf",
                "x.npy --method nmf --sparsity 2",
                "x.npy --method nmf --lambda 0.01",
                "gaps.npy --mask mask.npy --method nmf",
                "gaps.npy --mask mask.npy --sparsity 2 --non-negative-atoms",
                "gaps.npy --mask mask.npy --lambda 0.01 --non-negative --non-negative-atoms"
            })
    void nonNegativeAtomsExplainTheirMixtures(String arguments) throws IOException {
        Map<String, Object> facts = Run.in(folder, "learn " + arguments + " --atoms 4 -o learned.npy --json")
                .json();
        assertThat(((Number) Objects.requireNonNull(facts.get("unexplained"))).doubleValue())
                .isLessThan(1e-3);
        assertThat(Arrays.stream(read("learned.npy"))).hasSize(48).allMatch(value -> value >= 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            encode dict.npy x.npy --method lasso --lambda 1 --residual 1            | but not both
            encode dict.npy x.npy --method lasso --residual 1 --groups 2            | groups need a lambda
            encode dict.npy x.npy --method lasso --residual 1 --ridge 1             | ridge
            encode dict.npy x.npy --method lasso --lambda 0 --joint 2               | lambda above 0
            encode dict.npy x.npy --method lasso --lambda 1 --weights three.npy     | 3 weights for 4 atoms
            encode dict.npy x.npy --method lasso --lambda 1 --groups three.npy      | whole numbers
            encode dict.npy x.npy --method lasso --lambda 1 --groups 0              | at least one atom
            encode dict.npy x.npy --method omp --sparsity 1 --joint 0               | from 1 to
            encode dict.npy x.npy --method omp --sparsity 1 --joint 2 --mask mask.npy | missing values
            learn x.npy --atoms 4 --method nmf --sparsity 2 --mask mask.npy         | missing values
            learn x.npy --atoms 4 --mask dict.npy                                   | the mask is
            learn gaps.npy --atoms 4 --method nmf                                   | NaN
            """)
    void whatCannotBeDoneIsNamed(String line, String cause) {
        Run run = Run.in(folder, line + " -o out.npy");
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(cause);
    }
}
