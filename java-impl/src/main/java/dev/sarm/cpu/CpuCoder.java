package dev.sarm.cpu;

import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.Arrays;
import dev.sarm.ops.Binary;
import dev.sarm.spi.CodingKernel;
import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Counts;
import java.util.function.DoubleUnaryOperator;
import java.util.List;
import dev.sarm.spi.Memory;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.ScratchPool;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
/** The fused coders. One product gives a block's first correlations, and a kernel then works through its signals. */
final class CpuCoder implements CodingKernel {
    private static final int BLOCK_ROWS = 128;

    /** Fewer signals than this do not pay for packing the atoms. */
    private static final int FEW_SIGNALS = 16;

    /** A row of the Gram matrix costs about this many times less in one large product than on its own. */
    private static final int GRAM_ADVANTAGE = 10;

    /** What the lasso is taken to use, when deciding on a Gram matrix. */
    private static final int TYPICAL_SUPPORT = 20;

    private static final StopReason[] REASONS = StopReason.values();

    private final CodingProblem problem;
    private final CpuParts parts;
    
    private final int threads;
    private final Allocations memory;
    private final PackedAtoms atoms;
    private final double[] inverseNorms;
    private final int capacity;
    private final int blockRows;
    private final Memory lambdas;
    private final Memory ridges;
    private final ScratchPool<Worker> workers = new ScratchPool<>(Worker::new);
    private final BiConsumer<View, View> correlate;
private @Nullable BiConsumer<View, View> correlateSquares;

    CpuCoder(CodingProblem problem, View dictionary, long expectedSignals, CpuParts parts, int threads, Allocations memory) {
        this.problem = problem;
        this.parts = parts;
        this.threads = threads;
        this.memory = memory;
        
        int count = dictionary.rows();
        int rank = Math.min(count, dictionary.columns());
        blockRows = (int) Math.min(BLOCK_ROWS, expectedSignals);

        View units = memory.matrix(count, dictionary.columns());
        View factors = memory.matrix(count, 1);
        parts.elements().reduceRows(Reduction.NORM, dictionary, factors);
        inverseNorms = parts.read(factors);
        Arrays.setAll(inverseNorms, atom -> parts.reciprocalOrZero(inverseNorms[atom]));
        parts.write(inverseNorms, factors);
        parts.elements().zip(Binary.MULTIPLY, dictionary, factors, units);

        CodingProblem.ElasticNet net = problem instanceof CodingProblem.ElasticNet given ? given : new CodingProblem.ElasticNet(0, 0, false);
        capacity = problem instanceof CodingProblem.Pursuit pursuit ? Math.min(pursuit.sparsity(), rank) : net.ridge() > 0 ? count : rank;
        int rowsUsed = problem instanceof CodingProblem.Pursuit ? capacity - 1 : Math.min(capacity, TYPICAL_SUPPORT);
        atoms = pack(units, (double) expectedSignals * rowsUsed * GRAM_ADVANTAGE > count);
        correlate = productWith(transposed());
lambdas = perAtom(inverse -> net.lambda() * inverse);
        ridges = perAtom(inverse -> net.ridge() * inverse * inverse);
    }

    private PackedAtoms pack(View units, boolean gramPays) {
        int count = units.rows();
        int padded = Counts.roundUp(count, SparseKernels.CHUNK_VECTORS * parts.tiles().lanes());
        int stride = padded + 16; // Rows a power of two apart would share their cache sets.
        View transposed = memory.matrix(units.columns(), stride).columns(0, count);
        parts.elements().transpose(units, transposed);
        Memory gram = null;
        long gramValues = (long) count * stride;
        if (gramPays && gramValues <= Shape.MAX_SIZE && gramValues * parts.dtype().bytes() <= CpuDevice.MEMORY_BUDGET) {
            gram = memory.zeros(count, stride);
            new TiledProducts(parts, threads).syrk(1, transposed, 0, new View(gram, count, count, stride));
        }
        return new PackedAtoms(count, padded, stride, units.columns(), units.start(), transposed.start(), gram);
    }

    /** A penalty on an atom's coefficient, restated for the unit atom. */
    private Memory perAtom(DoubleUnaryOperator ofInverseNorm) {
        double[] values = new double[atoms.padded()];
        for (int atom = 0; atom < atoms.count(); atom++) {
            values[atom] = ofInverseNorm.applyAsDouble(inverseNorms[atom]);
        }
        return memory.copyOf(values);
    }

    private View transposed() {
        return new View(atoms.transposed(), atoms.dimension(), atoms.padded(), atoms.stride());
    }

    /** Writes its first argument times the matrix into its second. Both ways add in the same order. */
    private BiConsumer<View, View> productWith(View matrix) {
        if (blockRows >= FEW_SIGNALS) {
            return new PackedWeights(matrix, parts, memory)::multiply;
        }
        Memory everyRow = memory.copyOf(IntStream.range(0, matrix.rows()).toArray());
        Memory bounds = memory.copyOf(new int[] {0, matrix.rows()});
        return (in, out) -> {
            for (int row = 0; row < in.rows(); row++) {
                View sums = out.row(row).columns(0, atoms.padded());
                parts.elements().fill(0, sums);
                parts.sparse().addProduct(1, bounds, everyRow, in.row(row).start(), matrix, sums);
            }
        };
    }

    /** The product with the squares of the atoms, which only masks need. */
    private synchronized BiConsumer<View, View> correlateSquares() {
        if (correlateSquares == null) {
            View squares = memory.matrix(atoms.dimension(), atoms.padded());
            parts.elements().zip(Binary.MULTIPLY, transposed(), transposed(), squares);
            correlateSquares = productWith(squares);
        }
        return correlateSquares;
    }

    @Override
    public SparseCodes run(View signals, Optional<View> observed) {
        // A code does not depend on the rest of its block, so blocks may follow the threads.
int rows = Math.min(blockRows, Counts.pieces(signals.rows(), ThreadBudget.available(threads)));
        SparseCodes[] blocks = new SparseCodes[Counts.pieces(signals.rows(), rows)];
        ThreadBudget.run(threads, blocks.length, index -> workers.use(worker -> {
            int count = Math.min(rows, signals.rows() - index * rows);
            blocks[index] = worker.code(signals.rows(index * rows, count), observed.map(mask -> mask.rows(index * rows, count)));
        }));
        return SparseCodes.concat(List.of(blocks));
    }

    @Override
    public void close() {
        memory.close();
    }

    /** The working memory of one thread. */
    private final class Worker {
        private final View correlations = memory.matrix(blockRows + TileKernels.ROW_SLACK, atoms.stride());
        private final View norms = memory.matrix(blockRows, 1);
        private final Memory outcomes = memory.ints(2 * blockRows);
        private final Memory indices = memory.ints(Shape.of(blockRows, capacity).size());
        private final Memory values = memory.zeros(blockRows, capacity);
        private @Nullable View observedSquares;

        SparseCodes code(View signals, Optional<View> observed) {
            int rows = signals.rows();
            parts.elements().reduceRows(Reduction.NORM, signals, norms.rows(0, rows));
            correlate.accept(signals, correlations);
            CodeBlock block = new CodeBlock(rows, capacity, correlations.start(), norms.start(), outcomes, indices, values);
            if (problem instanceof CodingProblem.Pursuit pursuit) {
                parts.sparse().pursue(atoms, block, pursuit.orderRecursive(), pursuit.residual(), observed.orElse(null), observed.map(this::observedSquares).orElse(null));
            } else {
                parts.sparse().lasso(atoms, block, ((CodingProblem.ElasticNet) problem).nonNegative(), lambdas, ridges);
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
            boolean limitedByRank = problem instanceof CodingProblem.Pursuit pursuit && pursuit.sparsity() > capacity;
            for (int row = 0; row < rows; row++) {
                starts[row + 1] = starts[row] + outcome[2 * row];
                StopReason reason = REASONS[outcome[2 * row + 1]];
                reasons[row] = reason == StopReason.SPARSITY && limitedByRank ? StopReason.NO_GAIN : reason;
            }
            int[] found = parts.readInts(indices, starts[rows]);
            double[] coefficients = found.length == 0 ? new double[0] : parts.read(View.dense(values, 1, found.length));
            int[] sorted = new int[found.length];
            double[] restated = new double[found.length];
            for (int row = 0; row < rows; row++) {
                for (int i = starts[row]; i < starts[row + 1]; i++) {
                    int place = starts[row];
                    for (int j = starts[row]; j < starts[row + 1]; j++) {
                        place += (found[j] - found[i]) >>> 31; // Counting the smaller ones has no branch to mispredict.
                    }
                    sorted[place] = found[i];
                    restated[place] = coefficients[i] * inverseNorms[found[i]];
                }
            }
            Tensor stored = Tensor.of(parts.dtype(), restated, restated.length);
            return new SparseCodes(SparseMatrix.of(atoms.count(), starts, sorted, stored), List.of(reasons));
        }
    }
}
