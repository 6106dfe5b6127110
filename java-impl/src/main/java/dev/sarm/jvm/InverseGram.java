package dev.sarm.jvm;

import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The inverse H of the Gram matrix of a changing set of atoms, in double precision. Unused entries stay zero. */
final class InverseGram {
    private static final int PADDING = 8;

    private final DoubleRows rows;
    private int size;
    private int stride;
    private int[] consecutive = new int[0];
    private double[] inverse = new double[0];
    private double[] factors = new double[0];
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
        consecutive = IntStream.range(0, stride).toArray();
        factors = new double[stride];
        product = Arrays.copyOf(product, stride);
    }

    private int padded(int length) {
        return Counts.roundUp(length, PADDING);
    }

    void clear() {
        Arrays.fill(inverse, 0, size * stride, 0);
        size = 0;
    }

    /** H g, in an array that the next call overwrites. */
    double[] times(double[] g) {
        Arrays.fill(product, 0, Math.min(stride, padded(size + 1)), 0);
        rows.addCombination(1, consecutive, g, 0, 0, size, inverse, 0, stride, product, 0, product, 0, padded(size));
        return product;
    }

    /** Adds the atom whose products g with the others were last passed to {@link #times}; pivot = its square − gᵀH g. */
    void append(double pivot) {
        if (size == stride) {
            grow(2 * stride + PADDING); // Rows a power of two apart would share their cache sets.
        }
        product[size++] = -1;
        addSquare(1 / pivot);
    }

    /** Removes an atom, and moves the last into its place. */
    void remove(int index) {
        System.arraycopy(inverse, index * stride, product, 0, padded(size));
        addSquare(-1 / product[index]);
        int last = --size;
        System.arraycopy(inverse, last * stride, inverse, index * stride, last + 1);
        Arrays.fill(inverse, last * stride, last * stride + last + 1, 0);
        for (int i = 0; i < last; i++) {
            inverse[i * stride + index] = inverse[i * stride + last];
            inverse[i * stride + last] = 0;
        }
    }

    /** H += factor · product productᵀ. */
    private void addSquare(double factor) {
        for (int i = 0; i < size; i++) {
            factors[i] = factor * product[i];
        }
        rows.addOuter(size, factors, product, inverse, stride, padded(size));
    }
}
