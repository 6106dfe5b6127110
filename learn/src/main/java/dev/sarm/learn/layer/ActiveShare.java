package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.formula.Term;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/**
 * Pools the share of a convolution's codes that are active. A code z counts as min(z / δ, 1), so that rounding cannot
 * flip it. That is (z − relu(z − δ)) / δ, and pooling is linear, so one convolution with each filter twice gives it.
 */
final class ActiveShare {
    private ActiveShare() {}

    /** @param ramp δ, which is 0 only where the training data had no codes */
    static Layer layer(Convolution codes, double ramp) {
        Shape bank = codes.filters().shape();
        int atoms = bank.extent(0);
        Tensor filters = codes.filters().reshape(atoms, bank.rowShape().size());
        Convolution twice = new Convolution(
                codes.input(),
                Tensor.table(2 * atoms, bank.rowShape().size(), (filter, tap) -> filters.get(filter % atoms, tap))
                        .reshape(bank.rowShape().times(2 * atoms).extents()),
                Tensor.table(2, atoms, (copy, atom) -> codes.thresholds().get(atom) + copy * ramp)
                        .reshape(2 * atoms),
                codes.normFilters(),
                codes.normShare(),
                codes.pooling(),
                codes.rootOffset());
        return Layer.of(twice).then(difference(codes.output(), ramp > 0 ? 1 / ramp : 0));
    }

    /** A factor times the first half of each pixel's channels less the second. */
    private static Layer difference(Shape output, double factor) {
        int atoms = output.extent(2);
        return new Routine(output, workspace -> (in, out) -> {
                    Matrix halves = in.reshape(in.rows() * (output.size() / atoms), 2 * atoms);
                    Matrix shares = out.reshape(halves.rows(), atoms);
                    workspace.zip(Binary.SUBTRACT, halves.columns(0, atoms), halves.columns(atoms, atoms), shares);
                    workspace.addScaled(factor, shares, 0, shares);
                })
                .withFormula(rows -> {
                    Term halves = rows.reshape(Term.ANY, 2, atoms);
                    return halves.pick(1, Term.indices(0))
                            .minus(halves.pick(1, Term.indices(1)))
                            .times(factor)
                            .rows(output.size());
                });
    }
}
