package dev.sarm.jvm;

import java.util.Arrays;
import dev.sarm.spi.Memory;
import org.jspecify.annotations.Nullable;
import dev.sarm.cpu.PackedAtoms;
import dev.sarm.spi.View;
import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

/** Computes rows of a dictionary's Gram matrix, for one thread. */
final class FloatAtoms {
    /** 0, 1, 2 and so on, for combinations of consecutive rows. */
    final int[] consecutive;

    private final PackedAtoms atoms;
    private final FloatRows rows;
    private final float[] weights;

    FloatAtoms(PackedAtoms atoms, int capacity, FloatRows rows) {
        this.atoms = atoms;
        this.rows = rows;
        consecutive = new int[Math.max(capacity, atoms.dimension())];
        Arrays.setAll(consecutive, i -> i);
        weights = new float[atoms.dimension()];
    }

    /** One atom's products with all, over the values that a mask row marks with 1, or over all if there is none. */
    void writeGramRow(int atom, @Nullable View observed, float[] out, int outAt) {
        System.arraycopy(array(atoms.units()), offset(atoms.units()) + atom * weights.length, weights, 0, weights.length);
        for (int i = 0; observed != null && i < weights.length; i++) {
            weights[i] *= array(observed)[offset(observed, 0) + i];
        }
        Arrays.fill(out, outAt, outAt + atoms.padded(), 0);
        rows.addCombination(1, consecutive, weights, 0, 0, weights.length, array(atoms.transposed()), offset(atoms.transposed()), atoms.stride(), out, outAt, out, outAt, atoms.padded());
    }
}
