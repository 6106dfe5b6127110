package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Unary;

/** The function φ of an S-DSN's hidden units. */
enum Activation {
    SIGMOID {
        @Override
        void apply(Workspace workspace, Matrix values, Matrix zero) {
            workspace.map(Unary.SIGMOID, values, values);
        }

        @Override
        void slope(Workspace workspace, Matrix hidden, Matrix out) {
            workspace.zip(Binary.MULTIPLY, hidden, hidden, out);
            workspace.addScaled(1, hidden, -1, out);
        }
    },
    RELU {
        @Override
        void apply(Workspace workspace, Matrix values, Matrix zero) {
            workspace.zip(Binary.MAX, values, zero, values);
        }

        @Override
        void slope(Workspace workspace, Matrix hidden, Matrix out) {
            workspace.map(Unary.STEP, hidden, out);
        }
    };

    /**
     * Replaces each value by φ of it.
     *
     * @param zero a matrix that holds the number 0
     */
    abstract void apply(Workspace workspace, Matrix values, Matrix zero);

    /** Writes φ(X Wᵀ). */
    void respond(Workspace scope, Matrix inputs, Matrix lower, Matrix out) {
        scope.gemm(Product.A_BT, 1, inputs, lower, 0, out);
        apply(scope, out, scope.row(0));
    }

    /** Writes φ′, from the values of φ. */
    abstract void slope(Workspace workspace, Matrix hidden, Matrix out);
}
