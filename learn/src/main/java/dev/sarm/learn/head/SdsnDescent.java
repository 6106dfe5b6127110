package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import java.util.OptionalDouble;
import java.util.function.LongConsumer;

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

    /** Improves the module's lower weights, and leaves it with the readout that is best for them. */
    void run(Workspace workspace, SdsnModule module, LongConsumer done) {
        Matrix lower = module.lower;
        Matrix gradient = workspace.zeros(lower.rows(), lower.columns());
        Matrix move = workspace.zeros(lower.rows(), lower.columns());
        double change = FIRST_CHANGE;
        double best = Double.POSITIVE_INFINITY;
        int steps = epochs * solveEvery;
        for (int step = 0; step <= steps; step++) {
            if (step % solveEvery == 0) {
                module.solve();
                done.accept(1);
            }
            double value = module.gradient(gradient);
            if (fixedStep.isPresent()) {
                workspace.addScaled(step < steps ? -fixedStep.getAsDouble() : 0, gradient, 1, lower);
            } else if (value > best && step == steps) {
                workspace.addScaled(-1, move, 1, lower);
                module.solve();
            } else if (value > best) {
                workspace.addScaled(-0.75, move, 1, lower);
                workspace.addScaled(0.25, move, 0, move);
                change /= 2;
            } else if (step < steps) {
                double effect = module.effectOf(gradient);
                workspace.addScaled(effect > 0 ? -change / effect : 0, gradient, MOMENTUM, move);
                workspace.addScaled(1, move, 1, lower);
                best = value;
                change *= GROWTH;
            }
        }
    }
}
