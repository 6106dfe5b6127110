package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Reduction;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;

/** A matrix that is mostly zeros, as bytes. A row has its step and count, a byte for each gap, and each value in 16 bits of its peak. */
final class PackedRows {
    private static final int LONGEST_GAP = 255;
    private static final int HEADER = Double.BYTES + Integer.BYTES;

    private PackedRows() {}

    /** Overwrites the matrix. */
    static ByteBuffer pack(Workspace workspace, Matrix rows) {
        double[] peaks = workspace.reduceRows(Reduction.PEAK, rows);
        float[] values = new float[rows.columns()];
        byte[] gaps = new byte[values.length];
        short[] levels = new short[values.length];
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Rows.divideBy(workspace, Reduction.PEAK, rows, rows);
        for (int row = 0; row < rows.rows(); row++) {
            workspace.download(rows.row(row), FloatBuffer.wrap(values), 0);
            int count = pack(values, gaps, levels);
            ByteBuffer packed = ByteBuffer.allocate(HEADER + 3 * count)
                    .putDouble(peaks[row] / Short.MAX_VALUE)
                    .putInt(count)
                    .put(gaps, 0, count);
            packed.asShortBuffer().put(levels, 0, count);
            all.writeBytes(packed.array());
        }
        return ByteBuffer.wrap(all.toByteArray());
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

    /** Writes the rounded values. */
    static void unpack(Workspace workspace, ByteBuffer bytes, Matrix out) {
        float[] values = new float[out.columns()];

        for (int row = 0, start = 0; row < out.rows(); row++) {
            int count = bytes.getInt(start + Double.BYTES);
            int gaps = start + HEADER;
            Arrays.fill(values, 0);
            for (int i = 0, at = -1; i < count; i++) {
                at += 1 + (bytes.get(gaps + i) & 0xFF);
                values[at] = bytes.getShort(gaps + count + 2 * i);
            }
            workspace.upload(FloatBuffer.wrap(values), out.row(row));
            workspace.addScaled(bytes.getDouble(start), out.row(row), 0, out.row(row));
            start = gaps + 3 * count;
        }
    }
}
