package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.Stamps;
import dev.sarm.spi.Memory;

/** {@link SparseKernels#shrinkAndStamp} as plain loops. The subclass has the vector forms of its two halves. */
class FloatStamping {
    /** The filters whose codes are marked in one word. */
    static final int WORD = 32;

    final void run(
            FloatRows rows,
            Stamps stamps,
            int pixels,
            Memory responses,
            float threshold,
            boolean signed,
            Memory codes,
            Memory canvas,
            Memory measures) {
        int words = Math.ceilDiv(stamps.filters(), WORD);
        int[] marks = new int[pixels * words];
        shrink(
                stamps,
                0,
                pixels,
                responses,
                threshold,
                signed ? -threshold : Float.NEGATIVE_INFINITY,
                array(codes),
                offset(codes),
                marks,
                array(measures),
                offset(measures));
        int size = stamps.filterStride();
        int[] used = new int[stamps.filters()];
        float[] values = new float[used.length];
        float[] zeros = new float[size];
        float[] patch = new float[size];
        for (int pixel = 0, word = 0; pixel < pixels; pixel++) {
            int count = 0;
            for (int first = 0; first < used.length; first += WORD) {
                for (int bits = marks[word++]; bits != 0; bits &= bits - 1, count++) {
                    used[count] = first + Integer.numberOfTrailingZeros(bits);
                    values[count] = array(codes)[offset(codes) + pixel * used.length + used[count]];
                }
            }
            if (count > 0) { // Summing a pixel's filters first spares the canvas all but one round of stores.
                rows.addCombination(
                        1, used, values, 0, 0, count, array(stamps.weights()), 0, size, zeros, 0, patch, 0, size);
                stamp(stamps, patch, array(canvas), offset(canvas) + pixel * stamps.channels());
            }
        }
    }

    /** Updates the codes from one filter on, as v − clamp(v, lower, upper), and sets a bit for each that is not zero. */
    void shrink(
            Stamps stamps,
            int from,
            int pixels,
            Memory responses,
            float upper,
            float lower,
            float[] codes,
            int at,
            int[] marks,
            float[] measures,
            int measuresAt) {
        int words = marks.length / pixels;
        float[] drive = array(responses);
        float changes = 0;
        float magnitudes = 0;
        for (int pixel = 0; pixel < pixels; pixel++, at += stamps.filters()) {
            int first = offset(responses) + pixel * stamps.responseStride();
            for (int filter = from; filter < stamps.filters(); filter++) {
                float old = codes[at + filter];
                float value = old + drive[first + filter];
                float code = value > upper ? value - upper : value < lower ? value - lower : 0;
                codes[at + filter] = code;
                changes += (code - old) * (code - old);
                magnitudes += Math.abs(code);
                marks[pixel * words + filter / WORD] |= (code == 0 ? 0 : 1) << (filter % WORD);
            }
        }
        measures[measuresAt] += changes;
        measures[measuresAt + 1] += magnitudes;
    }

    void stamp(Stamps stamps, float[] patch, float[] canvas, int to) {
        for (int row = 0, from = 0;
                row < stamps.rows();
                row++, from += stamps.rowLength(), to += stamps.canvasStride()) {
            for (int j = 0; j < stamps.rowLength(); j++) {
                canvas[to + j] += patch[from + j];
            }
        }
    }
}
