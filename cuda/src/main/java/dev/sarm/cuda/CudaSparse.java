package dev.sarm.cuda;

import dev.sarm.spi.Memory;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.List;

/** Products with sparse matrices, and the sweeps over a dictionary's atoms. */
record CudaSparse(CudaDevice device) {
    /** As in atoms.cuh. */
    private static final int SWEEP_THREADS = 512;

    /** About one block for each multiprocessor of a large card. It is fixed, so that the order of sums is. */
    private static final int MOST_RANGES = 128;

    private static final int USERS_PER_RANGE = 16;

    void addProduct(double alpha, Memory starts, Memory indices, Memory values, View b, View c) {
        device.kernels.run("addSparseProduct", Grid.visiting(c), alpha, starts, indices, values, b, c);
    }

    /** Sorts the sources by their target, so that one thread adds all of a value's terms. */
    void scatterAdd(View source, int[] rows, View out) {
        int[] starts = new int[out.rows() + 1];
        Arrays.stream(rows).filter(row -> row >= 0).forEach(row -> starts[row]++);
        for (int row = 0; row < out.rows(); row++) {
            starts[row + 1] += starts[row];
        }
        int[] sources = new int[starts[out.rows()]];
        for (int i = rows.length - 1; i >= 0; i--) {
            if (rows[i] >= 0) {
                sources[--starts[rows[i]]] = i;
            }
        }
        try (Scratch scratch = new Scratch(device)) {
            addProduct(1, scratch.copyOf(starts), scratch.copyOf(sources), Kernels.NULL, source, out);
        }
    }

    /** One launch for each atom, with no wait between them. */
    void refitAtoms(SparseView users, View residuals, View atoms) {
        int ranges = Math.max(1, Math.min(MOST_RANGES, users.nonZeros() / atoms.rows() / USERS_PER_RANGE));
        int size = Shape.of(ranges, atoms.columns() + 1).size();
        try (Scratch scratch = new Scratch(device)) {
            View before = scratch.copyOf(atoms);
            Memory[] sums = {scratch.doubles(size), scratch.doubles(size)};
            Memory directions = scratch.doubles(size);
            Memory turned = scratch.values(size);
            for (int next = 0; next <= atoms.rows(); next++) {
                device.kernels.run(
                        "refitAtom",
                        new Grid(ranges, SWEEP_THREADS),
                        List.of(users.starts(), users.indices(), users.values()),
                        next,
                        before,
                        List.of(sums[next % 2], sums[1 - next % 2], directions, turned),
                        residuals,
                        atoms);
            }
        }
    }

    void descendAtoms(View codeGram, View codeSignals, View atoms) {
        try (Scratch scratch = new Scratch(device)) {
            Memory direction = scratch.doubles(atoms.columns());
            device.kernels.run("descendAtoms", new Grid(1, SWEEP_THREADS), codeGram, codeSignals, atoms, direction);
        }
    }
}
