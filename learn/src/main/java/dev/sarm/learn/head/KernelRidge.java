package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Ridge regression onto targets T of ±1, solved exactly from the kernel K between the samples. The scores K A + b
 * minimise Σ wᵢ ‖sᵢ − Tᵢ‖² + λ tr Aᵀ K A. One factorisation also gives each sample's scores in a fit without it.
 */
final class KernelRidge {
    /** For a kernel with about 1 on its diagonal. */
    private static final List<Double> PENALTIES = List.of(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0);

    static final double FIRST_PENALTY = 0.1;

    /**
     * @param leftOut each sample's scores in a fit without it
     * @param error the root of the weighted mean of their squared errors, where a score beyond ±1 counts as ±1
     */
    record Solution(double penalty, Tensor coefficients, Tensor bias, Tensor leftOut, double error) {}

    private final Workspace workspace;
    private final Matrix kernel;
    private final Matrix targets;

    /** The column u of √w. With D = diag u, the weighted problem is the plain one for D K D, D T and a constant of u. */
    private final Matrix roots;

    /** @param kernel which is overwritten */
    KernelRidge(Workspace workspace, Matrix kernel, Labels labels) {
        this.workspace = workspace;
        this.kernel = kernel;
        targets = workspace.upload(Loss.targets(labels));
        roots = workspace.upload(Tensor.table(labels.count(), 1, (row, column) -> Math.sqrt(labels.weightOf(row))));
        // The bias absorbs any constant in K. This one keeps a centred kernel from being singular.
        workspace.zip(Binary.ADD, kernel, workspace.row(1.0 / labels.count()), kernel);
        workspace.zip(Binary.MULTIPLY, kernel, roots, kernel);
        workspace.zip(Binary.MULTIPLY, kernel, roots.reshape(1, labels.count()), kernel);
    }

    /** With the given penalty, or else the one at which a walk from {@code start} stops lowering the error. */
    Solution solve(OptionalDouble penalty, double start) {
        if (penalty.isPresent()) {
            return solve(penalty.getAsDouble());
        }
        Solution best = solve(start);
        for (int step = -1; step <= 1 && best.penalty == start; step += 2) {
            for (int at = PENALTIES.indexOf(start) + step; at >= 0 && at < PENALTIES.size(); at += step) {
                Solution next = solve(PENALTIES.get(at));
                if (next.error >= best.error) {
                    break;
                }
                best = next;
            }
        }
        return best;
    }

    /**
     * With G = (D K D + λI)⁻¹ and g = G u, the bias is gᵀ D T / gᵀu and A = D G D (T − b). Without sample i its scores
     * are Tᵢ − Aᵢ / (wᵢ Hᵢᵢ), where H = G − g gᵀ / gᵀu.
     */
    Solution solve(double penalty) {
        try (Workspace scope = workspace.scope()) {
            Matrix inverse = InverseFactor.of(scope, kernel, penalty);
            Matrix dg = weighed(scope, InverseFactor.solve(scope, inverse, roots));
            double[] pulls = scope.download(dg).toDoubleArray();
            double total = Arrays.stream(pulls).sum();
            Matrix bias = scope.zeros(1, targets.columns());
            scope.gemm(Product.AT_B, 1 / total, dg, targets, 0, bias);
            Matrix scores = scope.zeros(targets.rows(), targets.columns());
            scope.zip(Binary.SUBTRACT, targets, bias, scores);
            Matrix coefficients = weighed(scope, InverseFactor.solve(scope, inverse, weighed(scope, scores)));

            Matrix norms = scope.zeros(1, inverse.columns());
            scope.reduceColumns(Reduction.NORM, inverse, norms);
            double[] factors = scope.download(weighed(scope, norms.reshape(inverse.rows(), 1)))
                    .toDoubleArray();
            Arrays.setAll(factors, i -> {
                double diagonal = factors[i] * factors[i];
                return 1
                        / Math.max(
                                diagonal - pulls[i] * pulls[i] / total,
                                scope.dtype().epsilon() * diagonal);
            });
            scope.copy(coefficients, scores);
            Rows.scale(scope, scores, factors);
            scope.addScaled(1, targets, -1, scores);
            Tensor leftOut = scope.download(scores);
            return new Solution(
                    penalty,
                    scope.download(coefficients),
                    scope.download(bias).reshape(targets.columns()),
                    leftOut,
                    error(scope, scores));
        }
    }

    /** A new matrix that holds D times some rows. */
    private Matrix weighed(Workspace scope, Matrix rows) {
        Matrix out = scope.zeros(rows.rows(), rows.columns());
        scope.zip(Binary.MULTIPLY, rows, roots, out);
        return out;
    }

    private double error(Workspace scope, Matrix scores) {
        scope.zip(Binary.MIN, scores, scope.row(1), scores);
        scope.zip(Binary.MAX, scores, scope.row(-1), scores);
        scope.addScaled(-1, targets, 1, scores);
        return Rows.typicalNorm(scope, weighed(scope, scores));
    }
}
