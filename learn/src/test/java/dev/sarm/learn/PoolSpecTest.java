package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sarm.learn.layer.PoolSpec;
import dev.sarm.ops.Pooling;
import java.util.BitSet;
import java.util.List;
import java.util.stream.DoubleStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PoolSpecTest {
    @Property(seed = "1", tries = 400)
    void windowsCoverEveryPixelAndKeepAConstant(
            @ForAll PoolSpec.Method method,
            @ForAll boolean toGrid,
            @ForAll @IntRange(min = 1, max = 12) int size,
            @ForAll @IntRange(min = 1, max = 300) int extent) {
        List<Pooling.Window> windows =
                new PoolSpec(method, toGrid, size).windows(extent, 1).rows();
        assertThat(windows).hasSize(toGrid ? Math.min(size, extent) : (extent + size - 1) / size);
        BitSet covered = new BitSet();
        for (Pooling.Window window : windows) {
            covered.set(window.start(), window.end());
            DoubleStream weights = window.weights().stream().mapToDouble(Double::doubleValue);
            assertThat(method == PoolSpec.Method.MAX ? weights.min().orElseThrow() : weights.sum())
                    .isCloseTo(1, within(1e-12));
        }
        assertThat(covered.cardinality()).isEqualTo(extent).isEqualTo(covered.length());
    }

    @Test
    void knownWindows() {
        assertThat(new PoolSpec(PoolSpec.Method.AVERAGE, false, 2).windows(3, 1).rows())
                .containsExactly(new Pooling.Window(0, List.of(0.5, 0.5)), new Pooling.Window(2, List.of(1.0)));
        Pooling.Window bell = new PoolSpec(PoolSpec.Method.GAUSSIAN, false, 2)
                .windows(28, 1)
                .rows()
                .get(3);
        assertThat(bell.start()).isEqualTo(4);
        assertThat(bell.weights()).hasSize(6);
        assertThat(bell.weights().get(1) / bell.weights().get(2)).isCloseTo(Math.exp(-1), within(1e-12));
    }
}
