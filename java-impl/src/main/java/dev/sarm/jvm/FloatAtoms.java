package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.PackedAtoms;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Computes rows of a dictionary's Gram matrix, for one thread. */
final class FloatAtoms {
    /** 0, 1, 2 and so on, for combinations of consecutive rows. */
    final int[] consecutive;

    private final PackedAtoms atoms;
    private final FloatRows rows;
    private final float[] weights;
    private final int[] positions;

    FloatAtoms(PackedAtoms atoms, int capacity, FloatRows rows) {
        this.atoms = atoms;
        this.rows = rows;
        consecutive = new int[capacity];
        positions = new int[atoms.dimension()];
        Arrays.setAll(consecutive, i -> i);
        weights = new float[atoms.dimension()];
    }

    /** One atom's products with all, over the values that a mask row marks with 1, or over all if there is none. */
    void writeGramRow(int atom, @Nullable View observed, float[] out, int outAt) {
        float scale = array(atoms.scales())[atom];
        for (int i = 0, at = offset(atoms.given(), atom); i < weights.length; i++) {
            weights[i] = scale * array(atoms.given())[at + i];
        }
        for (int i = 0; observed != null && i < weights.length; i++) {
            weights[i] *= array(observed)[offset(observed, 0) + i];
        }
        Arrays.fill(out, outAt, outAt + atoms.padded(), 0);
        Memory transposed = atoms.transposed();
        if (transposed == null) {
            rows.correlate(weights, 0, atoms.given(), array(atoms.scales()), out, outAt);
        } else {
            // A mask leaves many weights zero, and their rows need not be read.
            int count = 0;
            for (int i = 0; i < weights.length; i++) {
                float weight = weights[i];
                positions[count] = i;
                weights[count] = weight;
                count += Bits.nonZero(weight);
            }
            rows.addCombination(
                    1,
                    positions,
                    weights,
                    0,
                    0,
                    count,
                    array(transposed),
                    0,
                    atoms.stride(),
                    out,
                    outAt,
                    out,
                    outAt,
                    atoms.padded());
        }
    }
}
