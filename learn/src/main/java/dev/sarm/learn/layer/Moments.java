package dev.sarm.learn.layer;

import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Batches;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;

/** Each feature's mean, deviation and range, in double precision. Sums are taken about one sample, so an offset cancels. */
final class Moments {
    private static final int BLOCK_VALUES = 1 << 18;

    /** Bounds the memory of the partial sums. */
    private static final int PARTIAL_VALUES = 1 << 20;

    private final DType precision;
    private final double[] origin;
    private final double[] sums;
    private final double[] squares;
    private final double[] least;
    private final double[] most;
    private long count;

    private Moments(Tensor first) {
        precision = first.dtype();
        origin = first.toDoubleArray();
        sums = new double[origin.length];
        squares = new double[origin.length];
        least = new double[origin.length];
        most = new double[origin.length];
    }

    /** Of the samples at these positions, in the precision in which they are stored or computed. */
    static Moments of(Features features, int[] positions) {
        int size = features.shape().size();
        Tensor first = features.read(new int[] {positions[0]});
        int blocks = Math.ceilDiv(positions.length, Math.max(1, BLOCK_VALUES / size));
        Moments[] parts = new Moments[Math.min(blocks, Math.max(1, PARTIAL_VALUES / size))];
        features.workspace().parallel(parts.length, part -> {
            parts[part] = new Moments(first);
            for (int block = part; block < blocks; block += parts.length) {
                parts[part].add(
                        features.read(Batches.part(positions, block, blocks)).toDoubleArray());
            }
        });
        Arrays.stream(parts).skip(1).forEach(parts[0]::add);
        return parts[0];
    }

    private void add(double[] rows) {
        for (int start = 0; start < rows.length; start += origin.length, count++) {
            addRow(rows, start);
        }
    }

    private void addRow(double[] rows, int start) {
        for (int i = 0; i < origin.length; i++) {
            double value = rows[start + i] - origin[i];
            sums[i] += value;
            squares[i] += value * value;
            least[i] = Math.min(least[i], value);
            most[i] = Math.max(most[i], value);
        }
    }

    private void add(Moments other) {
        count += other.count;
        for (int i = 0; i < origin.length; i++) {
            sums[i] += other.sums[i];
            squares[i] += other.squares[i];
            least[i] = Math.min(least[i], other.least[i]);
            most[i] = Math.max(most[i], other.most[i]);
        }
    }

    DType precision() {
        return precision;
    }

    double mean(int feature) {
        return origin[feature] + sums[feature] / count;
    }

    double deviation(int feature) {
        double mean = sums[feature] / count;
        return Math.sqrt(Math.max(0, squares[feature] / count - mean * mean));
    }

    double range(int feature) {
        return most[feature] - least[feature];
    }

    /** The variance reaches its bound (most − mean)(mean − least) only if every value is one of those two. */
    boolean hasTwoValues(int feature) {
        double mean = sums[feature] / count;
        double bound = (most[feature] - mean) * (mean - least[feature]);
        return bound > 0 && Math.pow(deviation(feature), 2) >= (1 - 1e-6) * bound;
    }
}
