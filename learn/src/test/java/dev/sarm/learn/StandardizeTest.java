package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.conformance.Backends;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.tensor.Tensor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class StandardizeTest {
    @Parameter
    String backend;

    private Tensor features(String layer, Tensor x) {
        Dataset data = Dataset.of(
                x,
                Labels.of(IntStream.range(0, x.shape().extent(0))
                        .map(row -> row % 2)
                        .toArray()));
        return Examples.recipe(layer, "{'type':'svm'}")
                .fit(data, Options.on(Backends.get(backend)))
                .features(data.samples());
    }

    @Test
    void aLargeOffsetCostsNoDigits() {
        Tensor x = Tensor.table(4, 2, (row, column) -> (column == 0 ? 1.7e12 : -3e9) + row * 0.25);
        double unit = 1 / Math.sqrt(1.25);
        assertThat(features("{'type':'standardize'}", x).rows(2, 2).toDoubleArray())
                .containsExactly(new double[] {0.5 * unit, 0.5 * unit, 1.5 * unit, 1.5 * unit}, within(1e-6));
        Tensor shifted = Tensor.table(4, 2, (row, column) -> row * 0.25);
        assertThat(Examples.largestDifference(features("{'type':'whiten'}", x), features("{'type':'whiten'}", shifted)))
                .isLessThan(1e-5);
    }

    /** Each column is set in one row alone, which a sample of the rows would miss. */
    @Test
    void aColumnThatIsSeldomSetIsNeverErased() {
        Tensor x = Tensor.table(400, 400, (row, column) -> row == column ? 1 : 0);
        Tensor whole = features("{'type':'standardize'}", x);
        Tensor partial = features("{'type':'standardize','share':0.1}", x);
        for (int column = 0; column < 400; column++) {
            assertThat(whole.get(column, column)).isCloseTo(Math.sqrt(399), within(1e-4));
            assertThat(partial.get(column, column)).isGreaterThanOrEqualTo(1);
        }
    }

    @Test
    void theTwoValuesOfAnIndicatorLieTwoApart() {
        Tensor x = features(
                "{'type':'standardize','indicators':true}",
                Tensor.table(10, 3, (row, column) -> column == 0 ? (row == 0 ? 7 : 2) : column == 1 ? row : 5));
        assertThat(x.rows(0, 1).toDoubleArray())
                .containsExactly(new double[] {1.8, -4.5 / Math.sqrt(8.25), 0}, within(1e-6));
    }
}
