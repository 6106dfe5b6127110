package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.admm.ConvAdmm;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Patches;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;

/** Crops of images or volumes, coded by a few steps of ADMM from zero. */
final class CodedImages implements CodedCrops {
    /** Rough codes point the filters the right way. With unit filters, one ρ suits data of any scale. */
    private static final int ADMM_STEPS = 16;

    private static final double RHO = 3;

    private final boolean signed;
    private final FilterBank blank;
    private final Matrix batch;
    private final Matrix codes;
    private final Matrix residuals;

    /** @param shape that of all the filters */
    CodedImages(Workspace workspace, Matrix batch, Shape crop, Shape shape, int axes, boolean signed) {
        this.batch = batch;
        this.signed = signed;
        blank = FilterBank.of(Tensor.build(DType.FLOAT32, shape, _ -> {}), crop, axes, Boundary.PADDED);
        codes = workspace.zeros(batch.rows(), blank.codes().size());
        residuals = workspace.zeros(batch.rows(), blank.canvas().size());
    }

    private FilterBank bank(Workspace scope, Matrix rows) {
        return new FilterBank(
                scope.download(rows).reshape(blank.filters().shape().extents()), blank.image(), Boundary.PADDED);
    }

    @Override
    public void code(Workspace scope, Matrix filters, double lambda, Matrix descent) {
        FilterBank bank = bank(scope, filters);
        ConvAdmm admm = new ConvAdmm(scope, bank, signed);
        scope.forEachBlock(
                batch.rows(),
                admm.blockRows(),
                (first, rows) -> admm.start(batch.rows(first, rows), codes.rows(first, rows), state -> {
                    state.advance(lambda, RHO, ADMM_STEPS);
                    scope.copy(state.residuals(), residuals.rows(first, rows));
                }));
        scope.convolutional().filterGradient(bank, codes, residuals, descent);
    }

    @Override
    public double[] energies(Workspace scope) {
        int count = blank.count();
        Matrix norms = scope.zeros(1, count);
        scope.reduceColumns(Reduction.NORM, codes.reshape(codes.rows() * codes.columns() / count, count), norms);
        return Arrays.stream(scope.download(norms).toDoubleArray())
                .map(norm -> norm * norm)
                .toArray();
    }

    /** A step with no drive and no threshold only synthesises. */
    @Override
    public double curvature(Workspace scope, Matrix direction) {
        Matrix synthesis = scope.zeros(codes.rows(), residuals.columns());
        scope.convolutional()
                .prepareStep(bank(scope, direction))
                .apply(
                        scope.zeros(codes.rows(), residuals.columns()),
                        0,
                        true,
                        codes,
                        synthesis,
                        scope.zeros(codes.rows(), 2));
        return Arrays.stream(Rows.norms(scope, synthesis))
                .map(norm -> norm * norm)
                .sum();
    }

    @Override
    public Matrix residualPatches(Workspace scope, int count, Random random) {
        int pixels = residuals.rows() * blank.canvasExtents().size();
        int[] rows = Patches.pixels(
                blank.canvasExtents(),
                blank.window(),
                random.ints(count, 0, pixels).toArray());
        return scope.select(residuals.reshape(pixels, blank.channels()), rows)
                .reshape(count, blank.filters().shape().rowShape().size());
    }
}
