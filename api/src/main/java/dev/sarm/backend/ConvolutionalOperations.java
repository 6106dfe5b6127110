package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.Convolution;
import dev.sarm.ops.FilterBank;
import dev.sarm.spi.Device;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Operation;
import dev.sarm.spi.View;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;

/** The operations of a {@link Workspace} for convolutional sparse coding. Each row holds one canvas, or one image's codes. */
public final class ConvolutionalOperations {
    private final Workspace workspace;
    private final Device device;
    private final Arena arena;

    ConvolutionalOperations(Workspace workspace, Device device, Arena arena) {
        this.workspace = workspace;
        this.device = device;
        this.arena = arena;
    }

    /** Prepares (F Fᴴ + ρI)⁻¹, for canvases. */
    public FrequencySolve prepareImageSolve(FilterBank bank) {
        return new FrequencySolve(workspace, bank, false);
    }

    /** Prepares (FᴴF + ρI)⁻¹, for maps that cover the whole canvas with one channel for each filter. */
    public FrequencySolve prepareCodeSolve(FilterBank bank) {
        return new FrequencySolve(workspace, bank, true);
    }

    /** {@link FrequencySolve#advance} by the backend's kernel, or else as composed. */
    void advanceSolve(Operation.AdvanceSolve operation, Runnable composed, Matrix... operands) {
        arena.run(operation, composed, operands);
    }

    /** Prepares the step on the codes. The backend filters directly where that is cheaper, and otherwise by FFT. */
    public CodeStep prepareStep(FilterBank bank) {
        Arena.Owned<Optional<Kernel.OnCodes>> fused = arena.fuse(new Operation.StepCodes(bank));
        CodeStep unchecked = fused.value()
                .<CodeStep>map(kernel -> (drive, threshold, signed, codes, synthesis, measures) -> arena.run(
                        fused.resource(),
                        () -> kernel.run(drive.view, threshold, signed, codes.view, synthesis.view, measures.view),
                        drive,
                        codes,
                        synthesis,
                        measures))
                .orElseGet(() -> new FourierStep(workspace, bank));
        int canvasSize = bank.canvas().size();
        int codesSize = bank.codes().size();
        return (drive, threshold, signed, codes, synthesis, measures) -> {
            drive.requireShape(codes.rows(), canvasSize);
            codes.requireShape(codes.rows(), codesSize);
            synthesis.requireShape(codes.rows(), canvasSize);
            measures.requireShape(codes.rows(), 2);
            List<Matrix> operands = List.of(drive, codes, synthesis, measures);
            for (int i = 1; i < operands.size(); i++) {
                operands.subList(0, i).forEach(operands.get(i)::requireApartFrom);
            }
            unchecked.apply(drive, threshold, signed, codes, synthesis, measures);
        };
    }

    /**
     * Prepares the circular correlation of signals with filters of (count, taps, channels). A row of input is (channels,
     * length), and one of output (count, length): out[k][t] = Σ filters[k][i][c] · in[c][t + i].
     */
    public Transform prepareCorrelation(Tensor filters, int length) {
        require(
                filters.shape().rank() == 3 && filters.shape().extent(1) <= length,
                "filters for %s steps must be (count, at most as many taps, channels), not %s",
                length,
                filters.shape());
        return new FourierCorrelation(workspace, filters, length);
    }

    /** Prepares a convolution from primitives, which is slower than the fused one but has a gradient. */
    public ComposedConvolution compose(Convolution convolution) {
        return new ComposedConvolution(workspace, convolution);
    }

    /** The gradient of Σ ⟨canvas, F codes⟩ over the rows with respect to the filters, one filter in each row. */
    public void filterGradient(FilterBank bank, Matrix codes, Matrix canvases, Matrix out) {
        codes.requireShape(codes.rows(), bank.codes().size());
        canvases.requireShape(codes.rows(), bank.canvas().size());
        out.requireShape(bank.count(), bank.filters().shape().rowShape().size());
        out.requireApartFrom(codes);
        out.requireApartFrom(canvases);
        arena.run(
                new Operation.FilterGradient(bank, codes.view, canvases.view, out.view),
                () -> new Composed(workspace).filterGradient(bank, codes, canvases, out),
                codes,
                canvases,
                out);
    }

    /**
     * out += a ∘ b, or conj(a) ∘ b, on pairs of real and imaginary parts. A {@code b} of one row is repeated, and an
     * {@code out} of one row gets the sum over the rows.
     */
    void addSpectralProduct(boolean conjugate, Matrix a, Matrix b, Matrix out) {
        require(a.columns() % 2 == 0, "spectra need pairs of values, but there are %s in a row", a.columns());
        out.requireApartFrom(a);
        out.requireApartFrom(b);
        View right = b.repeated(a.rows(), a.columns());
        View sums = out.repeated(a.rows(), a.columns());
        arena.run(() -> device.addSpectralProduct(conjugate, a.view, right, sums), a, b, out);
    }
}
