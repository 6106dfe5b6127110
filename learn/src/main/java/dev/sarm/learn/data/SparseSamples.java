package dev.sarm.learn.data;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Rows of features that are stored without their zeros. Extend it to read such rows from anywhere. */
public abstract class SparseSamples implements Samples {
    private static final int CHECKED_ROWS = 256;

    /** The rows at these positions, whatever their values. */
    protected abstract SparseMatrix rows(int[] positions);

    /** The number of stored values. */
    protected abstract long nonZeros();

    static Samples of(SparseMatrix matrix) {
        return new SparseSamples() {
            @Override
            public int count() {
                return matrix.rows();
            }

            @Override
            public Shape shape() {
                return Shape.of(matrix.columns());
            }

            @Override
            protected long nonZeros() {
                return matrix.nonZeros();
            }

            @Override
            protected SparseMatrix rows(int[] positions) {
                return positions.length == 0
                        ? matrix.rows(0, 0)
                        : SparseMatrix.concat(Arrays.stream(positions)
                                .mapToObj(row -> matrix.rows(row, 1))
                                .toList());
            }
        };
    }

    @Override
    public final double density() {
        return (double) nonZeros() / count() / shape().size();
    }

    @Override
    public final Tensor read(int[] positions) {
        return rows(positions).toDense();
    }

    @Override
    public final SparseMatrix readSparse(int[] positions) {
        return finiteRows(positions, DType.FLOAT64);
    }

    @Override
    public final void requireFinite(DType dtype) {
        for (int first = 0, rows; first < count(); first += rows) {
            rows = Math.min(CHECKED_ROWS, count() - first);
            finiteRows(IntStream.range(first, first + rows).toArray(), dtype);
        }
    }

    private SparseMatrix finiteRows(int[] positions, DType dtype) {
        SparseMatrix rows = rows(positions);
        int bad = rows.values().as(dtype).firstNonFinite();
        for (int row = 0; bad >= 0 && row < positions.length; row++) {
            if (rows.start(row + 1) > bad) {
                readFinite(new int[] {positions[row]}, dtype); // Throws, and names the place.
            }
        }
        return rows;
    }
}
