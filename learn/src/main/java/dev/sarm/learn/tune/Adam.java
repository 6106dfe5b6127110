package dev.sarm.learn.tune;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Unary;

/** Adam's update of one matrix, in steps that are measured in a unit of the matrix's own. */
final class Adam {
    private static final double MEAN_DECAY = 0.9;
    private static final double SQUARE_DECAY = 0.99;

    private final Workspace workspace;
    private final Matrix values;
    private final double unit;
    private final Matrix mean;
    private final Matrix squares;
    private int steps;

    Adam(Workspace workspace, Matrix values, double unit) {
        this.workspace = workspace;
        this.values = values;
        this.unit = unit;
        mean = workspace.zeros(values.rows(), values.columns());
        squares = workspace.zeros(values.rows(), values.columns());
    }

    /** Moves each value by up to about rate · unit, and overwrites the gradient. */
    void step(Matrix gradient, double rate) {
        steps++;
        workspace.addScaled(unit, gradient, 0, gradient); // Free of units, so that the squares stay in range.
        workspace.addScaled(1 - MEAN_DECAY, gradient, MEAN_DECAY, mean);
        workspace.zip(Binary.MULTIPLY, gradient, gradient, gradient);
        workspace.addScaled(1 - SQUARE_DECAY, gradient, SQUARE_DECAY, squares);
        workspace.map(Unary.SQRT, squares, gradient);
        workspace.map(Unary.RECIPROCAL_OR_ZERO, gradient, gradient);
        workspace.zip(Binary.MULTIPLY, gradient, mean, gradient);
        double unbiasing = Math.sqrt(1 - StrictMath.pow(SQUARE_DECAY, steps)) / (1 - StrictMath.pow(MEAN_DECAY, steps));
        workspace.addScaled(-rate * unit * unbiasing, gradient, 1, values);
    }
}
