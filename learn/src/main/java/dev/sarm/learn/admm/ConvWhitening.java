package dev.sarm.learn.admm;

import dev.sarm.backend.FrequencySolve;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Region;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Step;
import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;

/**
 * e = (F Fᴴ + ρI)⁻¹ x on the pixels that the filters reach. With padded borders, a convolutional ARM of no iterations is
 * this followed by a correlation with the filters, a threshold of λ / ρ and a ReLU.
 */
public record ConvWhitening(FilterBank bank, double rho) implements Node.Traceable {
    /** The shape of one result: the image, with the margins that a filter reaches into. */
    @Override
    public Shape output() {
        return covered().shape(bank.axes(), bank.channels());
    }

    private Extents covered() {
        return bank.image().zip(bank.window(), (extent, side) -> extent + side - 1);
    }

    @Override
    public long width() {
        return output().size();
    }

    /** The operator is symmetric, so the way back is the same solve. */
    @Override
    public Step traced(Workspace workspace) {
        FrequencySolve solve = workspace.convolutional().prepareImageSolve(bank);
        Region image = Region.image(bank);
        Region reached = Region.atOrigin(bank.canvasExtents(), covered(), bank.channels());
        return (scope, images) -> Traced.of(
                solved(scope, solve, images, image, reached),
                gradient -> solved(scope, solve, gradient, reached, image));
    }

    /** Puts each row into one part of a canvas, solves, and takes another part out. */
    private Matrix solved(Workspace scope, FrequencySolve solve, Matrix rows, Region given, Region wanted) {
        Matrix out = scope.zeros(rows.rows(), wanted.part().size() * bank.channels());
        try (Workspace brief = scope.scope()) {
            Matrix canvases = brief.zeros(rows.rows(), bank.canvas().size());
            given.put(brief, rows, canvases);
            solve.apply(rho, canvases, canvases);
            wanted.take(brief, canvases, out);
        }
        return out;
    }
}
