package dev.sarm.ops;

import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** A box of pixels, which are numbered in row-major order, or an offset within one. An image has a depth of 1. */
public record Extents(int depth, int height, int width) {
    /** The first one, two or three axes of a shape. A single axis is the height. */
    public static Extents of(Shape shape, int axes) {
        return axes == 3
                ? new Extents(shape.extent(0), shape.extent(1), shape.extent(2))
                : new Extents(1, shape.extent(0), axes == 2 ? shape.extent(1) : 1);
    }

    /** The inverse of {@link #of}. */
    public Shape shape(int axes) {
        return axes == 3 ? Shape.of(depth, height, width) : axes == 2 ? Shape.of(height, width) : Shape.of(height);
    }

    /** With a last axis for the values of each pixel. */
    public Shape shape(int axes, int channels) {
        int[] extents = Arrays.copyOf(shape(axes).extents(), axes + 1);
        extents[axes] = channels;
        return Shape.of(extents);
    }

    public int size() {
        return Shape.of(depth, height, width).size();
    }

    public Extents map(IntUnaryOperator function) {
        return zip(this, (extent, _) -> function.applyAsInt(extent));
    }

    public Extents zip(Extents other, IntBinaryOperator function) {
        return new Extents(
                function.applyAsInt(depth, other.depth),
                function.applyAsInt(height, other.height),
                function.applyAsInt(width, other.width));
    }

    public boolean holds(Extents other) {
        return depth >= other.depth && height >= other.height && width >= other.width;
    }

    /** Where a pixel lies. */
    public Extents offset(int pixel) {
        return new Extents(pixel / width / height, pixel / width % height, pixel % width);
    }

    /** The number of the pixel at an offset, which wraps around. */
    public int pixel(Extents offset) {
        return (offset.depth % depth * height + offset.height % height) * width + offset.width % width;
    }
}
