package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import java.util.BitSet;
import java.util.Random;

/** A batch of crops with their convolutional codes Z. It is all that {@link ConvLearner} knows of the number of axes. */
interface CodedCrops {
    /** Codes the crops that the batch now holds, with filters in rows, and writes the way down the error for each filter. */
    void code(Workspace scope, Matrix filters, double lambda, Matrix descent);

    /** The sum of the squares of each filter's codes. */
    double[] energies(Workspace scope);

    /** ‖F Z‖² with a direction in place of the filters. */
    double curvature(Workspace scope, Matrix direction);

    /** Moves the filters that cut off part of their pattern, so that they hold more of it, and returns those. */
    default BitSet slide(Workspace scope, Matrix filters) {
        return new BitSet();
    }

    /** A new matrix of so many random patches of the residuals, each of a filter's shape. */
    Matrix residualPatches(Workspace scope, int count, Random random);
}
