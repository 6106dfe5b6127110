package dev.sarm.cpu;

import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.View;
import java.util.Arrays;

/** Operations off the hot paths, written once for all CPU backends as loops over a copy in double precision. */
record HostedLoops(CpuParts parts) {
    /** Any reduction but MAX and MIN, reading so many rows at a time. */
    void reduceColumns(Reduction function, View in, int batchRows, View out) {
        int columns = in.columns();
        double[] totals = new double[columns];
        for (int first = 0; first < in.rows(); first += batchRows) {
            double[] values = parts.read(in.rows(first, Math.min(batchRows, in.rows() - first)));
            for (int start = 0; start < values.length; start += columns) {
                for (int j = 0; j < columns; j++) {
                    double value = values[start + j];
                    totals[j] = switch (function) {
                        case PEAK -> Math.max(totals[j], Math.abs(value));
                        case NORM -> totals[j] + value * value;
                        case NON_ZEROS -> totals[j] + (value == 0 ? 0 : 1);
                        default -> totals[j] + value;
                    };
                }
            }
        }
        parts.write(
                function == Reduction.NORM
                        ? Arrays.stream(totals).map(Math::sqrt).toArray()
                        : totals,
                out);
    }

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

    /** For one image: each non-zero code adds the patch of the canvas under its filter. */
    double[] filterGradient(FilterBank bank, View codes, View canvas) {
        int side = bank.side();
        int count = bank.count();
        int height = bank.canvas().extent(0);
        int line = bank.canvas().rowShape().size();
        int length = side * bank.channels();
        double[] pixels = parts.read(canvas);
        double[] gradient = new double[bank.filters().shape().size()];
        for (int y = 0; y < bank.height(); y++) {
            double[] values = parts.read(codes.columns(y * bank.width() * count, bank.width() * count));
            for (int at = 0; at < values.length; at++) {
                for (int row = 0; values[at] != 0 && row < side; row++) {
                    int from = (y + row) % height * line;
                    int to = (at % count * side + row) * length;
                    for (int j = 0, x = at / count * bank.channels(); j < length; j++, x++) {
                        gradient[to + j] += values[at] * pixels[from + (x < line ? x : x - line)];
                    }
                }
            }
        }
        return gradient;
    }

    void writeSum(double[][] terms, View out) {
        double[] sum = new double[out.size()];
        for (double[] term : terms) {
            Arrays.setAll(sum, i -> sum[i] + term[i]);
        }
        parts.write(sum, out);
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
