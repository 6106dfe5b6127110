package dev.sarm.cpu;

import dev.sarm.spi.View;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** The coefficients of some atoms, in any order. */
@SuppressWarnings("ArrayRecordComponent")
record Code(int[] atoms, double[] coefficients) {
    static final Code EMPTY = new Code(new int[0], new double[0]);

    /** A row for each code, with its atoms in order. */
    static SparseMatrix matrix(List<Code> codes, int columns, DType dtype) {
        int[] starts = starts(codes);
        int[] indices = new int[starts[codes.size()]];
        double[] values = new double[indices.length];
        for (int row = 0; row < codes.size(); row++) {
            Code code = codes.get(row);
            putInOrder(code.atoms, code.coefficients, 0, code.atoms.length, indices, values, starts[row]);
        }
        return SparseMatrix.of(columns, starts, indices, Tensor.of(dtype, values, values.length));
    }

    private static int[] starts(List<Code> codes) {
        int[] starts = new int[codes.size() + 1];
        for (int row = 0; row < codes.size(); row++) {
            starts[row + 1] = starts[row] + codes.get(row).atoms.length;
        }
        return starts;
    }

    /** Copies a range of distinct atoms and their coefficients to a position in other arrays, sorted by atom. */
    static void putInOrder(
            int[] atoms, double[] coefficients, int from, int to, int[] indices, double[] values, int at) {
        for (int i = from; i < to; i++) {
            int place = at;
            for (int j = from; j < to; j++) {
                place += (atoms[j] - atoms[i]) >>> 31; // Counting the smaller ones has no branch to mispredict.
            }
            indices[place] = atoms[i];
            values[place] = coefficients[i];
        }
    }

    /** Each coefficient times a factor of its atom. */
    Code scaled(IntToDoubleFunction factor) {
        double[] products = new double[atoms.length];
        for (int i = 0; i < atoms.length; i++) {
            products[i] = coefficients[i] * factor.applyAsDouble(atoms[i]);
        }
        return new Code(atoms, products);
    }

    /** Adds α times each code's combination of the atoms to its row. */
    static void addTo(double alpha, List<Code> codes, View atoms, View out, CpuParts parts) {
        int[] starts = starts(codes);
        int[] indices = new int[Math.max(1, starts[codes.size()])];
        double[] values = new double[indices.length];
        for (int row = 0; row < codes.size(); row++) {
            Code code = codes.get(row);
            System.arraycopy(code.atoms, 0, indices, starts[row], code.atoms.length);
            System.arraycopy(code.coefficients, 0, values, starts[row], code.atoms.length);
        }
        try (Allocations memory = new Allocations(parts)) {
            parts.sparse()
                    .addProduct(
                            alpha, memory.copyOf(starts), memory.copyOf(indices), memory.copyOf(values), atoms, out);
        }
    }
}
