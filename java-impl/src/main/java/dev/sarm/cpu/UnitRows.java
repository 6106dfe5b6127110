package dev.sarm.cpu;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * Rows that count as scaled to unit norm, or as zero. They are copied only if their products could overflow or vanish.
 *
 * @param scales what makes each of {@code rows} a unit row
 * @param norms of the rows as they were given
 */
@SuppressWarnings("ArrayRecordComponent")
record UnitRows(View given, View rows, double[] scales, double[] norms) {
    private static final double SAFE_NORM = 1e6;

    /** {@code owner} names a row in the complaint about an infinite norm. */
    static UnitRows of(View given, String owner, CpuParts parts, Allocations memory) {
        View column = memory.matrix(given.rows(), 1);
        double[] norms = norms(parts, given, column, owner);
        double[] scales = inverses(parts, norms);
        if (Arrays.stream(scales).allMatch(scale -> scale == 0 || (scale < SAFE_NORM && scale > 1 / SAFE_NORM))) {
            return new UnitRows(given, given, scales, norms);
        }
        View copy = memory.matrix(given.rows(), given.columns());
        parts.write(scales, column);
        parts.elements().zip(Binary.MULTIPLY, given, column, copy);
        return new UnitRows(given, copy, Arrays.stream(scales).map(Math::signum).toArray(), norms);
    }

    /** Writes the norms into a column too, and refuses infinite ones. */
    static double[] norms(CpuParts parts, View rows, View column, String owner) {
        parts.elements().reduceRows(Reduction.NORM, rows, column);
        double[] values = parts.read(column);
        CodingLimits.requireFiniteNorms(
                Buffers.firstNonFinite(DoubleBuffer.wrap(values), 0, values.length) < 0, owner, parts.dtype());
        return values;
    }

    static double[] inverses(CpuParts parts, double[] norms) {
        double[] inverses = new double[norms.length];
        for (int row = 0; row < norms.length; row++) {
            inverses[row] = parts.reciprocalOrZero(norms[row]);
        }
        return inverses;
    }

    int count() {
        return rows.rows();
    }

    int dimension() {
        return rows.columns();
    }
}
