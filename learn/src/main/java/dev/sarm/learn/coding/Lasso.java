package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.AtomGroups;
import dev.sarm.ops.AtomWeights;
import dev.sarm.ops.CodingProblem;
import java.util.Arrays;
import java.util.List;

/**
 * The minimum of ½ ‖x − z D‖² + λ ‖z‖₁ + ½ ridge ‖z‖², solved to rounding. With a ridge it is the elastic net. Pass
 * {@link MaskedSamples} to leave out missing values. With groups of atoms or of signals, it is solved to a tolerance and
 * takes no mask.
 */
public final class Lasso extends SparseCoder {
    private static final double DEFAULT_TOLERANCE = 1e-3;

    private final CodingProblem.WeightedLasso single;
    private final AtomGroups groups;
    private final int together;
    private final double tolerance;
    private final CodingProblem problem;

    private Lasso(CodingProblem.WeightedLasso single, AtomGroups groups, int together, double tolerance) {
        this.single = single;
        this.groups = groups;
        this.together = together;
        this.tolerance = tolerance;
        if (groups.equals(AtomGroups.SINGLE) && together == 1) {
            problem = single.residual() == 0 && single.weights().equals(AtomWeights.EQUAL) ? single.net() : single;
        } else {
            require(single.residual() == 0, "groups need a lambda, not a bound on the residual");
            problem = new CodingProblem.GroupLasso(single.net(), single.weights(), groups, together, tolerance);
        }
    }

    private static Lasso of(double lambda, double residual) {
        return new Lasso(
                new CodingProblem.WeightedLasso(
                        new CodingProblem.ElasticNet(lambda, 0, false), AtomWeights.EQUAL, residual),
                AtomGroups.SINGLE,
                1,
                DEFAULT_TOLERANCE);
    }

    /** Signed codes, with no ridge. */
    public static Lasso withLambda(double lambda) {
        return of(lambda, 0);
    }

    /**
     * The code of least ‖z‖₁ that leaves a residual of at most this Euclidean norm. A signal that no code brings so near
     * gets its closest fit, and stops for {@code NO_GAIN}.
     */
    public static Lasso withResidual(double norm) {
        require(norm > 0, "the lasso's bound on the residual must be above 0, not %s", norm);
        return of(1, norm);
    }

    private Lasso with(double ridge, boolean nonNegative, AtomWeights weights) {
        CodingProblem.ElasticNet net = new CodingProblem.ElasticNet(single.net().lambda(), ridge, nonNegative);
        return new Lasso(new CodingProblem.WeightedLasso(net, weights, single.residual()), groups, together, tolerance);
    }

    public Lasso ridge(double penalty) {
        return with(penalty, single.net().nonNegative(), single.weights());
    }

    public Lasso nonNegative() {
        return with(single.net().ridge(), true, single.weights());
    }

    /** A factor on λ for each atom. An atom of weight 0 is free. */
    public Lasso weights(double... factors) {
        require(factors.length > 0, "there are no weights");
        return with(
                single.net().ridge(),
                single.net().nonNegative(),
                new AtomWeights(Arrays.stream(factors).boxed().toList()));
    }

    /** The group lasso: each group of so many consecutive atoms costs λ · √(its size) · the Euclidean norm of its codes. */
    public Lasso groupsOf(int atoms) {
        return new Lasso(single, new AtomGroups(atoms, List.of()), together, tolerance);
    }

    /** As {@link #groupsOf}, with a label for each atom. Atoms with equal labels form a group. */
    public Lasso groups(int... labels) {
        require(labels.length > 0, "there are no group labels");
        return new Lasso(single, new AtomGroups(1, Arrays.stream(labels).boxed().toList()), together, tolerance);
    }

    /** The joint lasso: in each group of n consecutive signals, an atom costs λ · √n · the Euclidean norm of its codes. */
    public Lasso joint(int signals) {
        return new Lasso(single, groups, signals, tolerance);
    }

    /** With groups, the share of λ by which a code may miss the conditions of optimality. The default is 0.001. */
    public Lasso tolerance(double share) {
        return new Lasso(single, groups, together, share);
    }

    @Override
    public CodingProblem problem() {
        return problem;
    }
}
