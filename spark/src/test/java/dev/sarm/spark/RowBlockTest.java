package dev.sarm.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.io.array.SampleStore;
import dev.sarm.tensor.Shape;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowBlockTest {
    @ParameterizedTest
    @CsvSource({"0, true", "128, true", "255, true", "256, false", "-1, false", "0.5, false", "3e9, false"})
    void partsAreStoredAsBytesOnlyIfNoValueAnywhereChanges(float last, boolean bytes) {
        List<RowBlock> blocks = List.of(
                new RowBlock(List.of(new Sample(new float[] {1, 200}, 0)), List.of("a")),
                new RowBlock(
                        List.of(new Sample(new float[] {3, 4}, 0), new Sample(new float[] {5, last}, 0)),
                        List.of("b", "a")));
        Survey survey = Survey.of(0, blocks.subList(0, 1).iterator(), 1, 0)
                .plus(Survey.of(1, blocks.subList(1, 2).iterator(), 1, 0));
        assertThat(survey.bytes()).isEqualTo(bytes);
        try (SampleStore store = new SampleStore(Shape.of(2), survey.bytes(), 1 << 20)) {
            blocks.forEach(block -> block.addTo(store, Shape.of(2)));
            assertThat(store.samples().read(new int[] {2, 0, 1}).toFloatArray()).containsExactly(5, last, 1, 200, 3, 4);
        }
    }
}
