package dev.sarm.jvm;

import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import java.util.Arrays;

/**
 * The inverse H of the Gram matrix of a changing set of atoms, in double precision. Unused entries stay zero. A change adds
 * factor · p pᵀ, which waits for the next {@link #times} so that both take one pass. So each change must follow a call of that.
 */
final class InverseGram {
    private static final int PADDING = 8;

    private final DoubleRows rows;
    private int size;
    private int stride;
    private double[] inverse = new double[0];
    private double[] pending = new double[0];
    private double factor;
    private double[] product = new double[0];

    InverseGram(DoubleRows rows) {
        this.rows = rows;
        grow(4 * PADDING);
    }

    private void grow(int newStride) {
        double[] larger = new double[Shape.of(newStride, newStride).size()];
        for (int i = 0; i < size; i++) {
            System.arraycopy(inverse, i * stride, larger, i * newStride, size);
        }
        inverse = larger;
        stride = newStride;
        pending = new double[stride];
        product = Arrays.copyOf(product, stride);
    }

    private int padded(int length) {
        return Counts.roundUp(length, PADDING);
    }

    void clear() {
        Arrays.fill(inverse, 0, size * stride, 0);
        size = 0;
        factor = 0;
    }

    /** H g, in an array that the next call overwrites. */
    double[] times(double[] g) {
        Arrays.fill(product, 0, Math.min(stride, padded(size + 1)), 0);
        rows.addSquareAndCombine(size, factor, pending, g, inverse, stride, product, padded(size));
        factor = 0;
        return product;
    }

    /** Adds the atom whose products g with the others were last passed to {@link #times}; pivot = its square − gᵀH g. */
    void append(double pivot) {
        if (size == stride) {
            grow(2 * stride + PADDING); // Rows a power of two apart would share their cache sets.
        }
        product[size++] = -1;
        System.arraycopy(product, 0, pending, 0, padded(size));
        factor = 1 / pivot;
    }

    /** Removes an atom, and moves the last into its place. */
    void remove(int index) {
        System.arraycopy(inverse, index * stride, pending, 0, padded(size));
        factor = -1 / pending[index];
        int last = --size;
        pending[index] = pending[last];
        pending[last] = 0;
        System.arraycopy(inverse, last * stride, inverse, index * stride, last + 1);
        Arrays.fill(inverse, last * stride, last * stride + last + 1, 0);
        for (int i = 0; i < last; i++) {
            inverse[i * stride + index] = inverse[i * stride + last];
            inverse[i * stride + last] = 0;
        }
    }
}
