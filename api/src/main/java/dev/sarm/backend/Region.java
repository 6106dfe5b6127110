package dev.sarm.backend;

import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import java.util.function.BiConsumer;

/**
 * A box within images, volumes or canvases. Matrices have a part, or a whole, in each row.
 *
 * @param channels the values of each pixel
 */
public record Region(Extents whole, Extents corner, Extents part, int channels) {
    public static Region atOrigin(Extents whole, Extents part, int channels) {
        return new Region(whole, new Extents(0, 0, 0), part, channels);
    }

    /** What the image covers on a bank's canvas. */
    public static Region image(FilterBank bank) {
        return new Region(bank.canvasExtents(), bank.margins(), bank.image(), bank.channels());
    }

    /** Writes the parts, and leaves the rest of each whole as it is. */
    public void put(Workspace workspace, Matrix parts, Matrix wholes) {
        forEachMatch(parts, wholes, workspace::copy);
    }

    public void take(Workspace workspace, Matrix wholes, Matrix parts) {
        forEachMatch(parts, wholes, (piece, covered) -> workspace.copy(covered, piece));
    }

    /** Goes through each slice by images or by lines, whichever takes fewer calls. */
    private void forEachMatch(Matrix parts, Matrix wholes, BiConsumer<Matrix, Matrix> action) {
        if (part.equals(whole)) {
            action.accept(parts, wholes);
            return;
        }
        int height = part.height();
        int line = part.width() * channels;
        int wholeLine = whole.width() * channels;
        int left = corner.width() * channels;
        for (int z = 0; z < part.depth(); z++) {
            int top = (corner.depth() + z) * whole.height() + corner.height();
            if (parts.rows() <= height) {
                for (int row = 0; row < parts.rows(); row++) {
                    Matrix lines = wholes.row(row).reshape(whole.depth() * whole.height(), wholeLine);
                    action.accept(
                            parts.row(row).reshape(part.depth() * height, line).rows(z * height, height),
                            lines.rows(top, height).columns(left, line));
                }
            } else {
                for (int y = 0; y < height; y++) {
                    action.accept(
                            parts.columns((z * height + y) * line, line),
                            wholes.columns((top + y) * wholeLine + left, line));
                }
            }
        }
    }
}
