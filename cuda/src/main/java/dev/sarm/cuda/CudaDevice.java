package dev.sarm.cuda;

import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Device;
import dev.sarm.spi.Element;
import dev.sarm.spi.Fusions;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** The operations on the card, in one precision. Most only join its queue, and return at once. */
final class CudaDevice implements Device {
    /** Algorithms hold a dozen blocks or so, and those must leave most of the card free. */
    private static final int BLOCKS_IN_MEMORY = 64;

    private static final int MOST_BLOCK_VALUES = 1 << 28;

    final Card card;
    final DType dtype;
    final Kernels kernels;
    private final boolean tf32;
    private final CudaSparse sparse;
    private final CudaSpectra spectra;

    CudaDevice(Card card, DType dtype, boolean tf32) {
        this.card = card;
        this.dtype = dtype;
        this.tf32 = tf32;
        kernels = card.kernels(dtype);
        sparse = new CudaSparse(this);
        spectra = new CudaSpectra(this);
    }

    /** Waits for an int on the card, and tells whether it is other than 0. */
    boolean isSet(Memory flag) {
        return card.transfers.downloadInts(flag, 1)[0] != 0;
    }

    @Override
    public int blockRows(int columns) {
        long values = Long.highestOneBit(card.gpu.capacity / BLOCKS_IN_MEMORY / dtype.bytes());
        return (int) Math.max(1, Math.min(values, MOST_BLOCK_VALUES) / Math.max(1, columns));
    }

    @Override
    public long memoryBudget() {
        return card.gpu.capacity / 2;
    }

    @Override
    public long cacheBudget() {
        return card.gpu.freeAtStart / 2;
    }

    @Override
    public Fusions fusions() {
        return new Fusions()
                .offer(
                        Operation.Convolve.class,
                        op -> op.convolution().rectified(),
                        op -> Scratch.handOver(this, memory -> new CudaConvolution(this, op.convolution(), memory)))
                .offer(Operation.GemmEach.class, op -> () -> card.blas.gemmEach(dtype, tf32, op))
                .offer(Operation.Syrk.class, op -> () -> syrk(op.alpha(), op.a(), op.beta(), op.c()))
                .offer(
                        Operation.Encode.class,
                        op -> op.problem() instanceof CodingProblem.Pursuit
                                || op.problem() instanceof CodingProblem.ElasticNet,
                        op -> Scratch.handOver(this, memory -> new CudaCoder(this, op, memory)))
                .offer(
                        Operation.Shrink.class,
                        op -> () -> kernels.run(
                                "armStep",
                                Grid.writing(op.codes()),
                                op.thresholds(),
                                op.drive(),
                                op.lateral().orElse(Kernels.NO_VIEW),
                                op.codes()))
                .offer(
                        Operation.KeepLargest.class,
                        op -> () -> kernels.run(
                                "keepLargest", new Grid(op.rows().rows(), Grid.WARP), op.count(), op.rows()))
                .offer(
                        Operation.TransposeSparse.class,
                        op -> op.in().nonZeros() > 0,
                        op -> () -> card.sparse.transpose(this, op.in(), op.out()))
                .offer(
                        Operation.RefitAtoms.class,
                        op -> op.constraint() == AtomConstraint.UNIT,
                        op -> () -> sparse.refitAtoms(op.users(), op.residuals(), op.atoms()))
                .offer(
                        Operation.DescendAtoms.class,
                        op -> op.constraint() == AtomConstraint.UNIT,
                        op -> () -> sparse.descendAtoms(op.codeGram(), op.codeSignals(), op.atoms()))
                .offer(
                        Operation.StepCodes.class,
                        op -> CudaCodeStep.suits(op.bank())
                                && CudaCodeStep.tiling(op.bank(), dtype).isPresent(),
                        op -> Scratch.handOver(this, memory -> new CudaCodeStep(this, op.bank(), memory)))
                .offer(
                        Operation.FilterGradient.class,
                        op -> CudaCodeStep.suits(op.bank()),
                        op -> () -> CudaCodeStep.filterGradient(this, op.bank(), op.codes(), op.canvases(), op.out()))
                .offer(
                        Operation.AdvanceSolve.class,
                        op -> op.canvas().rank() == 3,
                        op -> () -> spectra.advanceSolve(op));
    }

    @Override
    public Memory allocate(Element element, int count) {
        return card.gpu.zeros(
                count,
                switch (element) {
                    case VALUE -> dtype.bytes();
                    case INT -> Integer.BYTES;
                    case BYTE -> 1;
                });
    }

    /** The bytes of a transfer as a buffer of the kind that matches the other. */
    private Buffer viewed(ByteBuffer bytes, Buffer other) {
        return other instanceof ByteBuffer
                ? bytes
                : other instanceof IntBuffer ? bytes.asIntBuffer() : dtype.view(bytes);
    }

    @Override
    public void free(Memory memory) {
        card.gpu.free(memory);
    }

    @Override
    public void upload(Buffer source, View target) {
        try (Scratch scratch = new Scratch(this)) {
            View dense = target.isDense() ? target : scratch.matrix(target.rows(), target.columns());
            card.transfers.upload(dense.start(), dense.size(), (piece, first) -> {
                Buffer staged = viewed(piece, source);
                Buffers.copy(source, first, staged, 0, staged.limit());
            });
            if (!target.isDense()) {
                addScaled(1, dense, 0, target);
            }
        }
    }

    @Override
    public void download(View source, Buffer target) {
        try (Scratch scratch = new Scratch(this)) {
            View dense = source.isDense() ? source : scratch.copyOf(source);
            card.transfers.download(dense.start(), dense.size(), (piece, first) -> {
                Buffer staged = viewed(piece, target);
                Buffers.copy(staged, 0, target, first, staged.limit());
            });
        }
    }

    @Override
    public void fill(double value, View out) {
        kernels.run("fill", Grid.writing(out), value, out);
    }

    @Override
    public void map(Unary function, View in, View out) {
        kernels.run("map", Grid.writing(out), function, in, out);
    }

    @Override
    public void zip(Binary function, View a, View b, View out) {
        kernels.run("zip", Grid.writing(out), function, a, b, out);
    }

    @Override
    public void addScaled(double alpha, View a, double beta, View out) {
        kernels.run("addScaled", Grid.writing(out), alpha, a, beta, out);
    }

    @Override
    public void transpose(View in, View out) {
        kernels.run("transpose", Grid.writing(out), in, out);
    }

    @Override
    public void reduceRows(Reduction function, View in, View out) {
        kernels.run("reduceRows", Grid.byRow(in), function, in, out);
    }

    @Override
    public void reduceColumns(Reduction function, View in, View out) {
        int parts = Grid.parts(in.rows(), in.columns());
        try (Scratch scratch = new Scratch(this)) {
            Memory totals = scratch.doubles((long) parts * in.columns());
            kernels.run("reduceColumnParts", Grid.visiting(parts, in.columns()), function, in, parts, totals);
            kernels.run("joinParts", Grid.visiting(out), function, parts, totals, out);
        }
    }

    @Override
    public int[] argMax(View in) {
        try (Scratch scratch = new Scratch(this)) {
            Memory columns = scratch.ints(in.rows());
            kernels.run("argMax", Grid.byRow(in), in, columns);
            return card.transfers.downloadInts(columns, in.rows());
        }
    }

    @Override
    public void gather(View source, int[] rows, View out) {
        try (Scratch scratch = new Scratch(this)) {
            kernels.run("gather", Grid.writing(out), source, scratch.copyOf(rows), out);
        }
    }

    @Override
    public void scatterAdd(View source, int[] rows, View out) {
        sparse.scatterAdd(source, rows, out);
    }

    @Override
    public void quantize(View in, View low, View inverseStep, Memory bytes) {
        kernels.run("quantize", Grid.visiting(in), in, low.start(), inverseStep.start(), bytes);
    }

    @Override
    public void dequantize(Memory bytes, View low, View step, View out) {
        kernels.run("dequantize", Grid.writing(out), bytes, low.start(), step.start(), out);
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        card.blas.gemm(dtype, tf32, product, alpha, a, b, beta, c);
    }

    void syrk(double alpha, View a, double beta, View c) {
        gemm(Product.AT_B, alpha, a, a, beta, c);
        kernels.run("mirror", Grid.visiting(c), c);
    }

    @Override
    public boolean cholesky(View a) {
        return card.solver.cholesky(this, a);
    }

    @Override
    public void choleskySolve(View factor, View b) {
        card.solver.choleskySolve(this, factor, b);
    }

    @Override
    public void eigen(View a, View values, View vectors) {
        card.solver.eigen(this, a, values, vectors);
    }

    @Override
    public void fft(int height, int width, View maps, View out) {
        spectra.forward(height, width, maps, out);
    }

    @Override
    public void inverseFft(int height, int width, View in, View maps) {
        spectra.inverse(height, width, in, maps);
    }

    @Override
    public void addSpectralProduct(boolean conjugate, View a, View b, View out) {
        View sums = out.stride() == 0 ? out.row(0) : out;
        kernels.run("addSpectralProduct", Grid.visiting(sums.rows(), sums.columns() / 2), conjugate, a, b, sums);
    }

    @Override
    public void addProduct(double alpha, SparseView a, View b, View c) {
        sparse.addProduct(alpha, a.starts(), a.indices(), a.values(), b, c);
    }

    @Override
    public void close() {
        card.gpu.trimIfIdle();
    }
}
