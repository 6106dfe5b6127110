package dev.sarm.tensor;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The extent of a row-major array along each axis. */
public final class Shape {
    /** The most values that one tensor or one backend buffer holds. Larger data go through in batches. */
    public static final int MAX_SIZE = Integer.MAX_VALUE - 64;

    private final int[] extents;
    private final int size;

    private Shape(int[] extents) {
        this.extents = extents;
        long product = 1;
        for (int extent : extents) {
            require(extent >= 0, "shape %s has a negative extent", this);
            product = Math.min(product * extent, MAX_SIZE + 1L);
        }
        require(product <= MAX_SIZE, "shape %s has more than the %s values that one array can hold", this, MAX_SIZE);
        this.size = (int) product;
    }

    public static Shape of(int... extents) {
        return new Shape(extents.clone());
    }

    public int rank() {
        return extents.length;
    }

    public int extent(int axis) {
        return extents[axis];
    }

    public int[] extents() {
        return extents.clone();
    }

    /** The number of values. */
    public int size() {
        return size;
    }

    /** The shape of {@code count} arrays of this shape, stacked along a new first axis. */
    public Shape times(int count) {
        int[] stacked = new int[extents.length + 1];
        stacked[0] = count;
        System.arraycopy(extents, 0, stacked, 1, extents.length);
        return new Shape(stacked);
    }

    /** This shape without its first axis: the shape of one sample in a batch. */
    public Shape rowShape() {
        require(extents.length > 0, "a single number has no rows");
        return new Shape(Arrays.copyOfRange(extents, 1, extents.length));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape && Arrays.equals(extents, shape.extents);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(extents);
    }

    @Override
    public String toString() {
        return Arrays.stream(extents).mapToObj(Integer::toString).collect(Collectors.joining(", ", "(", ")"));
    }
}
