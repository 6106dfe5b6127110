package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Products too large for the reference are checked on a random vector x: C x must be α A (B x) + β C₀ x. */
class LargeProductTest {
    private static double[] times(Tensor matrix, double[] vector) {
        double[] values = matrix.toDoubleArray();
        double[] result = new double[values.length / vector.length];
        for (int at = 0; at < values.length; at++) {
            result[at / vector.length] += values[at] * vector[at % vector.length];
        }
        return result;
    }

    @ParameterizedTest
    @ValueSource(strings = {"java", "native"})
    void sharedPackingCoversEveryBlock(String name) {
        Random random = new Random(3);
        Tensor a = Tensor.table(1411, 1031, (i, j) -> random.nextFloat() - 0.5);
        Tensor b = Tensor.table(1031, 2051, (i, j) -> random.nextFloat() - 0.5);
        Tensor start = Tensor.table(1411, 2051, (i, j) -> random.nextFloat() - 0.5);
        double[] x = random.doubles(2051, -1, 1).toArray();
        double[] product = times(a, times(b, x));
        double[] expected = times(start, x);
        Arrays.setAll(expected, row -> 3 * expected[row] - 0.5 * product[row]);
        try (Workspace workspace = Backends.get(name).open()) {
            Matrix c = workspace.upload(start);
            workspace.gemm(Product.A_B, -0.5, workspace.upload(a), workspace.upload(b), 3, c);
            assertThat(times(workspace.download(c), x)).containsExactly(expected, within(1e-3));
        }
    }
}
