package dev.sarm.learn.head;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.Examples;
import dev.sarm.tensor.Tensor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedRowsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 255, 256, 257, 700})
    void valuesComeBackAfterGapsOfAnyLength(int period) {
        Tensor rows = Tensor.table(
                3, 1500, (row, at) -> row < 2 && (at + row) % period == 0 ? Math.sin(at + 1.0) * (row + 1) : 0);
        try (Workspace workspace = Backends.get("java").open()) {
            Matrix out = workspace.zeros(3, 1500);
            workspace.fill(9, out);
            PackedRows.unpack(workspace, PackedRows.pack(workspace, workspace.upload(rows)), out);
            assertThat(Examples.largestDifference(workspace.download(out), rows))
                    .isLessThan(1.01 / Short.MAX_VALUE);
        }
    }
}
