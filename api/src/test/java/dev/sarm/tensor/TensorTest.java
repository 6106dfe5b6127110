package dev.sarm.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TensorTest {
    @Test
    void isUnaffectedByTheCallersArrays() {
        float[] values = {1, 2, 3, 4, 5, 6};
        Tensor tensor = Tensor.of(values, 2, 3);
        values[0] = 9;
        tensor.toFloatArray()[1] = 9;
        assertThat(tensor.toDoubleArray()).containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(tensor.values().isReadOnly()).isTrue();
    }

    @Test
    void rowsAreViewsThatIndexFromZero() {
        Tensor rows =
                Tensor.of(new float[] {Float.NaN, 1, 2, 3, 4, Float.NaN}, 3, 2).rows(1, 2);
        assertThat(rows.get(1, 0)).isEqualTo(4);
        assertThat(rows.firstNonFinite()).isEqualTo(3);
        assertThat(rows.rows(0, 1).as(DType.FLOAT64)).isEqualTo(Tensor.of(new double[] {2, 3}, 1, 2));
    }

    @Test
    void wrongAndOversizedShapesAreRefused() {
        assertThatThrownBy(() -> Tensor.of(new float[5], 2, 3))
                .hasMessage("shape (2, 3) needs 6 values, but there are 5");
        assertThatThrownBy(() -> Shape.of(65_536, 65_536, 65_536, 65_536)).hasMessageContaining("more than");
        assertThatThrownBy(() -> Shape.of(-1, -1)).hasMessageContaining("negative");
    }
}
