package dev.sarm.learn.coding;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Lazy;
import dev.sarm.tensor.Shape;
import java.util.Optional;

/**
 * The linear half of an {@link Arm}: v = x Dᵀ / L + z (I − D Dᵀ / L). Each step of each block takes the cheapest way
 * for the codes that it meets: through the square matrix or through D twice, and with or without their zeros.
 */
final class ArmRecursion {
    /** A multiply-add that skips zeros costs about this many in a dense product. */
    private static final double SPARSE_COST = 3;

    /** Fewer rows do not fill the register blocks of a dense product. */
    private static final int FEW_ROWS = 3;

    private final Workspace workspace;
    private final int iterations;
    private final Matrix atoms;
    private final Factor decoding;
    private final Factor encoding;
    private final Optional<Factor> lateral;

    /** 1 / L. */
    private final double step;

    private final BlockPool scratch;

    ArmRecursion(Workspace workspace, Dictionary dictionary, int iterations, long expectedSignals) {
        this.workspace = workspace;
        this.iterations = iterations;
        int count = dictionary.size();
        atoms = padded(count, dictionary.dimension());
        Matrix encoder = padded(dictionary.dimension(), count);
        try (Workspace scope = workspace.scope()) {
            workspace.copy(dictionary.upload(scope), atoms);
        }
        workspace.transpose(atoms, encoder);
        double norm = SpectralNorm.of(workspace, atoms);
        double inverse = norm > 0 ? 1 / norm : 0;
        step = inverse * inverse;
        workspace.addScaled(inverse, encoder, 0, encoder); // In two halves, so that nothing overflows.
        boolean pays = (double) expectedSignals * iterations * 4 > count
                && (double) count * count * workspace.dtype().bytes() < workspace.memoryBudget();
        lateral = pays && count < Math.sqrt(Shape.MAX_SIZE) - 32
                ? Optional.of(new Factor(lateral(encoder)))
                : Optional.empty();
        workspace.addScaled(inverse, encoder, 0, encoder);
        encoding = new Factor(encoder);
        decoding = new Factor(atoms);
        scratch = new BlockPool(workspace, count, count, dictionary.dimension());
    }

    /** Rows a power of two apart would share their cache sets. */
    private Matrix padded(int rows, int columns) {
        return workspace.zeros(rows, Counts.roundUp(columns, 32) + 16).columns(0, columns);
    }

    /** I − D Dᵀ / L, from Dᵀ / √L. */
    private Matrix lateral(Matrix scaled) {
        int count = scaled.columns();
        Matrix matrix = padded(count, count);
        for (int atom = 0; atom < count; atom++) {
            workspace.fill(1, matrix.row(atom).columns(atom, 1));
        }
        workspace.syrk(-1, scaled, 1, matrix);
        return matrix;
    }

    /** The whole ARM, with its thresholds resident in the given scope. */
    Transform with(Workspace scope, Shrinkage shrinkage) {
        Shrinkage.Prepared shrink = shrinkage.prepare(scope, atoms.rows(), step);
        return (signals, codes) -> scratch.use(signals.rows(), buffers -> {
            begin(shrink, signals, buffers[0], codes);
            for (int iteration = 0; iteration < iterations; iteration++) {
                advance(shrink, buffers[0], buffers[1], buffers[2], codes);
            }
        });
    }

    private void begin(Shrinkage.Prepared shrink, Matrix signals, Matrix drive, Matrix codes) {
        if (!workspace.sparse().skipsZeros()) {
            workspace.gemm(Product.A_B, 1, signals, encoding.matrix, 0, drive);
            shrink.applyToSum(drive, Optional.empty(), codes);
        } else {
            workspace.fill(0, drive);
            encoding.addProduct(signals, 1, drive);
            shrink.offset(drive);
            shrink.apply(drive, codes);
        }
    }

    private void advance(Shrinkage.Prepared shrink, Matrix drive, Matrix values, Matrix reconstruction, Matrix codes) {
        if (!workspace.sparse().skipsZeros()) {
            writeLateral(codes, values, reconstruction);
            shrink.applyToSum(drive, Optional.of(values), codes);
        } else {
            workspace.copy(drive, values);
            addLateral(codes, Rows.density(workspace, codes), values, reconstruction);
            shrink.apply(values, codes);
        }
    }

    /** Whether the square matrix is the cheaper way, when a product with the codes costs this share of a dense one. */
    private boolean squareIsCheaper(double share) {
        return lateral.isPresent() && share * atoms.rows() <= (share + 1) * atoms.columns();
    }

    /** By dense products alone, so that nothing has to be read back from the backend. */
    private void writeLateral(Matrix codes, Matrix values, Matrix reconstruction) {
        if (squareIsCheaper(1)) {
            workspace.gemm(Product.A_B, 1, codes, lateral.orElseThrow().matrix, 0, values);
            return;
        }
        workspace.copy(codes, values);
        workspace.gemm(Product.A_B, 1, codes, atoms, 0, reconstruction);
        workspace.gemm(Product.A_B, -1, reconstruction, encoding.matrix, 1, values);
    }

    private void addLateral(Matrix codes, double density, Matrix values, Matrix reconstruction) {
        double share = codes.rows() < FEW_ROWS ? density : Math.min(1, SPARSE_COST * density);
        if (squareIsCheaper(share)) {
            lateral.orElseThrow().addProduct(codes, density, values);
            return;
        }
        workspace.addScaled(1, codes, 1, values);
        workspace.fill(0, reconstruction);
        decoding.addProduct(codes, density, reconstruction);
        workspace.addScaled(-1, reconstruction, 0, reconstruction);
        encoding.addProduct(reconstruction, 1, values);
    }

    /** The right side of a product, which is prepared for dense ones when the first of them comes. */
    private final class Factor {
        private final Matrix matrix;
        private final Lazy<Transform> dense;

        Factor(Matrix matrix) {
            this.matrix = matrix;
            dense = new Lazy<>(() -> workspace.prepareProduct(matrix));
        }

        void addProduct(Matrix a, double density, Matrix out) {
            if (a.rows() >= FEW_ROWS && SPARSE_COST * density >= 1) {
                dense.get().apply(a, out);
            } else {
                workspace.sparse().addProduct(a, matrix, out);
            }
        }
    }
}
