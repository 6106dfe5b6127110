package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Tensor;
import java.util.stream.IntStream;

/**
 * What a head minimises for one sample, given its scores s and targets t, which are 1 for its class and -1 for the
 * rest. Each is scaled to a curvature of at most 1, and has a gradient of the form link(s) − t.
 */
enum Loss {
    /** ½ ‖s − t‖². */
    RIDGE {
        @Override
        void link(Workspace workspace, Matrix scores, Matrix targets, Matrix one, Matrix column) {}
    },

    /** ½ ‖max(0, 1 − t s)‖², each class against the rest. The link is t min(t s, 1). */
    SQUARED_HINGE {
        @Override
        void link(Workspace workspace, Matrix scores, Matrix targets, Matrix one, Matrix column) {
            workspace.zip(Binary.MULTIPLY, scores, targets, scores);
            workspace.zip(Binary.MIN, scores, one, scores);
            workspace.zip(Binary.MULTIPLY, scores, targets, scores);
        }
    },

    /** Twice the cross-entropy. The link is 2 softmax(s) − 1. */
    SOFTMAX {
        @Override
        void link(Workspace workspace, Matrix scores, Matrix targets, Matrix one, Matrix column) {
            workspace.reduceRows(Reduction.MAX, scores, column);
            workspace.zip(Binary.SUBTRACT, scores, column, scores);
            workspace.map(Unary.EXP, scores, scores);
            workspace.reduceRows(Reduction.SUM, scores, column);
            workspace.zip(Binary.DIVIDE, scores, column, scores);
            workspace.addScaled(2, scores, 0, scores);
            workspace.zip(Binary.SUBTRACT, scores, one, scores);
        }
    };

    /** A row of targets for each sample's class. */
    static Tensor targets(int[] samples, int classes) {
        return Tensor.table(samples.length, classes, (row, column) -> samples[row] == column ? 1 : -1);
    }

    static Tensor targets(Labels labels) {
        return targets(
                IntStream.range(0, labels.count()).map(labels::classOf).toArray(),
                labels.classes().size());
    }

    /**
     * Replaces the scores by link(scores).
     *
     * @param one a matrix that holds the number 1
     * @param column scratch with a row for each sample
     */
    abstract void link(Workspace workspace, Matrix scores, Matrix targets, Matrix one, Matrix column);
}
