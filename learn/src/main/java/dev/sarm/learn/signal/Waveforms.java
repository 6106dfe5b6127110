package dev.sarm.learn.signal;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Recording;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/**
 * The operator F along one axis, for sparse codes and in float64. Each code adds its filter to the recording, with the
 * borders of an image's rows. Steps may lie beyond the ends, where a recording is zero or else repeats.
 */
public final class Waveforms {
    final int count;
    final int length;
    final int channels;
    final boolean circular;

    /** How far before its code a filter begins. */
    final int margin;

    private final double[] taps;

    /** For filters of (count, length, channels), which may leave out a single channel. */
    public Waveforms(Tensor filters, Boundary boundary) {
        Shape bank = filters.shape();
        require(
                bank.rank() == 2 || bank.rank() == 3,
                "filters along one axis must be (count, length) or (count, length, channels), not %s",
                bank);
        count = bank.extent(0);
        length = bank.extent(1);
        channels = bank.rank() == 3 ? bank.extent(2) : 1;
        circular = boundary == Boundary.CIRCULAR;
        margin = circular ? 0 : (length - 1) / 2;
        taps = filters.toDoubleArray();
    }

    Tensor filters() {
        return Tensor.of(taps, count, length, channels);
    }

    /** Refuses the shape of a recording that does not suit the filters. */
    public void requireFits(Shape recording) {
        require(
                recording.rank() == 1 ? channels == 1 : recording.rank() == 2 && recording.extent(1) == channels,
                "each recording is %s, but each filter is (%s, %s); both need a length and the same channels",
                recording,
                length,
                channels);
        requireSteps(recording.extent(0));
    }

    private void requireSteps(int steps) {
        require(steps >= length, "a recording of %s steps is shorter than the filters of %s", steps, length);
    }

    /** The recording that codes of (time, filters) stand for. It is computed as it is read. */
    public Recording synthesis(Recording codes) {
        require(codes.channels() == count, "the codes are for %s filters, not %s", codes.channels(), count);
        requireSteps(codes.length());
        return new Recording(codes.length(), channels, (first, steps) -> {
            double[] values = new double[Shape.of(steps, channels).size()];
            Activations near = unrolled(
                    codes.length(),
                    first + margin - length + 1,
                    first + margin + steps,
                    (from, to) -> Activations.of(codes.read(from, to - from), count, from));
            add(1, near, first, values);
            return values;
        });
    }

    /** The codes from one step up to another, of a recording of so many steps. */
    Activations between(Activations codes, int steps, int from, int to) {
        return unrolled(steps, from, to, codes::between);
    }

    private Activations unrolled(int steps, int from, int to, BiFunction<Integer, Integer, Activations> inside) {
        List<Activations> parts = new ArrayList<>();
        forEachTurn(
                steps,
                from,
                to,
                (start, end, shift) -> parts.add(inside.apply(start, end).delayed(shift)));
        return Activations.concat(parts);
    }

    /** Takes a range within the recording, which stands for the steps so many later. */
    private interface Turn {
        void accept(int from, int to, int shift);
    }

    private void forEachTurn(int steps, int from, int to, Turn turn) {
        for (int at = circular ? from : Math.max(0, from), end = circular ? to : Math.min(steps, to); at < end; ) {
            int start = Math.floorMod(at, steps);
            int size = Math.min(end - at, steps - start);
            turn.accept(start, start + size, at - start);
            at += size;
        }
    }

    /** x − F Z at so many steps. */
    double[] residual(Recording recording, Activations codes, int first, int steps) {
        double[] values = new double[Shape.of(steps, channels).size()];
        forEachTurn(
                recording.length(),
                first,
                first + steps,
                (from, to, shift) -> System.arraycopy(
                        recording.read(from, to - from),
                        0,
                        values,
                        (from + shift - first) * channels,
                        (to - from) * channels));
        add(-1, between(codes, recording.length(), first + margin - length + 1, first + margin + steps), first, values);
        return values;
    }

    /** x − F Z wherever a filter can reach, for padded borders. A code's filter begins at the code's own row of it. */
    public double[] residual(Recording recording, Activations codes) {
        return residual(recording, codes, -margin, recording.length() + length - 1);
    }

    private void add(double factor, Activations codes, int first, double[] values) {
        for (int i = 0; i < codes.size(); i++) {
            add(factor * codes.values[i], codes.filters[i], codes.times[i] - margin - first, values);
        }
    }

    /** Adds as much of a filter as fits, if it begins at the given row. */
    void add(double amount, int filter, int row, double[] values) {
        int start = row * channels;
        int shift = filter * length * channels - start;
        for (int at = Math.max(0, start), end = Math.min(values.length, start + length * channels); at < end; at++) {
            values[at] += amount * taps[at + shift];
        }
    }

    /**
     * The gradient of ⟨residual, F Z⟩ with respect to each filter, for a whole {@link #residual}.
     *
     * @param rim the steps by which it goes on beyond either end of the filters
     */
    public double[][] gradient(Activations codes, double[] residual, int rim) {
        double[][] gradient = new double[count][(length + 2 * rim) * channels];
        for (int i = 0; i < codes.size(); i++) {
            double amount = codes.values[i];
            double[] own = gradient[codes.filters[i]];
            int start = (codes.times[i] - rim) * channels;
            for (int at = Math.max(0, -start), end = Math.min(own.length, residual.length - start); at < end; at++) {
                own[at] += amount * residual[start + at];
            }
        }
        return gradient;
    }

    /** ‖F Z‖² for a recording of so many steps, with padded borders. */
    public double energy(Activations codes, int steps) {
        double[] values = new double[(steps + length - 1) * channels];
        add(1, codes, -margin, values);
        return squaredNorm(values);
    }

    public static double squaredNorm(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += value * value;
        }
        return sum;
    }
}
