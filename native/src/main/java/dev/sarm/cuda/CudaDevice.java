package dev.sarm.cuda;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.ArmStepKernel;
import dev.sarm.spi.CodeStepKernel;
import dev.sarm.spi.CodingKernel;
import dev.sarm.spi.Device;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;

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
    public int threads() {
        return 1;
    }

    @Override
    public int blockRows(int columns) {
        // A power of two, so that blocks, and with them the order of sums, seldom depend on what other programs hold.
        long values = Long.highestOneBit(card.gpu.capacity / BLOCKS_IN_MEMORY / dtype.bytes());
        return (int) Math.max(1, Math.min(values, MOST_BLOCK_VALUES) / Math.max(1, columns));
    }

    @Override
    public long memoryBudget() {
        return card.gpu.capacity / 2;
    }

    @Override
    public Memory allocate(int count) {
        return card.gpu.zeros(count, dtype.bytes());
    }

    @Override
    public Memory allocateBytes(int count) {
        return card.gpu.zeros(count, 1);
    }

    @Override
    public void free(Memory memory) {
        card.gpu.free(memory);
    }

    @Override
    public void upload(Buffer source, View target) {
        try (Scratch scratch = new Scratch(this)) {
            View dense = target.isDense() ? target : scratch.matrix(target.rows(), target.columns());
            card.transfers.upload(
                    dense.start(),
                    dense.size(),
                    (piece, first) -> Buffers.copy(source, first, dtype.view(piece), 0, piece.limit() / dtype.bytes()));
            if (!target.isDense()) {
                addScaled(1, dense, 0, target);
            }
        }
    }

    @Override
    public void download(View source, Buffer target) {
        try (Scratch scratch = new Scratch(this)) {
            View dense = source.isDense() ? source : scratch.copyOf(source);
            card.transfers.download(
                    dense.start(),
                    dense.size(),
                    (piece, first) -> Buffers.copy(dtype.view(piece), 0, target, first, piece.limit() / dtype.bytes()));
        }
    }

    @Override
    public void uploadBytes(ByteBuffer source, Memory target) {
        card.transfers.upload(target, source.limit(), (piece, first) -> piece.put(0, source, first, piece.limit()));
    }

    @Override
    public void downloadBytes(Memory source, ByteBuffer target) {
        card.transfers.download(source, target.limit(), (piece, first) -> target.put(first, piece, 0, piece.limit()));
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

    @Override
    public void syrk(double alpha, View a, double beta, View c) {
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
    public boolean advanceSolve(Shape canvas, View inverse, double rho, View residuals, View multipliers, View drive) {
        spectra.advanceSolve(canvas, inverse, rho, residuals, multipliers, drive);
        return true;
    }

    @Override
    public void addProduct(double alpha, SparseMatrix a, View b, View c) {
        sparse.addProduct(alpha, a, b, c);
    }

    @Override
    public void refitAtoms(SparseMatrix users, View residuals, View atoms) {
        sparse.refitAtoms(users, residuals, atoms);
    }

    @Override
    public void descendAtoms(View codeGram, View codeSignals, View atoms) {
        sparse.descendAtoms(codeGram, codeSignals, atoms);
    }

    @Override
    public void keepLargest(int count, View rows) {
        kernels.run("keepLargest", new Grid(rows.rows(), Grid.WARP), count, rows);
    }

    @Override
    public void filterGradient(FilterBank bank, View codes, View canvases, View out) {
        CudaCodeStep.filterGradient(this, bank, codes, canvases, out);
    }

    @Override
    public Optional<ArmStepKernel> prepareArmStep(View knees) {
        return Optional.of((drive, lateral, codes) ->
                kernels.run("armStep", Grid.writing(codes), knees, drive, lateral.orElse(Kernels.NO_VIEW), codes));
    }

    @Override
    public CodingKernel prepare(CodingProblem problem, View dictionary, long expectedSignals) {
        return Scratch.handOver(this, memory -> new CudaCoder(this, problem, dictionary, expectedSignals, memory));
    }

    @Override
    public Optional<CodeStepKernel> prepare(FilterBank bank) {
        return CudaCodeStep.tiling(bank, dtype)
                .map(tiling -> Scratch.handOver(this, memory -> new CudaCodeStep(this, bank, tiling, memory)));
    }

    @Override
    public Optional<Kernel> prepare(Convolution convolution) {
        return Optional.of(Scratch.handOver(this, memory -> new CudaConvolution(this, convolution, memory)));
    }

    @Override
    public void close() {
        card.gpu.trimIfIdle();
    }
}
