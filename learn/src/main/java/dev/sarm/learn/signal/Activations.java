package dev.sarm.learn.signal;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The codes of a recording that are not zero, in the order of their times and then of their filters. */
public final class Activations {
    static final Activations NONE = new Activations(new int[0], new int[0], new double[0]);

    final int[] times;
    final int[] filters;
    final double[] values;

    Activations(int[] times, int[] filters, double[] values) {
        this.times = times;
        this.filters = filters;
        this.values = values;
    }

    /** From dense codes of (time, filters) that begin at a given step. */
    static Activations of(double[] codes, int filters, int first) {
        int[] used =
                IntStream.range(0, codes.length).filter(at -> codes[at] != 0).toArray();
        return new Activations(
                Arrays.stream(used).map(at -> first + at / filters).toArray(),
                Arrays.stream(used).map(at -> at % filters).toArray(),
                Arrays.stream(used).mapToDouble(at -> codes[at]).toArray());
    }

    static Activations concat(List<Activations> parts) {
        int size = parts.stream().mapToInt(Activations::size).reduce(0, Math::addExact);
        Activations all = new Activations(new int[size], new int[size], new double[size]);
        int at = 0;
        for (Activations part : parts) {
            System.arraycopy(part.times, 0, all.times, at, part.size());
            System.arraycopy(part.filters, 0, all.filters, at, part.size());
            System.arraycopy(part.values, 0, all.values, at, part.size());
            at += part.size();
        }
        return all;
    }

    int size() {
        return times.length;
    }

    /** Those from one step up to another. */
    Activations between(int from, int to) {
        int first = firstFrom(from);
        int end = firstFrom(to);
        return new Activations(
                Arrays.copyOfRange(times, first, end),
                Arrays.copyOfRange(filters, first, end),
                Arrays.copyOfRange(values, first, end));
    }

    private int firstFrom(int time) {
        int low = 0;
        for (int high = size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (times[middle] < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    Activations delayed(int steps) {
        return new Activations(Arrays.stream(times).map(time -> time + steps).toArray(), filters, values);
    }

    /** Adds the square of each code to its filter's sum. */
    public void addSquares(double[] sums) {
        for (int i = 0; i < size(); i++) {
            sums[filters[i]] += values[i] * values[i];
        }
    }

    /** A row for each of so many steps, with a column for each filter. */
    public SparseMatrix steps(int first, int count, int filterCount, DType dtype) {
        Activations part = between(first, first + count);
        int[] starts = new int[count + 1];
        Arrays.stream(part.times).forEach(time -> starts[time - first + 1]++);
        for (int row = 0; row < count; row++) {
            starts[row + 1] += starts[row];
        }
        return SparseMatrix.of(filterCount, starts, part.filters, part.stored(dtype));
    }

    /** One row, for codes of the shape (time, filters). */
    public SparseMatrix row(Shape codes, DType dtype) {
        int[] columns = new int[size()];
        Arrays.setAll(columns, i -> times[i] * codes.extent(1) + filters[i]);
        return SparseMatrix.of(codes.size(), new int[] {0, size()}, columns, stored(dtype));
    }

    private Tensor stored(DType dtype) {
        Tensor stored = Tensor.of(dtype, values, size());
        require(stored.firstNonFinite() < 0, "a code overflows %s", dtype);
        return stored;
    }
}
