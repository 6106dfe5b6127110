package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.ints;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.GroupKernels;
import dev.sarm.ops.PatchSearch;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.util.Arrays;

/** The loops on a group of patches, without the Vector API. Each hot loop is a small method, which is compiled early. */
class FloatGroups implements GroupKernels {
    private final FloatElements elements;

    FloatGroups(FloatElements elements) {
        this.elements = elements;
    }

    @Override
    public final void match(PatchSearch search, View guide, int reference, View distances, Memory corners) {
        int width = guide.columns();
        int first = search.first(reference, guide.rows(), width);
        View found = distances.block(0, search.span(guide.rows()), 0, search.span(width));
        float[] values = array(found);
        measure(guide, search.side(), reference, first, distances);
        for (int y = 0; y < found.rows(); y++) {
            Arrays.fill(values, offset(found, y) + found.columns(), offset(found, y + 1), Float.NaN);
        }
        values[offset(found, reference / width - first / width) + reference % width - first % width] = -1;
        select(search.count(), found, first, width, corners);
    }

    /** The squared distances from the reference of the patches from {@code first} on. */
    void measure(View guide, int side, int reference, int first, View distances) {
        float[] plane = array(guide);
        float[] out = array(distances);
        for (int y = 0; y < distances.rows(); y++) {
            int to = offset(distances, y);
            Arrays.fill(out, to, to + distances.columns(), 0);
            for (int i = 0; i < side; i++) {
                for (int j = 0; j < side; j++) {
                    float own = plane[offset(guide, i) + reference + j];
                    int from = offset(guide, y + i) + first + j;
                    for (int x = 0; x < distances.columns(); x++) {
                        float difference = plane[from + x] - own;
                        out[to + x] += difference * difference;
                    }
                }
            }
        }
    }

    /** Bisects for a bound that admits just so many distances. Counting has no branch to mispredict, as sorting has. */
    private void select(int count, View distances, int first, int width, Memory corners) {
        float[] values = array(distances);
        int from = offset(distances, 0);
        int to = offset(distances, distances.rows());
        float low = -1;
        float high = 0;
        int below = 1;
        int within = countAtMost(values, from, to, 0);
        if (within < count) {
            high = largestOfFirst(count, distances);
        }
        while (within != count) {
            float middle = low + (high - low) / 2;
            if (!(low < middle && middle < high) || high == 0) {
                break;
            }
            within = countAtMost(values, from, to, middle);
            if (within < count) {
                low = middle;
                below = within;
            } else {
                high = middle;
            }
        }
        int[] out = ints(corners);
        int next = offset(corners);
        int ties = count - below;
        for (int y = 0; y < distances.rows(); y++) {
            for (int x = 0, at = offset(distances, y); x < distances.columns(); x++) {
                if (!(values[at + x] > high) && (values[at + x] <= low || ties-- > 0)) {
                    out[next++] = first + y * width + x;
                }
            }
        }
    }

    private static float largestOfFirst(int count, View distances) {
        float[] values = array(distances);
        float largest = 0;
        for (int y = 0, left = count; left > 0; y++, left -= distances.columns()) {
            for (int at = offset(distances, y), end = at + Math.min(left, distances.columns()); at < end; at++) {
                largest = values[at] > largest ? values[at] : largest;
            }
        }
        return largest;
    }

    int countAtMost(float[] values, int from, int to, float bound) {
        int count = 0;
        for (int at = from; at < to; at++) {
            count += values[at] <= bound ? 1 : 0;
        }
        return count;
    }

    @Override
    public final void cut(View plane, int side, Memory corners, View patches, Memory mean) {
        float[] rows = array(patches);
        float[] means = array(mean);
        int length = patches.columns();
        float count = patches.rows();
        Arrays.fill(means, offset(mean), offset(mean) + length, 0);
        for (int row = 0; row < patches.rows(); row++) {
            int to = offset(patches, row);
            copyPatch(
                    array(plane),
                    offset(plane, 0) + ints(corners)[offset(corners) + row],
                    plane.stride(),
                    side,
                    rows,
                    to);
            Arrays.fill(rows, to + side * side, to + length, 0);
            elements.addScaled(1 / count, rows, to, 1, means, offset(mean), length);
        }
        for (int row = 0; row < patches.rows(); row++) {
            elements.addScaled(-1, means, offset(mean), 1, rows, offset(patches, row), length);
        }
    }

    /** It may write a vector's worth beyond the patch. */
    void copyPatch(float[] plane, int from, int width, int side, float[] patch, int to) {
        for (int y = 0; y < side; y++) {
            System.arraycopy(plane, from + y * width, patch, to + y * side, side);
        }
    }

    @Override
    public void multiply(boolean transposed, double alpha, View a, View b, double beta, View c, View out) {
        int rowStep = transposed ? 1 : a.stride();
        int depthStep = transposed ? a.stride() : 1;
        for (int row = 0; row < out.rows(); row++) {
            int to = offset(out, row);
            elements.addScaled((float) beta, array(c), offset(c, row), 0, array(out), to, out.columns());
            for (int k = 0; k < b.rows(); k++) {
                float weight = (float) alpha * array(a)[offset(a, 0) + row * rowStep + k * depthStep];
                elements.addScaled(weight, array(b), offset(b, k), 1, array(out), to, out.columns());
            }
        }
    }

    /** Gauss-Jordan elimination, a block of pivots at a time, so that most of it is products. */
    @Override
    public final void invert(double ridge, int size, View a, Memory spare) {
        float[] values = array(a);
        float trace = 0;
        for (int i = 0; i < size; i++) {
            trace += values[offset(a, i) + i];
        }
        for (int i = 0; i < size; i++) {
            values[offset(a, i) + i] += (float) ridge * trace;
        }
        View factors = View.dense(spare, a.rows(), BLOCK);
        for (int first = 0; first < size; first += BLOCK) {
            View pivots = a.rows(first, BLOCK);
            eliminateWithin(pivots, first);
            eliminate(a, first, factors, 0, first);
            eliminate(a, first, factors, first + BLOCK, a.rows());
        }
    }

    private void eliminateWithin(View pivots, int first) {
        float[] values = array(pivots);
        for (int pivot = 0; pivot < BLOCK; pivot++) {
            int from = offset(pivots, pivot);
            float inverse = 1 / values[from + first + pivot];
            values[from + first + pivot] = 1;
            elements.addScaled(inverse, values, from, 0, values, from, pivots.columns());
            for (int row = 0; row < BLOCK; row++) {
                if (row != pivot) {
                    int to = offset(pivots, row);
                    float factor = values[to + first + pivot];
                    values[to + first + pivot] = 0;
                    elements.addScaled(-factor, values, from, 1, values, to, pivots.columns());
                }
            }
        }
    }

    /** Takes the block of pivots that starts at {@code first} out of a range of other rows. */
    private void eliminate(View a, int first, View factors, int from, int to) {
        float[] values = array(a);
        float[] saved = array(factors);
        for (int row = from; row < to; row++) {
            int source = offset(a, row) + first;
            int target = offset(factors, row);
            for (int j = 0; j < BLOCK; j++) {
                saved[target + j] = values[source + j];
                values[source + j] = 0;
            }
        }
        View rows = a.rows(from, to - from);
        multiply(false, -1, factors.rows(from, to - from), a.rows(first, BLOCK), 1, rows, rows);
    }

    @Override
    public final void paste(View patches, Memory mean, View window, Memory corners, View plane) {
        float[] rows = array(patches);
        for (int row = 0; row < patches.rows(); row++) {
            int from = offset(patches, row);
            elements.addScaled(1, array(mean), offset(mean), 1, rows, from, patches.columns());
            addPatch(
                    rows,
                    from,
                    window,
                    array(plane),
                    offset(plane, 0) + ints(corners)[offset(corners) + row],
                    plane.stride());
        }
    }

    void addPatch(float[] patch, int from, View window, float[] plane, int to, int width) {
        float[] weights = array(window);
        int side = window.rows();
        for (int y = 0; y < side; y++, from += side, to += width) {
            for (int x = 0, at = offset(window, y); x < side; x++) {
                plane[to + x] += weights[at + x] * patch[from + x];
            }
        }
    }
}
