package dev.sarm.cpu;

import dev.sarm.ops.Extents;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/** Operations off the hot paths, written once for all CPU backends as loops over a copy in double precision. */
record HostedLoops(CpuParts parts) {

    void argMax(View in, int[] best, int offset) {
        double[] values = parts.read(in);
        int columns = in.columns();
        for (int row = 0; row < in.rows(); row++) {
            double largest = Double.NEGATIVE_INFINITY;
            for (int j = 0; j < columns; j++) {
                if (values[row * columns + j] > largest) {
                    largest = values[row * columns + j];
                    best[offset + row] = j;
                }
            }
        }
    }

    /** For one band of one slice of an image's codes: each that is not zero adds the patch of the canvas under its filter. */
    void addFilterGradient(CanvasBands bands, int slice, int band, View codeRows, Memory canvas, double[] gradient) {
        Extents window = bands.window();
        int count = codeRows.columns() / bands.image().width();
        int channels = bands.channels();
        int length = window.width() * channels;
        double[][][] lines = new double[window.depth()][bands.coveredRows()][bands.pitch() * channels];
        for (int z = 0; z < window.depth(); z++) {
            double[][] covered = lines[z];
            bands.forEachPiece(canvas, slice + z, band, (row, pixel, piece) -> {
                for (int y = 0; y < piece.rows(); y++) {
                    parts.read(
                            piece.row(y),
                            DoubleBuffer.wrap(covered[row + y], pixel * channels, piece.columns())
                                    .slice());
                }
            });
        }
        for (int y = 0; y < codeRows.rows(); y++) {
            double[] values = parts.read(codeRows.row(y));
            for (int at = 0; at < values.length; at++) {
                if (values[at] != 0) {
                    int from = at / count * channels;
                    int to = at % count * (gradient.length / count);
                    for (double[][] covered : lines) {
                        for (int row = y; row < y + window.height(); row++, to += length) {
                            double[] pixels = covered[row];
                            for (int j = 0; j < length; j++) {
                                gradient[to + j] += values[at] * pixels[from + j];
                            }
                        }
                    }
                }
            }
        }
    }

    void keepLargest(int count, View rows) {
        int columns = rows.columns();
        if (count >= columns) {
            return;
        }
        double[] values = parts.read(rows);
        double[] largest = new double[count];
        for (int start = 0; start < values.length; start += columns) {
            Arrays.fill(largest, 0);
            for (int at = start; at < start + columns; at++) {
                if (Math.abs(values[at]) > largest[0]) {
                    replaceSmallest(largest, Math.abs(values[at]));
                }
            }
            double least = largest[0];
            int ties = 0;
            for (double magnitude : largest) {
                ties += magnitude == least ? 1 : 0;
            }
            for (int at = start; at < start + columns; at++) {
                double magnitude = Math.abs(values[at]);
                values[at] = magnitude > least || (magnitude == least && ties-- > 0) ? values[at] : 0;
            }
        }
        parts.write(values, rows);
    }

    /** Puts a value in place of the root of a binary min-heap. */
    private static void replaceSmallest(double[] heap, double value) {
        int at = 0;
        for (int child = 1; child < heap.length; at = child, child = 2 * at + 1) {
            child += child + 1 < heap.length && heap[child + 1] < heap[child] ? 1 : 0;
            if (heap[child] >= value) {
                break;
            }
            heap[at] = heap[child];
        }
        heap[at] = value;
    }
}
