package dev.sarm.learn.admm;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import java.util.function.BiConsumer;

/**
 * A rectangle on the canvases of a {@link FilterBank}. Matrices have a part, or a canvas, in each row.
 *
 * @param corner where it starts, along both axes
 * @param shape (height, width, channels)
 */
public record CanvasPart(Shape canvas, int corner, Shape shape) {
    /** What the image covers. */
    public static CanvasPart image(FilterBank bank) {
        return new CanvasPart(bank.canvas(), bank.margin(), Shape.of(bank.height(), bank.width(), bank.channels()));
    }

    /** Writes the parts, and leaves the rest of each canvas as it is. */
    public void put(Workspace workspace, Matrix parts, Matrix canvases) {
        forEachMatch(parts, canvases, workspace::copy);
    }

    public void take(Workspace workspace, Matrix canvases, Matrix parts) {
        forEachMatch(parts, canvases, (part, covered) -> workspace.copy(covered, part));
    }

    /** Goes by images or by lines, whichever takes fewer calls. */
    private void forEachMatch(Matrix parts, Matrix canvases, BiConsumer<Matrix, Matrix> action) {
        int height = shape.extent(0);
        int line = shape.rowShape().size();
        int canvasLine = canvas.rowShape().size();
        int left = corner * canvas.extent(2);
        if (shape.equals(canvas)) {
            action.accept(parts, canvases);
        } else if (parts.rows() <= height) {
            for (int row = 0; row < parts.rows(); row++) {
                Matrix lines = canvases.row(row).reshape(canvas.extent(0), canvasLine);
                action.accept(
                        parts.row(row).reshape(height, line),
                        lines.rows(corner, height).columns(left, line));
            }
        } else {
            for (int y = 0; y < height; y++) {
                action.accept(parts.columns(y * line, line), canvases.columns((corner + y) * canvasLine + left, line));
            }
        }
    }
}
