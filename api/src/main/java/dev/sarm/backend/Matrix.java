package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.spi.Device;
import dev.sarm.spi.View;
import dev.sarm.tensor.InvalidInputException;
import java.util.Objects;

/** A mutable row-major matrix that lives in a {@link Workspace}, or a rectangular part of one. */
public final class Matrix extends Resident {
    final View view;

    /** The position of the first value in its allocation. */
    private final int offset;

    Matrix(Device device, Resource resource, View view, int offset) {
        super(device, resource);
        this.view = view;
        this.offset = offset;
    }

    public int rows() {
        return view.rows();
    }

    public int columns() {
        return view.columns();
    }

    /** Some rows, sharing this matrix's memory. */
    public Matrix rows(int first, int count) {
        return block(first, count, 0, columns());
    }

    /** Some columns, sharing this matrix's memory. */
    public Matrix columns(int first, int count) {
        return block(0, rows(), first, count);
    }

    public Matrix row(int index) {
        return rows(index, 1);
    }

    private Matrix block(int firstRow, int rowCount, int firstColumn, int columnCount) {
        Objects.checkFromIndexSize(firstRow, rowCount, rows());
        Objects.checkFromIndexSize(firstColumn, columnCount, columns());
        require(rowCount > 0 && columnCount > 0, "a matrix needs at least one row and one column");
        return new Matrix(
                device,
                resource,
                view.block(firstRow, rowCount, firstColumn, columnCount),
                offset + firstRow * view.stride() + firstColumn);
    }

    /** The same memory under another shape. The rows must follow each other with no gap. */
    public Matrix reshape(int rows, int columns) {
        require(
                view.isDense() && rows > 0 && (long) rows * columns == view.size(),
                "cannot see %s as (%s, %s)",
                this,
                rows,
                columns);
        return new Matrix(device, resource, View.dense(view.start(), rows, columns), offset);
    }

    void requireShape(int rows, int columns) {
        if (rows() != rows || columns() != columns) {
            throw new InvalidInputException("expected a (" + rows + ", " + columns + ") matrix, not " + this);
        }
    }

    /** The view of this matrix as so many rows, which it has or which repeat its only one. */
    View repeated(int rows, int columns) {
        requireShape(rows() == 1 ? 1 : rows, columns);
        return rows() == rows ? view : new View(view.start(), rows, columns, 0);
    }

    /** Requires that the spans from the first to the last value of the two do not meet. */
    void requireApartFrom(Matrix input) {
        require(
                resource != input.resource || end() <= input.offset || input.end() <= offset,
                "the output overlaps an input");
    }

    /** As {@link #requireApartFrom}, for an operation that can also work in place. */
    void requireApartOrSame(Matrix input) {
        boolean same = offset == input.offset
                && view.stride() == input.view.stride()
                && rows() == input.rows()
                && columns() == input.columns();
        if (!same) {
            requireApartFrom(input);
        }
    }

    private int end() {
        return offset + (rows() - 1) * view.stride() + columns();
    }

    @Override
    public String toString() {
        return "(" + rows() + ", " + columns() + ")";
    }
}
