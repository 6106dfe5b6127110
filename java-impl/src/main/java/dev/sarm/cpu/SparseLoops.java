package dev.sarm.cpu;

import dev.sarm.spi.Counts;
import dev.sarm.spi.Operation;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import java.nio.Buffer;
import java.nio.IntBuffer;

/** Operations that follow the indices of sparse rows, written once for all CPU backends as loops over their buffers. */
record SparseLoops(CpuParts parts, int threads) {
    /** The stored values that are worth a task. */
    private static final int TASK_VALUES = 1 << 13;

    /** Whether one buffer holds all the values. */
    static boolean suit(SparseView matrix) {
        return matrix.nonZeros() > 0 && matrix.nonZeros() <= CpuParts.PIECE;
    }

    /** A copy of some consecutive rows. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Piece(int[] indices, double[] values) {
        /** Adds a range of the values, times a weight, to the dense row that begins at a position. */
        void addTo(double[] dense, int row, double weight, int from, int to) {
            for (int at = from; at < to; at++) {
                dense[row + indices[at]] += weight * values[at];
            }
        }

        void scale(double factor) {
            for (int at = 0; at < values.length; at++) {
                values[at] *= factor;
            }
        }
    }

    private Piece read(SparseView matrix, int from, int to) {
        return new Piece(
                parts.readInts(matrix.indices().plus(from), to - from),
                parts.read(View.dense(matrix.values().plus(from), 1, to - from)));
    }

    /** The rows for one task, which holds about so many values. */
    private static int taskRows(SparseView matrix, long values) {
        return Counts.evenSize(
                matrix.rows(), (int) Math.min(matrix.rows(), values * matrix.rows() / matrix.nonZeros()));
    }

    /** A counting sort. Each task counts the columns of its rows, and later puts them after those of the tasks before it. */
    void transpose(SparseView in, SparseView out) {
        int[] starts = parts.readInts(in.starts(), in.rows() + 1);
        int size = taskRows(in, Math.max(TASK_VALUES, 16L * in.columns()));
        int[][] next = new int[Math.ceilDiv(in.rows(), size)][];
        ThreadBudget.runPieces(threads, in.rows(), size, (first, count) -> {
            int[] counts = new int[in.columns()];
            for (int column : parts.readInts(in.indices().plus(starts[first]), starts[first + count] - starts[first])) {
                counts[column]++;
            }
            next[first / size] = counts;
        });
        int[] newStarts = new int[in.columns() + 1];
        for (int column = 0, total = 0; column < in.columns(); column++) {
            for (int[] places : next) {
                int count = places[column];
                places[column] = total;
                total += count;
            }
            newStarts[column + 1] = total;
        }
        parts.write(IntBuffer.wrap(newStarts), View.dense(out.starts(), 1, newStarts.length));
        IntBuffer indices = parts.allocator().intBuffer(out.indices(), in.nonZeros());
        Buffer values = parts.allocator().buffer(out.values(), in.nonZeros());
        ThreadBudget.runPieces(threads, in.rows(), size, (first, count) -> {
            Piece piece = read(in, starts[first], starts[first + count]);
            int[] places = next[first / size];
            for (int row = first, at = 0; row < first + count; row++) {
                for (; at < starts[row + 1] - starts[first]; at++) {
                    int place = places[piece.indices[at]]++;
                    indices.put(place, row);
                    Buffers.put(values, place, piece.values[at]);
                }
            }
        });
    }

    /** An atom's row gets the codes of its users, each times its own coefficient there. */
    void addGram(Operation.AddSparseGram gram) {
        SparseView users = gram.users();
        int[] userStarts = parts.readInts(users.starts(), users.rows() + 1);
        int[] codeStarts = parts.readInts(gram.codes().starts(), gram.codes().rows() + 1);
        Piece codes = read(gram.codes(), 0, users.nonZeros());
        codes.scale(gram.scale());
        int size = Math.min(taskRows(users, TASK_VALUES), Math.max(1, 2 * TASK_VALUES / users.rows()));
        ThreadBudget.runPieces(threads, users.rows(), size, (first, count) -> {
            Piece own = read(users, userStarts[first], userStarts[first + count]);
            View block = gram.c().rows(first, count);
            double[] sums = parts.read(block);
            for (int atom = first, at = 0; atom < first + count; atom++) {
                for (int row = (atom - first) * users.rows(); at < userStarts[atom + 1] - userStarts[first]; at++) {
                    int signal = own.indices[at];
                    codes.addTo(sums, row, own.values[at] * gram.scale(), codeStarts[signal], codeStarts[signal + 1]);
                }
            }
            parts.write(sums, block);
        });
    }
}
