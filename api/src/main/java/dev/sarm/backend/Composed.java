package dev.sarm.backend;

import dev.sarm.ops.AtomConstraint;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** The references of the operations that are run once, made of primitives. Their public methods give the formulas. */
record Composed(Workspace workspace) {
    void gemmEach(Product product, int depth, Matrix a, Matrix b, Matrix c) {
        int rows = a.columns() / depth;
        int columns = b.columns() / depth;
        workspace.parallel(c.rows(), index -> {
            Matrix left = a.row(a.rows() == 1 ? 0 : index);
            Matrix right = b.row(index);
            workspace.gemm(
                    product,
                    1,
                    product.transposesA()
                            ? left.reshape(/* rows= */ depth, /* columns= */ rows)
                            : left.reshape(rows, depth),
                    product.transposesB()
                            ? right.reshape(/* rows= */ columns, /* columns= */ depth)
                            : right.reshape(depth, columns),
                    0,
                    c.row(index).reshape(rows, columns));
        });
    }

    void syrk(double alpha, Matrix a, double beta, Matrix c) {
        try (Workspace scope = workspace.scope()) {
            Matrix mirrored = scope.zeros(c.rows(), c.rows());
            scope.gemm(Product.AT_B, alpha, a, a, beta, c);
            scope.transpose(c, mirrored);
            scope.addScaled(0.5, mirrored, 0.5, c); // Rounding may have left the triangles unequal.
        }
    }

    void shrink(Matrix thresholds, Matrix drive, Optional<Matrix> lateral, Matrix codes) {
        try (Workspace scope = workspace.scope()) {
            Matrix zero = scope.zeros(1, 1);
            Matrix below = scope.zeros(codes.rows(), codes.columns());
            scope.copy(drive, codes);
            lateral.ifPresent(term -> scope.addScaled(1, term, 1, codes));
            scope.zip(Binary.SUBTRACT, codes, thresholds.row(1), below);
            scope.zip(Binary.MIN, below, zero, below);
            scope.zip(Binary.MULTIPLY, below, thresholds.row(2), below);
            scope.zip(Binary.SUBTRACT, codes, thresholds.row(0), codes);
            scope.zip(Binary.MAX, codes, zero, codes);
            scope.addScaled(1, below, 1, codes);
        }
    }

    /** Marks the largest magnitude that is left in each row, so many times. */
    void keepLargest(int count, Matrix rows) {
        int size = rows.rows() * rows.columns();
        try (Workspace scope = workspace.scope()) {
            Matrix left = scope.zeros(rows.rows(), rows.columns());
            Matrix marks = scope.zeros(size, 1);
            Matrix ones = scope.zeros(rows.rows(), 1);
            Matrix lowest = scope.zeros(rows.rows(), 1);
            scope.fill(1, ones);
            scope.fill(Double.NEGATIVE_INFINITY, lowest);
            scope.addScaled(-1, rows, 0, left);
            scope.zip(Binary.MAX, left, rows, left);
            for (int kept = 0; kept < Math.min(count, rows.columns()); kept++) {
                int[] places = scope.argMax(left);
                Arrays.setAll(places, row -> row * rows.columns() + places[row]);
                scope.scatterAdd(ones, places, marks);
                scope.scatterAdd(lowest, places, left.reshape(size, 1));
            }
            scope.zip(Binary.MULTIPLY, rows, marks.reshape(rows.rows(), rows.columns()), rows);
        }
    }

    /** Zᵀ (Z I), for a few columns of the identity at a time. */
    void addGram(double scale, SparseRows users, SparseRows codes, Matrix c) {
        int atoms = users.rows();
        workspace.forEachBlock(atoms, workspace.blockRows(8L * Math.max(atoms, codes.rows())), (first, width) -> {
            try (Workspace scope = workspace.scope()) {
                Matrix spaced = scope.zeros(1, (atoms + 1) * width);
                Matrix dense = scope.zeros(codes.rows(), width);
                scope.fill(
                        1,
                        spaced.columns(first * width, width * (width + 1))
                                .reshape(width, width + 1)
                                .columns(0, 1));
                scope.sparse()
                        .addProduct(
                                scale, codes, spaced.columns(0, atoms * width).reshape(atoms, width), dense);
                scope.sparse().addProduct(scale, users, dense, c.columns(first, width));
            }
        });
    }

    void refitAtoms(SparseMatrix users, Matrix residuals, Matrix atoms, AtomConstraint constraint) {
        for (int atom = 0; atom < atoms.rows(); atom++) {
            int[] signals = users.indices(atom);
            if (signals.length == 0) {
                continue;
            }
            try (Workspace scope = workspace.scope()) {
                Matrix d = atoms.row(atom);
                Matrix g = scope.upload(Tensor.of(users.values(atom), signals.length, 1));
                Matrix change = scope.multiply(Product.A_B, g, d);
                Matrix e = scope.select(residuals, signals);
                scope.addScaled(1, change, 1, e);
                Matrix weights = scope.zeros(1, signals.length); // g at unit norm, so that gᵀE cannot overflow.
                if (normalize(g.reshape(1, signals.length), weights)
                        && project(scope.multiply(Product.A_B, weights, e), constraint, d)) {
                    scope.gemm(Product.A_B, -1, scope.multiply(Product.A_BT, e, d), d, 1, change);
                    scope.scatterAdd(change, signals, residuals);
                }
            }
        }
    }

    void descendAtoms(Matrix codeGram, Matrix codeSignals, Matrix atoms, AtomConstraint constraint) {
        try (Workspace scope = workspace.scope()) {
            Matrix others = scope.zeros(1, atoms.rows());
            Matrix direction = scope.zeros(1, atoms.columns());
            for (int atom = 0; atom < atoms.rows(); atom++) {
                scope.copy(codeGram.row(atom), others);
                scope.fill(0, others.columns(atom, 1));
                scope.copy(codeSignals.row(atom), direction);
                scope.gemm(Product.A_B, -1, others, atoms, 1, direction);
                project(direction, constraint, atoms.row(atom));
            }
        }
    }

    void descendCodes(Matrix lateral, Matrix drive, int sweeps, Matrix users) {
        try (Workspace scope = workspace.scope()) {
            Matrix wanted = scope.zeros(drive.rows(), drive.columns());
            Matrix zero = scope.zeros(1, 1);
            for (int sweep = 0; sweep < sweeps; sweep++) {
                scope.copy(drive, wanted);
                for (int atom = 0; atom < users.rows(); atom++) {
                    scope.gemm(Product.A_B, 1, lateral.row(atom), users, 1, wanted.row(atom));
                    scope.zip(Binary.MAX, wanted.row(atom), zero, users.row(atom));
                }
            }
        }
    }

    /** As {@link #normalize}, once the direction has lost the values that the constraint forbids. */
    private boolean project(Matrix direction, AtomConstraint constraint, Matrix atom) {
        if (constraint == AtomConstraint.NON_NEGATIVE) {
            try (Workspace scope = workspace.scope()) {
                scope.zip(Binary.MAX, direction, scope.zeros(1, 1), direction);
            }
        }
        return normalize(direction, atom);
    }

    /** Writes a row at unit norm, or returns false if it is too small to have a direction. */
    private boolean normalize(Matrix row, Matrix out) {
        double norm = workspace.reduceRows(Reduction.NORM, row)[0];
        boolean directed = norm >= (workspace.dtype() == DType.FLOAT32 ? Float.MIN_NORMAL : Double.MIN_NORMAL);
        if (directed) {
            workspace.addScaled(1 / norm, row, 0, out);
        }
        return directed;
    }

    /** Each tap's gradient is the codes times the canvas, shifted by that tap. */
    void filterGradient(FilterBank bank, Matrix codes, Matrix canvases, Matrix out) {
        Extents canvas = bank.canvasExtents();
        int pixels = bank.image().size();
        workspace.fill(0, out);
        for (int tap = 0; tap < bank.window().size(); tap++) {
            Extents shift = bank.window().offset(tap);
            int[] under = IntStream.range(0, pixels)
                    .map(pixel -> canvas.pixel(bank.image().offset(pixel).zip(shift, Integer::sum)))
                    .toArray();
            for (int image = 0; image < codes.rows(); image++) {
                try (Workspace scope = workspace.scope()) {
                    Matrix shifted = scope.select(canvases.row(image).reshape(canvas.size(), bank.channels()), under);
                    scope.gemm(
                            Product.AT_B,
                            1,
                            codes.row(image).reshape(pixels, bank.count()),
                            shifted,
                            1,
                            out.columns(tap * bank.channels(), bank.channels()));
                }
            }
        }
    }
}
