package dev.sarm.learn.head;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Product;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class KernelRidgeTest {
    private static final int COUNT = 13;

    @Parameter
    String backend;

    /** The linear kernel between some of the rows. */
    private static KernelRidge.Solution solve(
            Workspace workspace, Tensor x, Labels labels, int[] rows, double penalty) {
        Matrix some = workspace.select(workspace.upload(x), rows);
        return new KernelRidge(workspace, workspace.multiply(Product.A_BT, some, some), labels.at(rows)).solve(penalty);
    }

    @Test
    void theScoresOfASampleLeftOutAreThoseOfAFitWithoutIt() {
        Random random = new Random(1);
        Tensor x = Sampling.uniform(COUNT, 20, random);
        Labels labels = Labels.of(IntStream.range(0, COUNT).map(i -> i % 3).toArray())
                .weighted(random.doubles(COUNT, 0.2, 5).toArray());
        try (Workspace workspace =
                Backends.get(backend).withDType(DType.FLOAT64).open()) {
            Tensor leftOut = solve(
                            workspace, x, labels, IntStream.range(0, COUNT).toArray(), 0.3)
                    .leftOut();
            IntStream.range(0, COUNT).forEach(sample -> {
                int[] rest =
                        IntStream.range(0, COUNT).filter(row -> row != sample).toArray();
                // The weights of the rest are scaled to a mean of 1 again, and the penalty must follow.
                KernelRidge.Solution without =
                        solve(workspace, x, labels, rest, 0.3 * rest.length / (COUNT - labels.weightOf(sample)));
                double score = without.bias().get(1);
                for (int row = 0; row < rest.length; row++) {
                    for (int feature = 0; feature < 20; feature++) {
                        score +=
                                without.coefficients().get(row, 1) * x.get(rest[row], feature) * x.get(sample, feature);
                    }
                }
                assertThat(leftOut.get(sample, 1)).isCloseTo(score, within(1e-9));
            });
        }
    }
}
