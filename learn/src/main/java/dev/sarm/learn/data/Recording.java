package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A signal of (time, channels) that is read in stretches, so that it may be longer than memory holds. */
public final class Recording {
    /** Leaves an int room for the positions just past the end. */
    public static final int MOST_STEPS = 2_000_000_000;

    /** Gives so many steps from the first on, with the channels of each step together. Several threads may call it. */
    public interface Reader {
        double[] read(int first, int count);
    }

    private final int length;
    private final int channels;
    private final Reader reader;

    public Recording(int length, int channels, Reader reader) {
        require(
                length >= 1 && length <= MOST_STEPS && channels >= 1,
                "a recording has from 1 to %s steps and at least one channel, not (%s, %s)",
                MOST_STEPS,
                length,
                channels);
        this.length = length;
        this.channels = channels;
        this.reader = reader;
    }

    /** For a tensor of (time) or (time, channels). */
    public static Recording of(Tensor steps) {
        requireSteps(steps.shape().rowShape());
        return new Recording(
                steps.shape().extent(0),
                steps.shape().rowShape().size(),
                (first, count) -> steps.rows(first, count).toDoubleArray());
    }

    /** With a step for each sample, as a table or a WAV file is read. */
    public static Recording of(Samples steps) {
        requireSteps(steps.shape());
        return new Recording(
                steps.count(),
                steps.shape().size(),
                (first, count) -> steps.read(
                                IntStream.range(first, first + count).toArray())
                        .toDoubleArray());
    }

    private static void requireSteps(Shape step) {
        require(step.rank() <= 1, "a recording is (time) or (time, channels), but each of its steps is %s", step);
    }

    /** So many recordings of one shape as samples, which give them back through {@link Samples#recording}. */
    public static Samples asSamples(int count, IntFunction<Recording> recordings) {
        Recording first = recordings.apply(0);
        return new RecordingSamples(count, Shape.of(first.length, first.channels), recordings);
    }

    /** This recording as the only sample. */
    public Samples asSamples() {
        return asSamples(1, _ -> this);
    }

    public int length() {
        return length;
    }

    public int channels() {
        return channels;
    }

    /** A new array of (count, channels). NaN and infinity are refused. */
    public double[] read(int first, int count) {
        Objects.checkFromIndexSize(first, count, length);
        double[] values = reader.read(first, count);
        for (int at = 0; at < values.length; at++) {
            if (!Double.isFinite(values[at])) {
                throw new InvalidInputException("the recording has " + values[at] + " at step "
                        + (first + at / channels) + " of channel " + at % channels + " (counting from 0)");
            }
        }
        return values;
    }

    /**
     * The low frequencies: at each step, the mean of those less than {@code width} away, with weights that fall linearly.
     * Beyond its ends the recording is mirrored. Periods of more than about twice the width pass.
     */
    public Recording lowPass(int width) {
        require(
                width >= 2 && width <= length,
                "the width of the trend must be from 2 to the %s steps of the recording, not %s",
                length,
                width);
        return new Recording(
                length,
                channels,
                (first, count) -> movingMeans(movingMeans(mirrored(first, count, width - 1), width), width));
    }

    /** What {@link #lowPass} leaves. */
    public Recording highPass(int width) {
        return plus(-1, lowPass(width));
    }

    /** This recording plus a multiple of another. */
    public Recording plus(double factor, Recording other) {
        require(
                other.length == length && other.channels == channels,
                "one recording is (%s, %s), but the other is (%s, %s)",
                length,
                channels,
                other.length,
                other.channels);
        return new Recording(length, channels, (first, count) -> {
            double[] own = read(first, count);
            double[] added = other.read(first, count);
            Arrays.setAll(own, at -> own[at] + factor * added[at]);
            return own;
        });
    }

    /** Some steps, and so many more on either side. */
    private double[] mirrored(int first, int count, int rim) {
        int from = Math.max(0, first - rim);
        double[] known = read(from, (int) Math.min(length, (long) first + count + rim) - from);
        double[] values = new double[Shape.of(count + 2 * rim, channels).size()];
        for (int row = 0; row < count + 2 * rim; row++) {
            long step = (long) first - rim + row;
            long inside = step < 0 ? -1 - step : step < length ? step : 2L * length - 1 - step;
            System.arraycopy(known, (int) (inside - from) * channels, values, row * channels, channels);
        }
        return values;
    }

    private double[] movingMeans(double[] values, int width) {
        int lag = (width - 1) * channels;
        double[] means = new double[values.length - lag];
        for (int channel = 0; channel < channels; channel++) {
            double sum = 0;
            for (int at = channel; at < values.length; at += channels) {
                sum += values[at];
                if (at >= lag) {
                    means[at - lag] = sum / width;
                    sum -= values[at - lag];
                }
            }
        }
        return means;
    }
}
