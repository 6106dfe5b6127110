package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Device;
import dev.sarm.spi.Element;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A resident copy of a matrix in one byte a value: each column is rounded to 256 levels between its extremes. */
public final class QuantizedMatrix {
    private final Workspace workspace;
    private final Device device;
    private final Arena arena;
    private final int rows;
    private final Arena.Owned<Memory> levels;

    /** The lowest value of each column, and the step from one level to the next. */
    private final Matrix scale;

    QuantizedMatrix(Workspace workspace, Device device, Arena arena, int rows, int columns) {
        this.workspace = workspace;
        this.device = device;
        this.arena = arena;
        this.rows = rows;
        scale = workspace.zeros(2, columns);
        levels = arena.own(
                () -> device.allocate(Element.BYTE, Shape.of(rows, columns).size()), device::free);
    }

    QuantizedMatrix round(Matrix source) {
        Matrix low = scale.row(0);
        Matrix step = scale.row(1);
        workspace.reduceColumns(Reduction.MIN, source, low);
        workspace.reduceColumns(Reduction.MAX, source, step);
        workspace.addScaled(-1.0 / 255, low, 1.0 / 255, step);
        try (Workspace scope = workspace.scope()) {
            Matrix inverse = scope.zeros(1, source.columns());
            scope.map(Unary.RECIPROCAL_OR_ZERO, step, inverse);
            arena.run(
                    levels.resource(),
                    () -> device.quantize(source.view, low.view, inverse.view, levels.value()),
                    source,
                    low,
                    inverse);
        }
        return this;
    }

    /** Writes the rounded values. */
    public void restore(Matrix out) {
        out.requireShape(rows, scale.columns());
        arena.run(
                levels.resource(),
                () -> device.dequantize(levels.value(), scale.view.row(0), scale.view.row(1), out.view),
                scale,
                out);
    }

    /** A copy on the heap, for {@link Workspace#quantized} on this machine and in this precision. */
    public ByteBuffer toBytes() {
        ByteBuffer bytes = ByteBuffer.allocate(size());
        workspace.download(scale, scaleIn(bytes), 0);
        arena.run(levels.resource(), () -> device.download(levelsView(), levelsIn(bytes)));
        return bytes;
    }

    QuantizedMatrix read(ByteBuffer bytes) {
        require(
                bytes.limit() == size(),
                "%s bytes are not a quantized (%s, %s) matrix",
                bytes.limit(),
                rows,
                scale.columns());
        workspace.upload(scaleIn(bytes), scale);
        arena.run(levels.resource(), () -> device.upload(levelsIn(bytes), levelsView()));
        return this;
    }

    private View levelsView() {
        return View.dense(levels.value(), rows, scale.columns());
    }

    private int size() {
        return Shape.of(scale.columns(), rows + 2 * workspace.dtype().bytes()).size();
    }

    private Buffer scaleIn(ByteBuffer bytes) {
        return workspace
                .dtype()
                .view(bytes.slice(0, size() - rows * scale.columns()).order(ByteOrder.nativeOrder()));
    }

    private ByteBuffer levelsIn(ByteBuffer bytes) {
        return bytes.slice(size() - rows * scale.columns(), rows * scale.columns());
    }
}
