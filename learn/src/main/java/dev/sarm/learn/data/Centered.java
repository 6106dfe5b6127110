package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;

/** Samples with one offset, such as their mean, taken off each. */
public final class Centered implements Samples {
    /** The mean of so many samples is within 0.4% of their spread from that of all. */
    private static final int MEAN_SAMPLES = 1 << 16;

    private static final int BATCH_VALUES = 1 << 16;

    private final Tensor offset;
    private final Samples samples;

    private Centered(Tensor offset, Samples samples) {
        require(
                offset.shape().size() == samples.shape().size(),
                "an offset of %s does not fit samples of %s",
                offset.shape(),
                samples.shape());
        this.offset = offset;
        this.samples = samples;
    }

    public static Centered on(Tensor offset, Samples samples) {
        return new Centered(offset, samples);
    }

    /** Takes off the mean sample, which it finds from at most 65,536 that are evenly spread. */
    public static Centered onMean(Samples samples) {
        require(samples.count() > 0, "there are no samples to take the mean of");
        int[] chosen = Holdout.spread(samples.count(), MEAN_SAMPLES);
        double[] mean = new double[samples.shape().size()];
        int batch = Math.max(1, BATCH_VALUES / Math.max(1, mean.length));
        for (int first = 0; first < chosen.length; first += batch) {
            double[] values = samples.readFinite(
                            Arrays.copyOfRange(chosen, first, Math.min(chosen.length, first + batch)))
                    .toDoubleArray();
            for (int at = 0; at < values.length; at += mean.length) {
                for (int i = 0; i < mean.length; i++) {
                    mean[i] += values[at + i] / chosen.length;
                }
            }
        }
        return new Centered(
                Tensor.of(
                        samples.read(new int[] {0}).dtype(),
                        mean,
                        samples.shape().extents()),
                samples);
    }

    /** Each row plus a factor times an offset of as many values. */
    public static Tensor shifted(Tensor rows, double factor, Tensor offset) {
        double[] shift = offset.toDoubleArray();
        require(
                rows.shape().rowShape().size() == shift.length,
                "an offset of %s does not fit %s",
                offset.shape(),
                rows);
        double[] values = rows.toDoubleArray();
        for (int at = 0; at < values.length; at += shift.length) {
            for (int i = 0; i < shift.length; i++) {
                values[at + i] += factor * shift[i];
            }
        }
        return Tensor.of(rows.dtype(), values, rows.shape().extents());
    }

    public Tensor offset() {
        return offset;
    }

    @Override
    public int count() {
        return samples.count();
    }

    @Override
    public Shape shape() {
        return samples.shape();
    }

    @Override
    public Tensor read(int[] positions) {
        return shifted(samples.read(positions), -1, offset);
    }

    @Override
    public Optional<String> name(int position) {
        return samples.name(position);
    }
}
