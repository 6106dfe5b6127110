package dev.sarm.cuda;

import dev.sarm.spi.Memory;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.View;
import dev.sarm.tensor.SparseMatrix;
import java.util.Arrays;
import java.util.List;

/** Products with sparse matrices, and the sweeps over a dictionary's atoms. */
record CudaSparse(CudaDevice device) {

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

    /** The launches depend on each atom's users, so these are read from the card. */
    void refitAtoms(SparseView resident, View residuals, View atoms) {
        SparseMatrix users = resident.download(device, device.dtype, resident.rows());
        int length = atoms.columns();
        try (Scratch scratch = new Scratch(device)) {

            Memory totals = scratch.doubles((long) Grid.parts(residuals.rows(), length) * length);
            Memory before = scratch.values(length);
            Memory turned = scratch.flag();
            for (int atom = 0; atom < atoms.rows(); atom++) {
                double weight = Math.sqrt(Arrays.stream(users.values(atom))
                        .map(value -> value * value)
                        .sum());
                if (weight == 0) {
                    continue;
                }
                int start = users.start(atom);
                int count = users.start(atom + 1) - start;
                int parts = Grid.parts(count, length);
                List<Object> own = List.of(
                        resident.indices().plus(start), resident.values().plus(start), count);
                View row = atoms.row(atom);
                device.kernels.run("weighResiduals", Grid.visiting(parts, length), own, residuals, parts, totals);
                device.kernels.run(
                        "refitAtom", new Grid(1, Grid.MOST_THREADS), weight, parts, totals, row, before, turned);
                device.kernels.run(
                        "replaceAtom", new Grid(count, Grid.WARP), own, before, row.start(), turned, residuals);
            }
        }
    }

    void descendAtoms(View codeGram, View codeSignals, View atoms) {
        int parts = Math.max(1, Math.min(Grid.WARP, Grid.MOST_THREADS / atoms.columns()));
        try (Scratch scratch = new Scratch(device)) {
            Memory totals = scratch.doubles((long) parts * atoms.columns());
            device.kernels.run(
                    "descendAtoms", new Grid(1, Grid.MOST_THREADS), codeGram, codeSignals, atoms, parts, totals);
        }
    }
}
