package dev.sarm.learn.head;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Ridge;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.function.BiFunction;

/** The weights of the module that is being fitted, with its objective summed over all parts of the samples. */
final class SdsnModule {
    final Matrix lower;
    final SdsnObjective.Readout readout;

    private final Workspace workspace;
    private final SdsnObjective objective;
    private final long samples;
    private final BiFunction<SdsnWorker.Job, Map<String, Tensor>, Weights> sums;
    private final Matrix probe;

    /**
     * Starts from the given lower weights.
     *
     * @param sums runs a job of {@link SdsnWorker} on all samples
     */
    SdsnModule(
            Workspace workspace,
            SdsnObjective objective,
            Matrix lower,
            int classes,
            long samples,
            BiFunction<SdsnWorker.Job, Map<String, Tensor>, Weights> sums) {
        this.workspace = workspace;
        this.objective = objective;
        this.lower = lower;
        this.samples = samples;
        this.sums = sums;
        readout = new SdsnObjective.Readout(workspace.zeros(lower.rows(), classes), workspace.zeros(1, classes));
        Weights some = sums.apply(SdsnWorker.Job.PROBE, Map.of());
        probe = workspace.upload(some.get(SdsnWorker.PROBE, some.rows(SdsnWorker.PROBE), lower.columns()));
    }

    /** Sets U and b to the best for the lower weights. */
    void solve() {
        int units = lower.rows();
        int classes = readout.offsets().columns();
        try (Workspace scope = workspace.scope()) {
            // Sums about a point near the mean keep their digits, which those about zero would not.
            Matrix shift = Rows.center(scope, objective.hidden(scope, probe, lower));
            Weights moments =
                    sums.apply(SdsnWorker.Job.MOMENTS, Map.of("lower", finite(lower), "shift", scope.download(shift)));
            Matrix gram = scope.upload(moments.get("gram", units, units));
            Matrix cross = scope.upload(moments.get("cross", units, classes));
            Matrix mean = scope.upload(moments.get("hidden", 1, units));
            scope.upload(moments.get("targets", 1, classes), readout.offsets());
            scope.addScaled(1.0 / samples, mean, 0, mean);
            scope.gemm(Product.AT_B, (double) -samples, mean, mean, 1, gram);
            scope.gemm(Product.AT_B, -1, mean, readout.offsets(), 1, cross);
            scope.copy(Ridge.solve(scope, gram, cross, objective.alpha()), readout.weights());
            scope.addScaled(1, shift, 1, mean);
            scope.gemm(Product.A_B, -1, mean, readout.weights(), 1.0 / samples, readout.offsets());
        }
    }

    /** Returns the objective, and writes its gradient at the lower weights. */
    double gradient(Matrix out) {
        Weights result = sums.apply(SdsnWorker.Job.GRADIENT, arrays());
        workspace.upload(result.get("gradient", lower.rows(), lower.columns()), out);
        return result.number("value") + objective.alpha() * SdsnObjective.squares(workspace, readout.weights());
    }

    /** The typical change of a unit's input when the lower weights move by so much. */
    double effectOf(Matrix move) {
        try (Workspace scope = workspace.scope()) {
            return Rows.typicalNorm(scope, scope.multiply(Product.A_BT, probe, move)) / Math.sqrt(move.rows());
        }
    }

    Map<String, Tensor> arrays() {
        return Map.of("lower", finite(lower), "upper", finite(readout.weights()), "offsets", finite(readout.offsets()));
    }

    private Tensor finite(Matrix weights) {
        Tensor values = workspace.download(weights);
        require(values.firstNonFinite() < 0, "the S-DSN diverged; lower its 'step'");
        return values;
    }
}
