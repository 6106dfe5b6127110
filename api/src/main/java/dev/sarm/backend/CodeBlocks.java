package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The blocks of codes that a group penalty takes or leaves: those of one group of signals for one group of atoms. Rows hold
 * the first signal of every group, then the second of every group, and so on.
 */
final class CodeBlocks {
    private final int[] groupOfAtom;
    private final int groups;

    /** (atoms, groups) and its transpose, with a 1 where an atom is in a group. */
    private final SparseRows memberships;

    private final SparseRows members;

    CodeBlocks(Workspace workspace, int[] groupOfAtom) {
        this.groupOfAtom = groupOfAtom;
        int atoms = groupOfAtom.length;
        groups = Arrays.stream(groupOfAtom).max().orElseThrow() + 1;
        memberships = workspace
                .sparse()
                .upload(SparseMatrix.of(
                        groups,
                        IntStream.rangeClosed(0, atoms).toArray(),
                        groupOfAtom,
                        Tensor.table(atoms, 1, (i, j) -> 1).reshape(atoms)));
        members = workspace.sparse().transposed(memberships);
    }

    /** For each atom, the Euclidean norm of its group's values. */
    double[] groupNorms(double[] values) {
        double[] norms = new double[groups];
        for (int atom = 0; atom < values.length; atom++) {
            norms[groupOfAtom[atom]] = Math.hypot(norms[groupOfAtom[atom]], values[atom]);
        }
        return Arrays.stream(groupOfAtom).mapToDouble(group -> norms[group]).toArray();
    }

    /** Room to work on so many groups of {@code width} signals each. */
    final class Norms {
        private final Workspace scope;
        private final int width;
        private final SparseRows ones;
        private final Matrix norms;
        private final Matrix byAtom;
        private final Matrix byGroup;

        Norms(Workspace scope, int count, int width) {
            this.scope = scope;
            this.width = width;
            ones = scope.sparse().upload(SparseMatrix.of(Tensor.table(1, width, (i, j) -> 1)));
            norms = scope.zeros(count, groupOfAtom.length);
            byAtom = groups < groupOfAtom.length ? scope.zeros(groupOfAtom.length, count) : norms;
            byGroup = groups < groupOfAtom.length ? scope.zeros(groups, count) : norms;
        }

        /**
         * For each group of signals and each atom, the norm of their block. The next call overwrites the result.
         *
         * @param scratch of the codes' shape, and perhaps the codes themselves
         */
        Matrix of(Matrix codes, Matrix scratch) {
            scope.zip(Binary.MULTIPLY, codes, codes, width == 1 ? norms : scratch);
            if (width > 1) {
                scope.fill(0, norms);
                scope.sparse().addProduct(1, ones, bySignal(scratch), flat(norms));
            }
            if (groups < groupOfAtom.length) {
                scope.transpose(norms, byAtom);
                scope.fill(0, byGroup);
                scope.sparse().addProduct(1, members, byAtom, byGroup);
                scope.fill(0, byAtom);
                scope.sparse().addProduct(1, memberships, byGroup, byAtom);
                scope.transpose(byAtom, norms);
            }
            scope.map(Unary.SQRT, norms, norms);
            return norms;
        }

        /** out = function(rows, the row of {@code perGroup} for each row's group). */
        void zip(Binary function, Matrix rows, Matrix perGroup, Matrix out) {
            scope.zip(function, bySignal(rows), flat(perGroup), bySignal(out));
        }

        private Matrix bySignal(Matrix rows) {
            return rows.reshape(width, rows.rows() / width * rows.columns());
        }

        private Matrix flat(Matrix rows) {
            return rows.reshape(1, rows.rows() * rows.columns());
        }
    }
}
