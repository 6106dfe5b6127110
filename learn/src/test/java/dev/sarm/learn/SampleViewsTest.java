package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Centered;
import dev.sarm.learn.data.Concatenation;
import dev.sarm.learn.data.Holdout;
import dev.sarm.learn.data.ImagePatches;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.DictionaryScore;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleViewsTest {
    @Test
    void aBufferOutsideTheHeapIsReadInAnyOrder() {
        DoubleBuffer values =
                ByteBuffer.allocateDirect(64).asDoubleBuffer().put(0, new double[] {0, 1, 2, 3, 4, 5, 6, 7});
        Samples samples = Samples.viewing(values, Shape.of(4, 2));
        assertThat(samples.read(new int[] {2, 3, 0, 0}).toDoubleArray()).containsExactly(4, 5, 6, 7, 0, 1, 0, 1);
    }

    private static Tensor counting(int rows, int columns) {
        return Tensor.table(rows, columns, (row, at) -> row * columns + at);
    }

    @ParameterizedTest
    @CsvSource({"7, 9, 1, 3, 1", "7, 9, 3, 3, 3", "8, 5, 2, 5, 2", "4, 4, 1, 4, 4"})
    void patchesAreCutAtTheStrideAndTheBorderAndGoBack(int height, int width, int channels, int side, int stride) {
        Tensor images = counting(2, height * width * channels).reshape(2, height, width, channels);
        ImagePatches patches = new ImagePatches(Samples.of(images), side, stride);
        List<Double> corners = new ArrayList<>();
        for (int y = 0; y <= height - side; y++) {
            for (int x = 0; x <= width - side; x++) {
                if ((y % stride == 0 || y == height - side) && (x % stride == 0 || x == width - side)) {
                    corners.add(images.get(1, y, x, 0));
                }
            }
        }
        Tensor second =
                patches.read(IntStream.range(corners.size(), patches.count()).toArray());
        assertThat(IntStream.range(0, patches.perImage()).mapToObj(patch -> second.get(patch, 0, 0, 0)))
                .isEqualTo(corners);
        assertThat(patches.assemble(second).toDoubleArray())
                .isEqualTo(images.rows(1, 1).toDoubleArray());
        assertThat(patches.read(new int[] {corners.size(), 0}).rows(0, 1)).isEqualTo(second.rows(0, 1));
    }

    @Test
    void joinedSamplesAreReadInAnyOrder() {
        Tensor all = counting(9, 2);
        Samples joined = Concatenation.of(List.of(
                Samples.of(all.rows(0, 4).as(DType.FLOAT32)), Samples.of(all.rows(4, 0)), Samples.of(all.rows(4, 5))));
        int[] positions = {8, 3, 4, 0, 1, 5, 5};
        assertThat(joined.read(positions)).isEqualTo(Samples.of(all).read(positions));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 33, 99})
    void aHoldoutHasEachSampleOnOneSide(int count) {
        Holdout parts = Holdout.of(Samples.of(counting(100, 1)), count);
        assertThat(parts.heldOut().count()).isEqualTo(count);
        assertThat(Concatenation.of(List.of(parts.kept(), parts.heldOut()))
                        .read(IntStream.range(0, 100).toArray())
                        .toDoubleArray())
                .containsExactlyInAnyOrder(counting(100, 1).toDoubleArray());
    }

    @Test
    void aScoreIsTheShareOfTheVariance() {
        Samples signals = Samples.of(Tensor.of(new double[][] {{1, 1}, {5, -1}}));
        assertThat(Centered.onMean(signals).read(new int[] {0, 1}).toDoubleRows())
                .isEqualTo(new double[][] {{-2, 1}, {2, -1}});
        DictionaryScore score = DictionaryScore.of(
                Dictionary.of(Tensor.of(new float[][] {{0, 0}, {2, 0}})),
                Omp.withSparsity(1),
                signals,
                Options.defaults());
        assertThat(score.unexplained()).isCloseTo(2 / 10.0, within(1e-6));
        assertThat(score.used().stream()).containsExactly(1);
        assertThatThrownBy(() -> Tensor.of(new float[][] {{1, 2}, {3}})).hasMessageContaining("row 1 has 1 values");
    }
}
