package dev.sarm.learn.head;

import java.util.Arrays;
import java.util.function.Consumer;
import java.nio.FloatBuffer;
import dev.sarm.backend.Matrix;
import dev.sarm.ops.Reduction;
import dev.sarm.learn.support.Rows;
import dev.sarm.backend.Workspace;
/** A copy of a matrix that is mostly zeros, on the heap: each other value as 16 bits of its row's peak, after a byte for the gap. */
final class PackedRows implements Consumer<Matrix> {
    private static final int LONGEST_GAP = 255;

    private final Workspace workspace;
    private final double[] steps;
    private final byte[][] gaps;
    private final short[][] levels;

    PackedRows(Workspace workspace, Matrix rows) {
        this.workspace = workspace;
        double[] peaks = Rows.reduce(workspace, Reduction.PEAK, rows);
        steps = Arrays.stream(peaks).map(peak -> peak / Short.MAX_VALUE).toArray();
        gaps = new byte[rows.rows()][];
        levels = new short[rows.rows()][];
        float[] values = new float[rows.columns()];
        byte[] rowGaps = new byte[values.length];
        short[] rowLevels = new short[values.length];
        Rows.divideBy(workspace, Reduction.PEAK, rows, rows);
        for (int row = 0; row < rows.rows(); row++) {
            workspace.download(rows.row(row), FloatBuffer.wrap(values), 0);
            int count = pack(values, rowGaps, rowLevels);
            gaps[row] = Arrays.copyOf(rowGaps, count);
            levels[row] = Arrays.copyOf(rowLevels, count);
        }
    }

    /** Every value is written, and only those to be kept move the end on, which spares a branch that is hard to guess. */
    private static int pack(float[] values, byte[] gaps, short[] levels) {
        int count = 0;
        int gap = 0;
        for (float value : values) {
            int level = (int) (value * Short.MAX_VALUE + Math.copySign(0.5f, value));
            gaps[count] = (byte) gap;
            levels[count] = (short) level;
            int kept = ((level | -level) >>> 31) | ((gap + 1) / (LONGEST_GAP + 1));
            count += kept;
            gap = (gap + 1) & (kept - 1);
        }
        return count;
    }

    long bytes() {
        return 3 * Arrays.stream(gaps).mapToLong(row -> row.length).sum();
    }

    /** Writes the rounded values. */
    @Override
    public void accept(Matrix out) {
        float[] values = new float[out.columns()];
        for (int row = 0; row < out.rows(); row++) {
            Arrays.fill(values, 0);
            for (int i = 0, at = -1; i < gaps[row].length; i++) {
                at += 1 + (gaps[row][i] & 0xFF);
                values[at] = levels[row][i];
            }
            workspace.upload(FloatBuffer.wrap(values), out.row(row));
            workspace.addScaled(steps[row], out.row(row), 0, out.row(row));
        }
    }
}
