package dev.sarm.cpu;

import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** The sweeps over a dictionary's atoms. Each atom sees the changes to those before it, so the work on one is what is cut up. */
record AtomSweeps(CpuParts parts, int threads) {
    /** The residual values that one task visits for an atom, on average. */
    private static final int TASK_VALUES = 1 << 12;

    /** The codes that one task sweeps stay in its cache. */
    private static final int TILE_VALUES = 1 << 14;

    void refit(Operation.RefitAtoms operation) {
        try (Allocations memory = new Allocations(parts)) {
            ThreadBudget.run(threads, 1, keepingItsCore -> new Refit(operation, memory).sweep());
        }
    }

    /** A task owns a range of signals. In one visit it takes the last atom's change off their residuals, and weighs them for the next. */
    private final class Refit {
        private final SparseView users;
        private final View residuals;
        private final View atoms;
        private final int ranges;

        /** For each atom, where its users in each range begin, and last where they end. */
        private final int[] bounds;

        private final Memory residentBounds;

        /** ‖g‖ for each atom. */
        private final double[] weights;

        private final View partials;
        private final View before;
        private final Normalizer direction;
        private final Combination sum;

        Refit(Operation.RefitAtoms operation, Allocations memory) {
            users = operation.users();
            residuals = operation.residuals();
            atoms = operation.atoms();
            ranges = Math.max(1, users.nonZeros() / atoms.rows() / Math.ceilDiv(TASK_VALUES, atoms.columns()));
            bounds = new int[atoms.rows() * (ranges + 1)];
            int[] starts = parts.readInts(users.starts(), users.rows() + 1);
            View norms = memory.matrix(atoms.rows(), 1);
            ThreadBudget.run(
                    ranges == 1 ? 1 : threads,
                    atoms.rows(),
                    atom -> survey(atom, starts[atom], starts[atom + 1], norms.row(atom)));
            weights = parts.read(norms);
            residentBounds = memory.copyOf(bounds);
            // The spare values keep the tasks off each other's cache lines.
            partials = memory.matrix(ranges, atoms.columns() + 32).columns(0, atoms.columns());
            before = memory.matrix(1, atoms.columns());
            direction = new Normalizer(memory, atoms.columns(), operation.constraint());
            sum = new Combination(memory, ranges);
            parts.elements().fill(1, sum.weights);
        }

        private void survey(int atom, int from, int to, View norm) {
            int[] signals =
                    ranges == 1 ? new int[0] : parts.readInts(users.indices().plus(from), to - from);
            for (int range = 0; range < ranges; range++) {
                int found = Arrays.binarySearch(signals, (int) ((long) range * residuals.rows() / ranges));
                bounds[atom * (ranges + 1) + range] = from + (found < 0 ? -found - 1 : found);
            }
            bounds[atom * (ranges + 1) + ranges] = to;
            if (to > from) {
                parts.elements()
                        .reduceRows(Reduction.NORM, View.dense(users.values().plus(from), 1, to - from), norm);
            }
        }

        void sweep() {
            int changed = -1;
            for (int atom = 0; atom < atoms.rows(); atom++) {
                if (parts.reciprocalOrZero(weights[atom]) != 0) {
                    visit(changed, atom);
                    changed = turn(atom) ? atom : -1;
                }
            }
            visit(changed, -1);
        }

        /** Either atom may be −1, for none. */
        private void visit(int changed, int next) {
            ThreadBudget.run(threads, ranges, range -> {
                if (changed >= 0) {
                    int at = changed * (ranges + 1) + range;
                    parts.sparse()
                            .replaceAtom(
                                    bounds[at + 1] - bounds[at],
                                    users.indices().plus(bounds[at]),
                                    users.values().plus(bounds[at]),
                                    before.start(),
                                    atoms.row(changed).start(),
                                    residuals);
                }
                if (next >= 0) {
                    parts.elements().fill(0, partials.row(range));
                    parts.sparse()
                            .addProduct(
                                    1 / weights[next],
                                    residentBounds.plus(next * (ranges + 1) + range),
                                    users.indices(),
                                    users.values(),
                                    residuals,
                                    partials.row(range));
                }
            });
        }

        /** Turns an atom to gᵀE / ‖g‖, which has the units of the signals and so cannot overflow. */
        private boolean turn(int atom) {
            parts.elements().addScaled(1, atoms.row(atom), 0, before);
            parts.elements().addScaled(weights[atom], before, 0, direction.row);
            sum.add(1, partials, direction.row);
            return direction.writeTo(atoms.row(atom));
        }
    }

    void descend(Operation.DescendAtoms operation) {
        View atoms = operation.atoms();
        try (Allocations memory = new Allocations(parts)) {
            Normalizer direction = new Normalizer(memory, atoms.columns(), operation.constraint());
            Combination others = new Combination(memory, atoms.rows());
            for (int atom = 0; atom < atoms.rows(); atom++) {
                parts.elements().addScaled(1, operation.codeGram().row(atom), 0, others.weights);
                parts.elements().fill(0, others.weights.columns(atom, 1));
                parts.elements().addScaled(1, operation.codeSignals().row(atom), 0, direction.row);
                others.add(-1, atoms, direction.row);
                direction.writeTo(atoms.row(atom));
            }
        }
    }

    /** Signals are independent here, so each task makes all its sweeps over a tile of them. */
    void descendCodes(Operation.DescendCodes operation) {
        int atoms = operation.users().rows();
        int width = Counts.roundUp(
                Math.ceilDiv(TILE_VALUES, atoms),
                SparseKernels.CHUNK_VECTORS * parts.tiles().lanes());
        try (Allocations memory = new Allocations(parts)) {
            Combination lateral = new Combination(memory, atoms);
            View zeros = memory.matrix(1, width);
            ScratchPool<View> tiles = new ScratchPool<>(() -> memory.matrix(atoms + 1, width));
            ThreadBudget.runPieces(
                    threads,
                    operation.users().columns(),
                    width,
                    (first, count) -> tiles.use(tile -> {
                        View users = tile.block(0, atoms, 0, count);
                        View wanted = tile.block(atoms, 1, 0, count);
                        parts.elements().addScaled(1, operation.users().columns(first, count), 0, users);
                        for (int step = 0; step < operation.sweeps() * atoms; step++) {
                            int atom = step % atoms;
                            parts.elements().addScaled(1, operation.drive().block(atom, 1, first, count), 0, wanted);
                            lateral.add(1, operation.lateral().row(atom), users, wanted);
                            parts.elements().zip(Binary.MAX, wanted, zeros.columns(0, count), users.row(atom));
                        }
                        parts.elements()
                                .addScaled(1, users, 0, operation.users().columns(first, count));
                    }));
        }
    }

    /** A weight for each of so many rows. */
    private final class Combination {
        final View weights;
        private final Memory bounds;
        private final Memory everyRow;

        Combination(Allocations memory, int count) {
            weights = memory.matrix(1, count);
            bounds = memory.copyOf(new int[] {0, count});
            everyRow = memory.copyOf(IntStream.range(0, count).toArray());
        }

        void add(double alpha, View rows, View out) {
            add(alpha, weights, rows, out);
        }

        void add(double alpha, View otherWeights, View rows, View out) {
            parts.sparse().addProduct(alpha, bounds, everyRow, otherWeights.start(), rows, out);
        }
    }

    /** A row on its way to unit norm. */
    private final class Normalizer {
        final View row;
        private final View norm;

        /** Zeros, where no value may be below them. */
        private final Optional<View> floor;

        Normalizer(Allocations memory, int length, AtomConstraint constraint) {
            floor = constraint == AtomConstraint.NON_NEGATIVE
                    ? Optional.of(memory.matrix(1, length))
                    : Optional.empty();
            row = memory.matrix(1, length);
            norm = memory.matrix(1, 1);
        }

        /** Returns false, and leaves the atom, if the row is zero. */
        boolean writeTo(View atom) {
            floor.ifPresent(zeros -> parts.elements().zip(Binary.MAX, row, zeros, row));
            parts.elements().reduceRows(Reduction.NORM, row, norm);
            double factor = parts.reciprocalOrZero(parts.read(norm)[0]);
            if (factor > 0) {
                parts.elements().addScaled(factor, row, 0, atom);
            }
            return factor > 0;
        }
    }
}
