package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.CodingKernel;
import dev.sarm.spi.Device;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import java.util.List;
import java.util.Optional;

/** The operations of a {@link Workspace} that find sparse codes, multiply by them, or fit atoms to them. */
public final class SparseOperations {
    private final Workspace workspace;
    private final Device device;
    private final Arena arena;

    SparseOperations(Workspace workspace, Device device, Arena arena) {
        this.workspace = workspace;
        this.device = device;
        this.arena = arena;
    }

    /**
     * Prepares a coder on a finite dictionary, whose atoms may have any norm. It must stay as it is while the coder is used.
     *
     * @param expectedSignals about how many it will code, which decides whether a Gram matrix pays
     */
    public PreparedCoder prepare(CodingProblem problem, Matrix dictionary, long expectedSignals) {
        Arena.Owned<CodingKernel> kernel = arena.call(
                () -> arena.own(
                        () -> device.prepare(problem, dictionary.view, Math.max(1, expectedSignals)),
                        CodingKernel::close),
                dictionary);
        Float64Retry retry = new Float64Retry(workspace, problem, dictionary, expectedSignals);
        return new PreparedCoder() {
            @Override
            public SparseCodes encode(Matrix signals, Optional<Matrix> observed) {
                signals.requireShape(signals.rows(), dictionary.columns());
                Matrix mask = observed.orElse(signals);
                mask.requireShape(signals.rows(), dictionary.columns());
                require(
                        observed.isEmpty() || problem instanceof CodingProblem.Pursuit,
                        "only pursuit can leave out missing values");
                return retry.encode(
                        signals,
                        observed,
                        () -> arena.call(
                                kernel.resource(),
                                () -> kernel.value().run(signals.view, observed.map(matrix -> matrix.view)),
                                signals,
                                mask,
                                dictionary));
            }

            @Override
            public void encodeInto(Matrix signals, Matrix codes) {
                signals.requireShape(codes.rows(), dictionary.columns());
                codes.requireShape(signals.rows(), dictionary.rows());
                codes.requireApartFrom(signals);
                codes.requireApartFrom(dictionary);
                workspace.upload(encode(signals, Optional.empty()).toDense(), codes);
            }
        };
    }

    /**
     * The fused step of an ARM, on a backend whose dense products outrun any that skip zeros.
     *
     * @param knees three rows with a column for each atom: the upper knee, the lower knee and the slope below it
     */
    public Optional<ArmStep> prepareArmStep(Matrix knees) {
        knees.requireShape(3, knees.columns());
        return arena.call(() -> device.prepareArmStep(knees.view), knees).map(kernel -> (drive, lateral, codes) -> {
            Matrix other = lateral.orElse(drive);
            for (Matrix input : List.of(drive, other)) {
                input.requireShape(codes.rows(), knees.columns());
                codes.requireShape(input.rows(), input.columns());
                codes.requireApartFrom(input);
            }
            codes.requireApartFrom(knees);
            arena.run(
                    () -> kernel.run(drive.view, lateral.map(matrix -> matrix.view), codes.view),
                    knees,
                    drive,
                    other,
                    codes);
        });
    }

    /** c += α a b. */
    public void addProduct(double alpha, SparseMatrix a, Matrix b, Matrix c) {
        b.requireShape(a.columns(), b.columns());
        c.requireShape(a.rows(), b.columns());
        c.requireApartFrom(b);
        arena.run(() -> device.addProduct(alpha, a, b.view, c.view), b, c);
    }

    /** c += a b, by a method that suits an {@code a} that is mostly zeros or has very few rows. */
    public void addProduct(Matrix a, Matrix b, Matrix c) {
        b.requireShape(a.columns(), b.columns());
        c.requireShape(a.rows(), b.columns());
        c.requireApartFrom(a);
        c.requireApartFrom(b);
        arena.run(() -> device.addProduct(a.view, b.view, c.view), a, b, c);
    }

    /**
     * K-SVD's sweep. For each unit atom d in turn, with g its coefficients and E the residuals of its users plus g d:
     * d ← gᵀE / ‖gᵀE‖, then g ← E dᵀ, and the residuals become E − g d. An atom with gᵀE = 0 stays.
     *
     * @param users the transposed codes: (atoms, signals)
     */
    public void refitAtoms(SparseMatrix users, Matrix residuals, Matrix atoms) {
        atoms.requireShape(users.rows(), atoms.columns());
        residuals.requireShape(users.columns(), atoms.columns());
        atoms.requireApartFrom(residuals);
        arena.run(() -> device.refitAtoms(users, residuals.view, atoms.view), residuals, atoms);
    }

    /**
     * One sweep of block coordinate descent on ‖X − Z D‖² over unit atoms, from A = ZᵀZ and B = ZᵀX. For each atom in
     * turn, d_j ← B_j − Σ_{i≠j} A_ji d_i, scaled to unit norm. An atom for which that is 0 stays.
     */
    public void descendAtoms(Matrix codeGram, Matrix codeSignals, Matrix atoms) {
        codeGram.requireShape(atoms.rows(), atoms.rows());
        codeSignals.requireShape(atoms.rows(), atoms.columns());
        atoms.requireApartFrom(codeGram);
        atoms.requireApartFrom(codeSignals);
        arena.run(() -> device.descendAtoms(codeGram.view, codeSignals.view, atoms.view), codeGram, codeSignals, atoms);
    }

    /** Sets all but the {@code count} values of largest magnitude in each row to zero. The first of equals is kept. */
    public void keepLargest(int count, Matrix rows) {
        require(count >= 1, "at least one value must be kept, not %s", count);
        arena.run(() -> device.keepLargest(count, rows.view), rows);
    }
}
