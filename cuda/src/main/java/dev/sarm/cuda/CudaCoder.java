package dev.sarm.cuda;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Coded;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The fused coders. One product gives a batch's first correlations, and a block of threads then codes each signal. */
final class CudaCoder implements Kernel.Coder {
    private static final int ATOMS_PER_THREAD = 8;
    private static final int MOST_THREADS = 256;

    /** More blocks than this do not run at once on a multiprocessor. */
    private static final int BLOCKS_PER_PROCESSOR = 24;

    /** What a kernel declares for itself, at most. */
    private static final int OWN_SHARED_BYTES = 1024;

    /** A row of the Gram matrix costs about this many times less in one large product than on its own. */
    private static final int GRAM_ADVANTAGE = 10;

    private final CudaDevice device;
    private final CodingProblem problem;
    private final CodingLimits limits;
    private final Scratch memory;
    private final int count;
    private final int threads;
    private final int stride;
    private final View transposed;
    private final boolean hasGram;

    /** The struct {@code Atoms}. */
    private final List<Object> atoms;

    CudaCoder(CudaDevice device, Operation.Encode operation, Scratch memory) {
        View dictionary = operation.dictionary();
        this.device = device;
        problem = operation.problem();
        this.memory = memory;
        limits = CodingLimits.of(problem, dictionary);
        count = dictionary.rows();
        threads = Math.min(MOST_THREADS, Counts.roundUp(Math.ceilDiv(count, ATOMS_PER_THREAD), Grid.WARP));
        stride = Counts.roundUp(count, ATOMS_PER_THREAD * threads);
        View scales = memory.zeros(stride, 1).rows(0, count);
        device.reduceRows(Reduction.NORM, dictionary, scales);
        CodingLimits.requireFiniteNorms(download(scales).firstNonFinite() < 0, "an atom", device.dtype);
        device.map(Unary.RECIPROCAL_OR_ZERO, scales, scales);
        transposed = memory.zeros(dictionary.columns(), stride);
        View units = transposed.columns(0, count);
        device.transpose(dictionary, units);
        device.zip(Binary.MULTIPLY, units, new View(scales.start(), units.rows(), count, 0), units);
        long gramValues = (long) count * stride;
        hasGram = (double) operation.expectedSignals() * limits.capacity() * GRAM_ADVANTAGE > count
                && gramValues <= Math.min(Shape.MAX_SIZE, device.memoryBudget() / 2 / device.dtype.bytes());
        View gram = hasGram ? memory.zeros(count, stride).columns(0, count) : Kernels.NO_VIEW;
        if (hasGram) {
            device.syrk(1, units, 0, gram);
        }
        atoms = List.of(transposed.start(), gram.start(), scales.start(), dictionary.columns(), stride);
    }

    private Tensor download(View column) {
        return Tensor.build(device.dtype, Shape.of(column.rows()), values -> device.download(column, values));
    }

    @Override
    public Coded run(View signals, Optional<View> observed) {
        return Scratch.handOver(device, kept -> {
            int size = Counts.evenSize(signals.rows(), device.blockRows(stride));
            Memory overflowed = kept.flag();
            List<CudaCodes.Batch> batches = new ArrayList<>();
            for (int next = 0, rows; next < signals.rows(); next += rows) {
                rows = Math.min(size, signals.rows() - next);
                try (Scratch scratch = new Scratch(device)) {
                    Batch batch = new Batch(signals.rows(next, rows), overflowed, scratch, kept);
                    batch.code(observed.isPresent() ? observed.get().rows(next, rows) : Kernels.NO_VIEW);
                    batches.add(new CudaCodes.Batch(
                            next, rows, batch.struct, device.card.transfers.downloadInts(batch.outcomes, 2 * rows)));
                }
            }
            CodingLimits.requireFiniteNorms(!device.isSet(overflowed), "a signal", device.dtype);
            return new CudaCodes(device, limits, count, batches, kept);
        });
    }

    @Override
    public void close() {
        memory.close();
    }

    /** Signals with their correlations, and room for their codes. */
    private final class Batch {
        private final Scratch scratch;
        private final int rows;
        private final long capacity = limits.capacity();
        private final Memory outcomes;

        /** The struct {@code Batch}. */
        private final List<Object> struct;

        /** The codes go into memory that is kept for longer than the scratch. */
        Batch(View signals, Memory overflowed, Scratch scratch, Scratch kept) {
            this.scratch = scratch;
            rows = signals.rows();
            View norms = scratch.matrix(rows, 1);
            device.reduceRows(Reduction.NORM, signals, norms);
            outcomes = kept.ints(2L * rows);
            struct = List.of(
                    product(signals, transposed),
                    norms.start(),
                    overflowed,
                    outcomes,
                    kept.ints(rows * capacity),
                    kept.values(rows * capacity),
                    rows,
                    limits.capacity());
        }

        private Memory product(View left, View right) {
            View product = scratch.matrix(rows, stride);
            device.gemm(Product.A_B, 1, left, right, 0, product);
            return product.start();
        }

        void code(View observed) {
            long rowBytes = (long) stride * device.dtype.bytes();
            if (problem instanceof CodingProblem.Pursuit pursuit) {
                Memory squares = observed.rows() == 0 ? Kernels.NULL : observedSquares(observed);
                List<Object> settings = List.of(
                        observed.start(), squares, pursuit.residual(), observed.stride(), pursuit.orderRecursive());
                long inRegisters = (long) ATOMS_PER_THREAD * threads * device.dtype.bytes();
                long bytes = capacity * (2 * Double.BYTES + Integer.BYTES + rowBytes) - inRegisters;
                if (bytes <= device.card.gpu.mostSharedBytes - OWN_SHARED_BYTES) {
                    device.kernels.run(
                            "pursueInSharedMemory", new Grid(rows, threads, (int) bytes), atoms, struct, settings);
                } else {
                    runWithStates("pursue", settings, bytes);
                }
            } else if (problem instanceof CodingProblem.ElasticNet net) {
                long bytes = rowBytes * (hasGram ? 1 : capacity + 2)
                        + capacity * ((capacity + 4) * Double.BYTES + Integer.BYTES);
                runWithStates("lasso", List.of(net.lambda(), net.ridge(), net.nonNegative()), bytes);
            }
        }

        /** Each atom's squared norm over each signal's known values. */
        private Memory observedSquares(View observed) {
            View squares = scratch.matrix(transposed.rows(), stride);
            device.zip(Binary.MULTIPLY, transposed, transposed, squares);
            return product(observed, squares);
        }

        /** Gives each block a state in the card's memory, which serves one signal after another. */
        private void runWithStates(String kernel, List<Object> settings, long leastBytes) {
            long bytes = (leastBytes + 127) / 128 * 128;
            int most = Math.min(rows, BLOCKS_PER_PROCESSOR * device.card.gpu.processors);
            int blocks = (int) Math.max(1, Math.min(most, device.memoryBudget() / 8 / bytes));
            device.kernels.run(
                    kernel, new Grid(blocks, threads), atoms, struct, settings, scratch.bytes(blocks * bytes), bytes);
        }
    }
}
