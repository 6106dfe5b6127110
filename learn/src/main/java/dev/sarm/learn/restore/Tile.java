package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.tensor.SparseMatrix;
import java.nio.FloatBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The working memory for one square of patches. A picture is worked on in such tiles, so that few patches are held. */
final class Tile {
    private static final int SIDE = 32;
    private static final int PATCHES = SIDE * SIDE;

    final float[] patches;
    final float[] means;

    private final Workspace workspace;
    private final Matrix resident;

    Tile(Workspace workspace, Planes image) {
        this.workspace = workspace;
        patches = new float[PATCHES * image.length()];
        means = new float[PATCHES * image.values.length];
        resident = workspace.zeros(PATCHES, image.length());
    }

    /** Hands out the corners of each tile's patches, which lie a stride apart and reach every edge. */
    static void forEach(
            Workspace workspace, Planes image, int stride, Progress progress, String stage, Consumer<int[]> task) {
        int lastRow = image.height - image.side;
        int lastColumn = image.width - image.side;
        int step = Math.min(stride, image.side);
        int rows = Math.ceilDiv(lastRow, step) + 1;
        int columns = Math.ceilDiv(lastColumn, step) + 1;
        int down = Math.ceilDiv(rows, SIDE);
        int across = Math.ceilDiv(columns, SIDE);
        LongConsumer done = progress.begin(stage, (long) down * across);
        Chessboard.run(workspace, down, across, (row, column) -> {
            int top = row * SIDE;
            int left = column * SIDE;
            int width = Math.min(SIDE, columns - left);
            int[] corners = new int[Math.min(SIDE, rows - top) * width];
            for (int at = 0; at < corners.length; at++) {
                corners[at] = Math.min(lastRow, step * (top + at / width)) * image.width
                        + Math.min(lastColumn, step * (left + at % width));
            }
            task.accept(corners);
            done.accept(1);
        });
    }

    /** Codes the first so many patches, and replaces them by what their codes stand for. */
    void approximate(int count, PreparedCoder coder, Matrix atoms, Matrix observed) {
        Matrix block = resident.rows(0, count);
        workspace.upload(FloatBuffer.wrap(patches, 0, count * block.columns()), block);
        SparseMatrix codes = coder.encode(block, Optional.of(observed)).coefficients();
        workspace.fill(0, block);
        workspace.sparse().addProduct(1, codes, atoms, block);
        workspace.download(block, FloatBuffer.wrap(patches), 0);
    }
}
