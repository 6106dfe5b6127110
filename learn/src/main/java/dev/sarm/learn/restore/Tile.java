package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.SparseMatrix;
import java.nio.FloatBuffer;
import java.util.Optional;

/** The working memory for one tile's patches. */
final class Tile {
    final float[] patches;
    final float[] means;

    private final Workspace workspace;
    private final Matrix resident;

    Tile(Workspace workspace, Planes image) {
        this.workspace = workspace;
        patches = new float[PatchAverage.TILE_PATCHES * image.length()];
        means = new float[PatchAverage.TILE_PATCHES * image.values.length];
        resident = workspace.zeros(PatchAverage.TILE_PATCHES, image.length());
    }

    /** Codes the first so many patches, and replaces them by what their codes stand for. */
    void approximate(int count, PreparedCoder coder, Matrix atoms, Optional<Matrix> observed) {
        Matrix block = resident.rows(0, count);
        workspace.upload(FloatBuffer.wrap(patches, 0, count * block.columns()), block);
        SparseMatrix codes = coder.encode(block, observed).coefficients();
        workspace.fill(0, block);
        workspace.sparse().addProduct(1, codes, atoms, block);
        workspace.download(block, FloatBuffer.wrap(patches), 0);
    }
}
