package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;

/**
 * The thin singular value decomposition D = A V.
 *
 * @param axes V, whose rows are orthonormal or zero
 * @param coordinates A, whose columns are orthogonal
 * @param energies the squared norms of those columns, largest first
 */
@SuppressWarnings("ArrayRecordComponent")
record PrincipalAxes(Tensor axes, Tensor coordinates, double[] energies) {
    /** An axis with less of the largest energy is rounding. */
    private static final double NEGLIGIBLE = 1e-13;

    /** From the eigenvectors of the smaller of DᵀD and D Dᵀ. */
    static PrincipalAxes of(Workspace scope, Matrix atoms) {
        boolean tall = atoms.columns() <= atoms.rows();
        Matrix gram = scope.multiply(tall ? Product.AT_B : Product.A_BT, atoms, atoms);
        Matrix values = scope.zeros(1, gram.rows());
        Matrix vectors = scope.zeros(gram.rows(), gram.rows());
        scope.eigen(gram, values, vectors);
        double[] found = scope.download(values).toDoubleArray();
        double[] energies = Arrays.stream(found)
                .map(energy -> energy > NEGLIGIBLE * found[0] ? energy : 0)
                .toArray();
        Matrix axes = tall ? vectors : scope.multiply(Product.A_B, vectors, atoms);
        Tensor factors = Tensor.table(
                energies.length, 1, (axis, j) -> energies[axis] == 0 ? 0 : tall ? 1 : 1 / Math.sqrt(energies[axis]));
        scope.zip(Binary.MULTIPLY, axes, scope.upload(factors), axes);
        return new PrincipalAxes(
                scope.download(axes), scope.download(scope.multiply(Product.A_BT, atoms, axes)), energies);
    }
}
