package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One S-DSN module's objective, for H = φ(X Wᵀ). Each quantity is a sum over batches of samples.
 *
 * <pre>
 * f = Σᵢ wᵢ (‖Hᵢ U + b − Tᵢ‖² + β Σ ‖each group of Hᵢ‖) + α ‖U‖²
 * </pre>
 */
record SdsnObjective(Activation activation, double alpha, double beta, int groups) {

    /** The upper layer: U, and the row b. */
    record Readout(Matrix weights, Matrix offsets) {
        Matrix scores(Workspace scope, Matrix hidden) {
            Matrix scores = scope.multiply(Product.A_B, hidden, weights);
            scope.zip(Binary.ADD, scores, offsets, scores);
            return scores;
        }
    }

    Matrix hidden(Workspace scope, Matrix inputs, Matrix lower) {
        Matrix hidden = scope.zeros(inputs.rows(), lower.rows());
        activation.respond(scope, inputs, lower, hidden);
        return hidden;
    }

    /** The sums from which U and b follow, with H measured from a shift. */
    Map<String, Tensor> moments(Workspace workspace, SdsnHidden batches, Tensor lower, Matrix shift, int classes) {
        int units = shift.columns();
        Matrix gram = workspace.zeros(units, units);
        Matrix cross = workspace.zeros(units, classes);
        Matrix hiddenSum = workspace.zeros(1, units);
        Matrix targetSum = workspace.zeros(1, classes);
        batches.sum(workspace, lower, List.of(gram, cross, hiddenSum, targetSum), (scope, batch, unshifted, sums) -> {
            Matrix hidden = scope.zeros(unshifted.rows(), units);
            Matrix targets = scope.zeros(unshifted.rows(), classes);
            scope.zip(Binary.SUBTRACT, unshifted, shift, hidden);
            scope.zip(Binary.MULTIPLY, hidden, batch.roots(), hidden);
            scope.zip(Binary.MULTIPLY, batch.targets(), batch.roots(), targets);
            scope.syrk(1, hidden, 1, sums.get(0));
            scope.gemm(Product.AT_B, 1, hidden, targets, 1, sums.get(1));
            scope.gemm(Product.AT_B, 1, batch.roots(), hidden, 1, sums.get(2));
            scope.gemm(Product.AT_B, 1, batch.roots(), targets, 1, sums.get(3));
            return 0;
        });
        return Map.of(
                "gram",
                workspace.download(gram),
                "cross",
                workspace.download(cross),
                "hidden",
                workspace.download(hiddenSum),
                "targets",
                workspace.download(targetSum));
    }

    /**
     * The sums f − α ‖U‖² and ∂f/∂W = (w ∘ φ′ ∘ (2 (H U + b − T) Uᵀ + β H / H̃))ᵀ X, where H̃ holds the norm of each unit's group.
     * At the best U and b this is also the gradient with them solved again.
     */
    Map<String, Tensor> gradient(Workspace workspace, SdsnHidden batches, Tensor lower, Readout readout) {
        Matrix out = workspace.zeros(lower.shape().extent(0), lower.shape().extent(1));
        double value = batches.sum(workspace, lower, List.of(out), (scope, batch, hidden, sums) -> {
            double[] roots = scope.download(batch.roots()).toDoubleArray();
            Matrix residuals = readout.scores(scope, hidden);
            scope.addScaled(-1, batch.targets(), 1, residuals);
            Matrix errors = scope.zeros(hidden.rows(), hidden.columns());
            double penalty = beta > 0 ? beta * groupNorms(scope, hidden, roots, errors) : 0;
            scope.gemm(Product.A_BT, 2, residuals, readout.weights, beta, errors);
            Matrix slopes = scope.zeros(hidden.rows(), hidden.columns());
            activation.slope(scope, hidden, slopes);
            scope.zip(Binary.MULTIPLY, errors, slopes, errors);
            Rows.scale(
                    scope, errors, Arrays.stream(roots).map(root -> root * root).toArray());
            scope.gemm(Product.AT_B, 1, errors, batch.inputs(), 1, sums.get(0));
            scope.zip(Binary.MULTIPLY, residuals, batch.roots(), residuals);
            return squares(scope, residuals) + penalty;
        });
        return Map.of("value", Weights.of(value), "gradient", workspace.download(out));
    }

    static double squares(Workspace workspace, Matrix rows) {
        return Math.pow(Rows.typicalNorm(workspace, rows), 2) * rows.rows();
    }

    /** Returns the weighted sum of the norms, and writes H / H̃, which is zero where a whole group is. */
    private double groupNorms(Workspace scope, Matrix hidden, double[] roots, Matrix quotients) {
        double total = 0;
        for (long group = 0; group < groups; group++) {
            int first = (int) (group * hidden.columns() / groups);
            int size = (int) ((group + 1) * hidden.columns() / groups) - first;
            double[] norms = Rows.norms(scope, hidden.columns(first, size));
            total += IntStream.range(0, norms.length)
                    .mapToDouble(row -> roots[row] * roots[row] * norms[row])
                    .sum();
            Rows.divideBy(scope, Reduction.NORM, hidden.columns(first, size), quotients.columns(first, size));
        }
        return total;
    }

    /** The sum over the rows of Hoyer's (√n − ‖h‖₁ / ‖h‖₂) / (√n − 1), which is 0 for equal values and 1 for at most one. */
    static double sparseness(Workspace workspace, Matrix hidden) {
        double root = Math.sqrt(hidden.columns());
        double[] sums = workspace.reduceRows(Reduction.SUM, hidden);
        double[] norms = Rows.norms(workspace, hidden);
        return IntStream.range(0, sums.length)
                .mapToDouble(row -> (norms[row] > 0 && root > 1) ? (root - sums[row] / norms[row]) / (root - 1) : 1)
                .sum();
    }
}
