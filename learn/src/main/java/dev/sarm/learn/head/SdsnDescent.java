package dev.sarm.learn.head;

import java.util.function.LongConsumer;
import dev.sarm.backend.Matrix;
import java.util.OptionalDouble;
import dev.sarm.ops.Product;
import dev.sarm.learn.support.Rows;
import dev.sarm.backend.Workspace;
/**
 * Gradient descent on an S-DSN module's lower weights. By default a step has momentum, and is scaled to change the units'
 * inputs by a set amount; a step that raises the objective is cut back.
 *
 * @param solveEvery after how many steps U is solved again
 * @param fixedStep the paper's ε, in place of the default
 */
record SdsnDescent(int epochs, int solveEvery, OptionalDouble fixedStep) {
    private static final double FIRST_CHANGE = 0.1;
    private static final double MOMENTUM = 0.5;
    private static final double GROWTH = 1.05;

    /**
     * Improves W in place, and writes the readout that is best for it.
     *
     * @param probe some of the inputs, to measure steps on
     */
    void run(Workspace workspace, SdsnObjective objective, SdsnObjective.Batches batches, Matrix probe, Matrix lower, SdsnObjective.Readout readout, LongConsumer done) {
        try (Workspace scope = workspace.scope()) {
            Matrix gradient = scope.zeros(lower.rows(), lower.columns());
            Matrix move = scope.zeros(lower.rows(), lower.columns());
            double change = FIRST_CHANGE;
            double best = Double.POSITIVE_INFINITY;
            int steps = epochs * solveEvery;
            for (int step = 0; step <= steps; step++) {
                if (step % solveEvery == 0) {
                    objective.solve(scope, batches, lower, readout);
                    done.accept(1);
                }
                double value = objective.gradient(scope, batches, lower, readout, gradient);
                if (fixedStep.isEmpty() && value > best) {
                    scope.addScaled(-1, move, 1, lower);
                    if (step == steps) {
                        objective.solve(scope, batches, lower, readout);
                    } else {
                        scope.addScaled(0.25, move, 0, move);
                        scope.addScaled(1, move, 1, lower);
                        change /= 2;
                    }
                } else if (step < steps) {
                    best = value;
                    double factor = fixedStep.orElse(0);
                    if (fixedStep.isEmpty()) {
                        double effect = effect(scope, probe, gradient);
                        factor = effect > 0 ? change / effect : 0;
                        change *= GROWTH;
                    }
                    scope.addScaled(-factor, gradient, fixedStep.isEmpty() ? MOMENTUM : 0, move);
                    scope.addScaled(1, move, 1, lower);
                }
            }
        }
    }

    /** The typical change of a unit's input when the weights move by so much. */
    private static double effect(Workspace workspace, Matrix probe, Matrix move) {
        try (Workspace scope = workspace.scope()) {
            return Rows.typicalNorm(scope, scope.multiply(Product.A_BT, probe, move)) / Math.sqrt(move.rows());
        }
    }
}
