package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Backend;
import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;

/**
 * Finite atoms of any norm, one for each entry of a tensor's first axis. An atom may have any shape, such as that of a
 * patch or a filter.
 */
public record Dictionary(Tensor atoms) {
    /** Smaller blocks of signals would not pay for handing their codes to the backend. */
    private static final int LEAST_BLOCK_VALUES = 1 << 17;

    /** The kernels count atoms in float32. */
    public static final int MOST_ATOMS = 1 << 20;

    public Dictionary {
        Shape shape = atoms.shape();
        require(
                shape.rank() >= 2 && shape.size() > 0,
                "a dictionary needs a shape of (atoms, ...) and some values, not %s",
                shape);
        require(shape.extent(0) <= MOST_ATOMS, "%s atoms are more than the limit of %s", shape.extent(0), MOST_ATOMS);
        requireFinite(atoms);
    }

    private static void requireFinite(Tensor atoms) {
        int bad = atoms.firstNonFinite();
        int dimension = atoms.shape().rowShape().size();
        require(
                bad < 0,
                "atom %s has a value at position %s (counting from 0) that is not finite in %s",
                bad / dimension,
                bad % dimension,
                atoms.dtype());
    }

    public static Dictionary of(Tensor atoms) {
        return new Dictionary(atoms);
    }

    /** The number of atoms. */
    public int size() {
        return atoms.shape().extent(0);
    }

    /** The number of values in each atom. */
    public int dimension() {
        return atoms.shape().rowShape().size();
    }

    /**
     * The atoms as the rows of a new matrix.
     *
     * @hidden
     */
    public Matrix upload(Workspace workspace) {
        return workspace.upload(atoms.dtype() == workspace.dtype() ? atoms : of(atoms.as(workspace.dtype())).atoms);
    }

    /**
     * ‖D‖₂, the largest singular value.
     *
     * @hidden
     */
    public double spectralNorm(Workspace workspace) {
        try (Workspace scope = workspace.scope()) {
            return SpectralNorm.of(scope, upload(scope));
        }
    }

    /**
     * Refuses signals that the atoms cannot express. Either side may be flat.
     *
     * @hidden
     */
    public void requireFits(Shape signal) {
        Shape atom = atoms.shape().rowShape();
        require(
                signal.size() == atom.size()
                        && (signal.rank() == 1 || atom.rank() == 1 || signal.extent(0) == atom.extent(0)),
                "each signal is %s, but each atom of the dictionary is %s",
                signal,
                atom);
    }

    /** The signals that some codes stand for: coefficients × atoms. */
    public Tensor reconstruct(SparseCodes codes) {
        return reconstruct(
                codes,
                Options.on(Backend.preferred().withDType(codes.coefficients().dtype())));
    }

    public Tensor reconstruct(SparseCodes codes, Options options) {
        return reconstruct(codes.coefficients(), options);
    }

    public Tensor reconstruct(SparseMatrix coefficients, Options options) {
        require(
                coefficients.columns() == size(),
                "the codes are for %s atoms, but the dictionary has %s",
                coefficients.columns(),
                size());
        Shape shape = atoms.shape().rowShape().times(coefficients.rows());
        try (Workspace workspace = options.backend().open()) {
            Matrix resident = upload(workspace);
            BlockPool blocks = new BlockPool(workspace, dimension());
            int size = Math.max(workspace.blockRows(dimension()), LEAST_BLOCK_VALUES / dimension());
            return Tensor.build(
                    workspace.dtype(),
                    shape,
                    values -> blocks.forEachBlock(coefficients.rows(), size, (first, signals) -> {
                        workspace.fill(0, signals[0]);
                        workspace
                                .sparse()
                                .addProduct(1, coefficients.rows(first, signals[0].rows()), resident, signals[0]);
                        workspace.download(signals[0], values, first * dimension());
                    }));
        }
    }
}
