package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Coded;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Pursuit and the lasso on rows of the Gram matrix, stored or computed as needed. One product gives a block's first
 * correlations, and a kernel then works through its signals.
 */
final class GramCoder {
    private static final int BLOCK_ROWS = 256;

    /** The correlations of a block stay in the second-level cache, beside the Gram matrix. */
    private static final int BLOCK_VALUES = 1 << 15;

    /** Fewer signals than this do not pay for packing the atoms. */
    private static final int FEW_SIGNALS = 16;

    /** A row of the Gram matrix costs about this many times less in one large product than on its own. */
    private static final int GRAM_ADVANTAGE = 10;

    /** Starting on a Gram matrix costs about as much as this many of its rows. */
    private static final int GRAM_OVERHEAD_ROWS = 200;

    /** Fewer multiply-adds than this are not worth waking a thread. */
    private static final double TASK_WORK = 2e6;

    /** What the lasso is taken to use, when deciding on a Gram matrix. */
    private static final int TYPICAL_SUPPORT = 20;

    /** Rows a power of two apart would share their cache sets. */
    private static final int STRIDE_SLACK = 16;

    private final CodingProblem problem;
    private final CpuParts parts;
    private final int threads;
    private final Allocations memory;
    private final PackedAtoms atoms;
    private final double[] inverseNorms;
    private final CodingLimits limits;
    private final int capacity;
    private final int blockRows;
    private final Memory lambdas;
    private final Memory ridges;
    private final ScratchPool<Worker> workers = new ScratchPool<>(Worker::new);
    private final BiConsumer<View, View> correlate;
    private @Nullable BiConsumer<View, View> correlateSquares;

    GramCoder(Operation.Encode operation, int threads, CpuParts parts, Allocations memory) {
        View dictionary = operation.dictionary();
        long expectedSignals = operation.expectedSignals();
        problem = operation.problem();
        this.threads = threads;
        this.parts = parts;
        this.memory = memory;
        int count = dictionary.rows();
        blockRows = Counts.roundUp(
                (int) Math.min(Math.min(BLOCK_ROWS, Math.max(96, BLOCK_VALUES / count)), expectedSignals),
                problem.together());

        int padded = padded(count, parts);
        View scales = memory.matrix(padded, 1).rows(0, count);
        inverseNorms = UnitRows.inverses(parts, UnitRows.norms(parts, dictionary, scales, "an atom"));
        parts.write(inverseNorms, scales);

        CodingProblem.ElasticNet net = problem.bounding() instanceof CodingProblem.ElasticNet given
                ? given
                : new CodingProblem.ElasticNet(0, 0, false);
        limits = CodingLimits.of(problem, dictionary);
        capacity = limits.capacity();
        PackedAtoms bare = new PackedAtoms(padded, padded + STRIDE_SLACK, dictionary, scales.start(), null, null);
        double gramRows = gramRows(operation);
        if (expectedSignals < FEW_SIGNALS && gramRows * GRAM_ADVANTAGE < 4 * count + GRAM_OVERHEAD_ROWS) {
            atoms = bare;
            correlate = (signals, out) -> parts.sparse().correlate(signals, dictionary, scales.start(), out);
        } else {
            View transposed = transposedUnits(bare);
            atoms = new PackedAtoms(
                    padded,
                    bare.stride(),
                    dictionary,
                    scales.start(),
                    transposed.start(),
                    gramRows * GRAM_ADVANTAGE > count && gramFits(count, parts) ? gram(transposed, count) : null);
            correlate = new PackedWeights(transposed, parts, memory)::multiply;
        }
        lambdas = perAtom(net.lambda(), 1);
        if (problem instanceof CodingProblem.WeightedLasso weighted) {
            View penalties = View.dense(lambdas, 1, count);
            parts.elements()
                    .zip(
                            Binary.MULTIPLY,
                            penalties,
                            View.dense(memory.copyOf(weighted.weights().forAtoms(count)), 1, count),
                            penalties);
        }
        ridges = perAtom(net.ridge(), 2);
    }

    private static int padded(int count, CpuParts parts) {
        return Counts.roundUp(count, SparseKernels.CHUNK_VECTORS * parts.tiles().lanes());
    }

    /** About how many rows of the Gram matrix the expected signals will ask for. */
    static double gramRows(Operation.Encode operation) {
        int capacity =
                CodingLimits.of(operation.problem(), operation.dictionary()).capacity();
        return (double) operation.expectedSignals()
                / operation.problem().together()
                * (operation.problem().bounding() instanceof CodingProblem.Pursuit
                        ? capacity - 1
                        : Math.min(capacity, TYPICAL_SUPPORT));
    }

    static boolean gramFits(int count, CpuParts parts) {
        long values = (long) count * (padded(count, parts) + STRIDE_SLACK);
        return values <= Shape.MAX_SIZE && values * parts.dtype().bytes() <= Device.HEAP_BUDGET;
    }

    private View transposedUnits(PackedAtoms bare) {
        View padded = memory.matrix(bare.dimension(), bare.stride()).columns(0, bare.padded());
        View used = padded.columns(0, bare.count());
        parts.elements().transpose(bare.given(), used);
        parts.elements().zip(Binary.MULTIPLY, used, new View(bare.scales(), used.rows(), used.columns(), 0), used);
        return padded;
    }

    private Memory gram(View transposed, int count) {
        View gram = memory.matrix(count, transposed.stride()).columns(0, count);
        new TiledProducts(parts, threads).syrk(new Operation.Syrk(1, transposed.columns(0, count), 0, gram));
        return gram.start();
    }

    /** A penalty on a power of each atom's coefficient, restated for the unit atom. */
    private Memory perAtom(double penalty, int power) {
        View values = memory.matrix(1, atoms.padded());
        View scales = View.dense(atoms.scales(), 1, atoms.padded());
        parts.elements().fill(penalty, values);
        for (int factor = 0; factor < power; factor++) {
            parts.elements().zip(Binary.MULTIPLY, values, scales, values);
        }
        return values.start();
    }

    /** The product with the squares of the atoms, which only masks need. */
    private synchronized BiConsumer<View, View> correlateSquares() {
        if (correlateSquares == null) {
            View squares = transposedUnits(atoms);
            parts.elements().zip(Binary.MULTIPLY, squares, squares, squares);
            correlateSquares = new PackedWeights(squares, parts, memory)::multiply;
        }
        return correlateSquares;
    }

    BlockCodes run(View signals, Optional<View> observed) {
        // A code does not depend on the rest of its block, so blocks may follow the threads.
        double work = (double) signals.rows() * atoms.padded() * (atoms.dimension() + 16.0 * capacity);
        int sharing = (int) Math.min(ThreadBudget.available(threads), 1 + work / TASK_WORK);
        int rows = Math.min(blockRows, Counts.roundUp(Math.ceilDiv(signals.rows(), sharing), problem.together()));
        SparseCodes[] blocks = new SparseCodes[Math.ceilDiv(signals.rows(), rows)];
        BitSet unresolved = new BitSet();
        ThreadBudget.run(
                threads,
                blocks.length,
                index -> workers.use(worker -> {
                    int count = Math.min(rows, signals.rows() - index * rows);
                    blocks[index] = worker.code(
                            signals.rows(index * rows, count), observed.map(mask -> mask.rows(index * rows, count)));
                    if (!worker.unresolved.isEmpty()) {
                        synchronized (unresolved) {
                            worker.unresolved.stream().forEach(row -> unresolved.set(index * rows + row));
                        }
                    }
                }));
        return new BlockCodes(List.of(blocks), unresolved);
    }

    /** The working memory of one thread. */
    private final class Worker {
        private final View correlations =
                memory.matrix(blockRows + (atoms.transposed() == null ? 0 : TileKernels.ROW_SLACK), atoms.stride());
        private final View norms = memory.matrix(blockRows, 1);
        private final Memory outcomes = memory.ints(2 * blockRows);
        private final Memory indices = memory.ints(Shape.of(blockRows, capacity).size());
        private final Memory values = memory.zeros(blockRows, capacity);
        /** Among the signals of its last block. */
        private final BitSet unresolved = new BitSet();

        private @Nullable View observedSquares;

        SparseCodes code(View signals, Optional<View> observed) {
            int rows = signals.rows();
            UnitRows.norms(parts, signals, norms.rows(0, rows), "a signal");
            correlate.accept(signals, correlations);
            CodeBlock block = new CodeBlock(
                    rows, problem.together(), capacity, correlations.start(), norms.start(), outcomes, indices, values);
            if (problem.bounding() instanceof CodingProblem.Pursuit pursuit) {
                parts.sparse()
                        .pursue(
                                atoms,
                                block,
                                pursuit.orderRecursive(),
                                pursuit.residual(),
                                observed.orElse(null),
                                observed.map(this::observedSquares).orElse(null));
            } else {
                double residual = CodingProblem.WeightedLasso.of(problem).residual();
                parts.sparse()
                        .lasso(
                                atoms,
                                block,
                                new LassoTerms(!problem.signed(), lambdas, ridges, residual),
                                observed.orElse(null));
            }
            return collect(rows);
        }

        private Memory observedSquares(View observed) {
            if (observedSquares == null) {
                observedSquares = memory.matrix(blockRows + TileKernels.ROW_SLACK, atoms.stride());
            }
            correlateSquares().accept(observed, observedSquares);
            return observedSquares.start();
        }

        /** Sorts each signal's atoms, and restates its coefficients for the atoms as they were given. */
        private SparseCodes collect(int rows) {
            int[] outcome = parts.readInts(outcomes, 2 * rows);
            int[] starts = new int[rows + 1];
            StopReason[] reasons = new StopReason[rows];
            unresolved.clear();
            for (int row = 0; row < rows; row++) {
                starts[row + 1] = starts[row] + outcome[2 * row];
                reasons[row] = limits.reason(outcome[2 * row + 1]);
                unresolved.set(row, outcome[2 * row + 1] >= Coded.UNRESOLVED);
            }
            int[] found = parts.readInts(indices, starts[rows]);
            double[] coefficients = found.length == 0 ? new double[0] : parts.read(View.dense(values, 1, found.length));
            int[] sorted = new int[found.length];
            double[] restated = new double[found.length];
            for (int i = 0; i < found.length; i++) {
                coefficients[i] *= inverseNorms[found[i]];
            }
            for (int row = 0; row < rows; row++) {
                Code.putInOrder(found, coefficients, starts[row], starts[row + 1], sorted, restated, starts[row]);
            }
            Tensor stored = Tensor.of(parts.dtype(), restated, restated.length);
            return new SparseCodes(SparseMatrix.of(atoms.count(), starts, sorted, stored), List.of(reasons));
        }
    }
}
