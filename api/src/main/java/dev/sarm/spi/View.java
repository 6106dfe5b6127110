package dev.sarm.spi;

/**
 * A row-major matrix in a device's memory, unchecked.
 *
 * @param stride the elements from one row to the next; 0 repeats one row
 */
public record View(Memory start, int rows, int columns, int stride) {
    /** Rows that follow each other with no gap. */
    public static View dense(Memory start, int rows, int columns) {
        return new View(start, rows, columns, columns);
    }

    public View block(int firstRow, int rowCount, int firstColumn, int columnCount) {
        return new View(start.plus(firstRow * stride + firstColumn), rowCount, columnCount, stride);
    }

    public View rows(int first, int count) {
        return block(first, count, 0, columns);
    }

    public View columns(int first, int count) {
        return block(0, rows, first, count);
    }

    public View row(int index) {
        return rows(index, 1);
    }

    public boolean isDense() {
        return rows == 1 || stride == columns;
    }

    public int size() {
        return rows * columns;
    }
}
