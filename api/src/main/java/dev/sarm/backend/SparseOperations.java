package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Device;
import dev.sarm.spi.Operation;
import dev.sarm.spi.SparseView;
import dev.sarm.tensor.SparseMatrix;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The operations of a {@link Workspace} that find sparse codes, multiply by them, or fit atoms to them. */
public final class SparseOperations {
    /** One product takes the rest of the dictionary off so many atoms' directions at once. */
    private static final int SWEPT_ATOMS = 64;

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
        return new CheckedCoder(workspace, arena, problem, dictionary, Math.max(1, expectedSignals));
    }

    /** Takes charge of sparse rows that are made from the operands. */
    SparseRows own(Supplier<SparseView> create, Resident... operands) {
        return new SparseRows(device, arena.call(() -> arena.own(create, view -> view.free(device)), operands));
    }

    /** A resident copy. */
    public SparseRows upload(SparseMatrix matrix) {
        return own(() -> SparseView.upload(device, List.of(matrix)));
    }

    /** The first so many rows, on the heap. */
    public SparseMatrix download(SparseRows matrix, int rows) {
        Objects.checkFromIndexSize(0, rows, matrix.rows());
        return arena.call(() -> matrix.view.download(device, workspace.dtype(), rows), matrix);
    }

    /** The rows that hold any value. */
    public BitSet occupiedRows(SparseRows matrix) {
        int[] starts = arena.call(() -> matrix.view.downloadStarts(device, matrix.rows()), matrix);
        BitSet occupied = new BitSet();
        IntStream.range(0, matrix.rows())
                .filter(row -> starts[row + 1] > starts[row])
                .forEach(occupied::set);
        return occupied;
    }

    /** A new matrix with the rows as columns. Of codes, it lists the users of each atom. */
    public SparseRows transposed(SparseRows in) {
        SparseRows out = own(() -> SparseView.allocate(device, in.columns(), in.rows(), in.nonZeros()));
        arena.run(
                new Operation.TransposeSparse(in.view, out.view),
                () -> out.view.write(device, download(in, in.rows()).transposed(), 0, 0),
                in,
                out);
        return out;
    }

    /**
     * codes = max(v − upper, 0) + slope · min(v − lower, 0), for v = drive + lateral.
     *
     * @param thresholds three rows with a column for each atom: upper, lower, and the slope below that
     */
    public void shrink(Matrix thresholds, Matrix drive, Optional<Matrix> lateral, Matrix codes) {
        thresholds.requireShape(3, codes.columns());
        Matrix other = lateral.orElse(drive);
        for (Matrix input : List.of(drive, other)) {
            input.requireShape(codes.rows(), codes.columns());
            codes.requireApartFrom(input);
        }
        codes.requireApartFrom(thresholds);
        arena.run(
                new Operation.Shrink(thresholds.view, drive.view, lateral.map(matrix -> matrix.view), codes.view),
                () -> new Composed(workspace).shrink(thresholds, drive, lateral, codes),
                thresholds,
                drive,
                other,
                codes);
    }

    /** c += α a b. */
    public void addProduct(double alpha, SparseMatrix a, Matrix b, Matrix c) {
        try (Workspace scope = workspace.scope()) {
            addProduct(alpha, scope.sparse().upload(a), b, c);
        }
    }

    /** c += α a b. */
    public void addProduct(double alpha, SparseRows a, Matrix b, Matrix c) {
        b.requireShape(a.columns(), b.columns());
        c.requireShape(a.rows(), b.columns());
        c.requireApartFrom(b);
        arena.run(() -> device.addProduct(alpha, a.view, b.view, c.view), a, b, c);
    }

    /**
     * c += (s Z)ᵀ (s Z), for codes Z and a scale s that keeps their squares in range.
     *
     * @param users the transposed codes
     */
    public void addGram(double scale, SparseRows users, SparseRows codes, Matrix c) {
        require(
                users.columns() == codes.rows() && users.rows() == codes.columns(),
                "the users are not the transposed codes");
        c.requireShape(users.rows(), users.rows());
        arena.run(
                new Operation.AddSparseGram(scale, users.view, codes.view, c.view),
                () -> new Composed(workspace).addGram(scale, users, codes, c),
                users,
                codes,
                c);
    }

    /** Whether {@link #addProduct(Matrix, Matrix, Matrix)} gains from zeros. On a GPU the dense product is faster. */
    public boolean skipsZeros() {
        return arena.fuses(Operation.AddSkippingZeros.class);
    }

    /** c += a b, by a method that suits an {@code a} that is mostly zeros or has very few rows. */
    public void addProduct(Matrix a, Matrix b, Matrix c) {
        b.requireShape(a.columns(), b.columns());
        c.requireShape(a.rows(), b.columns());
        c.requireApartFrom(a);
        c.requireApartFrom(b);
        arena.run(
                new Operation.AddSkippingZeros(a.view, b.view, c.view),
                () -> workspace.gemm(Product.A_B, 1, a, b, 1, c),
                a,
                b,
                c);
    }

    /**
     * K-SVD's sweep. For each unit atom d in turn, with g its coefficients and E the residuals of its users plus g d:
     * d ← gᵀE / ‖gᵀE‖, then g ← E dᵀ, and the residuals become E − g d. A non-negative atom takes only
     * the positive part of gᵀE. An atom for which that is 0 stays.
     *
     * @param users the transposed codes: (atoms, signals)
     */
    public void refitAtoms(SparseRows users, Matrix residuals, Matrix atoms, AtomConstraint constraint) {
        atoms.requireShape(users.rows(), atoms.columns());
        residuals.requireShape(users.columns(), atoms.columns());
        atoms.requireApartFrom(residuals);
        arena.run(
                new Operation.RefitAtoms(users.view, residuals.view, atoms.view, constraint),
                () -> new Composed(workspace).refitAtoms(download(users, users.rows()), residuals, atoms, constraint),
                users,
                residuals,
                atoms);
    }

    /**
     * One sweep of block coordinate descent on ‖X − Z D‖² over unit atoms, from A = ZᵀZ and B = ZᵀX. For each atom in
     * turn, d_j ← B_j − Σ_{i≠j} A_ji d_i, or its positive part, scaled to unit norm. An atom for which that is 0 stays.
     */
    public void descendAtoms(Matrix codeGram, Matrix codeSignals, Matrix atoms, AtomConstraint constraint) {
        codeGram.requireShape(atoms.rows(), atoms.rows());
        codeSignals.requireShape(atoms.rows(), atoms.columns());
        atoms.requireApartFrom(codeGram);
        atoms.requireApartFrom(codeSignals);
        int size = Counts.evenSize(atoms.rows(), SWEPT_ATOMS);
        if (size == atoms.rows()) {
            descendInTurn(codeGram, codeSignals, atoms, constraint);
            return;
        }
        try (Workspace scope = workspace.scope()) {
            Matrix outside = scope.zeros(size, atoms.rows());
            Matrix targets = scope.zeros(size, atoms.columns());
            for (int first = 0; first < atoms.rows(); first += size) {
                int count = Math.min(size, atoms.rows() - first);
                Matrix gram = codeGram.rows(first, count);
                scope.copy(codeSignals.rows(first, count), targets.rows(0, count));
                scope.copy(gram, outside.rows(0, count));
                scope.fill(0, outside.rows(0, count).columns(first, count));
                scope.gemm(Product.A_B, -1, outside.rows(0, count), atoms, 1, targets.rows(0, count));
                descendInTurn(gram.columns(first, count), targets.rows(0, count), atoms.rows(first, count), constraint);
            }
        }
    }

    private void descendInTurn(Matrix codeGram, Matrix codeSignals, Matrix atoms, AtomConstraint constraint) {
        arena.run(
                new Operation.DescendAtoms(codeGram.view, codeSignals.view, atoms.view, constraint),
                () -> new Composed(workspace).descendAtoms(codeGram, codeSignals, atoms, constraint),
                codeGram,
                codeSignals,
                atoms);
    }

    /**
     * Sweeps of coordinate descent on ½ ‖X − Z D‖² + λ Σ Z over non-negative codes, for unit atoms. For each atom in turn,
     * z_j ← max(0, X d_jᵀ − λ − Σ_{i≠j} (d_j · d_i) z_i).
     *
     * @param users the transposed codes: (atoms, signals)
     */
    public void descendCodes(Matrix atoms, Matrix signals, double lambda, int sweeps, Matrix users) {
        users.requireShape(atoms.rows(), signals.rows());
        try (Workspace scope = workspace.scope()) {
            int count = atoms.rows();
            Matrix drive = scope.multiply(Product.A_BT, atoms, signals);
            scope.zip(Binary.SUBTRACT, drive, scope.row(lambda), drive);
            // With a spare value after each row, the diagonal forms a column.
            Matrix spaced = scope.zeros(count, count + 1);
            Matrix lateral = spaced.reshape(1, count * (count + 1))
                    .columns(0, count * count)
                    .reshape(count, count);
            scope.gemm(Product.A_BT, -1, atoms, atoms, 0, lateral);
            scope.fill(0, spaced.columns(0, 1));
            arena.run(
                    new Operation.DescendCodes(lateral.view, drive.view, sweeps, users.view),
                    () -> new Composed(scope).descendCodes(lateral, drive, sweeps, users),
                    lateral,
                    drive,
                    users);
        }
    }

    /** Sets all but the {@code count} values of largest magnitude in each row to zero. The first of equals is kept. */
    public void keepLargest(int count, Matrix rows) {
        require(count >= 1, "at least one value must be kept, not %s", count);
        arena.run(
                new Operation.KeepLargest(count, rows.view),
                () -> new Composed(workspace).keepLargest(count, rows),
                rows);
    }
}
