package dev.sarm.jvm;

import dev.sarm.spi.View;

/** Passes over long rows, for the sparse kernels, as plain loops. The subclass has their vector forms. */
class FloatRows {
    static final int ALIGNMENT_SLACK = 64 / Float.BYTES;

    /** out = first + α Σ weights[i] · row indices[i], for i from {@code from} to {@code to}. Row r starts at base + r · stride. */
    void addCombination(
            float alpha,
            int[] indices,
            float[] weights,
            int weightShift,
            int from,
            int to,
            float[] rows,
            int base,
            int stride,
            float[] first,
            int firstAt,
            float[] out,
            int outAt,
            int length) {
        int j = 0;
        for (; j + 4 <= length; j += 4) {
            float s0 = first[firstAt + j],
                    s1 = first[firstAt + j + 1],
                    s2 = first[firstAt + j + 2],
                    s3 = first[firstAt + j + 3];
            for (int i = from; i < to; i++) {
                int at = base + indices[i] * stride + j;
                float weight = alpha * weights[weightShift + i];
                s0 += weight * rows[at];
                s1 += weight * rows[at + 1];
                s2 += weight * rows[at + 2];
                s3 += weight * rows[at + 3];
            }
            out[outAt + j] = s0;
            out[outAt + j + 1] = s1;
            out[outAt + j + 2] = s2;
            out[outAt + j + 3] = s3;
        }
        for (; j < length; j++) {
            float sum = first[firstAt + j];
            for (int i = from; i < to; i++) {
                sum += alpha * weights[weightShift + i] * rows[base + indices[i] * stride + j];
            }
            out[outAt + j] = sum;
        }
    }

    /** out[j] = scales[j] · (vector · atoms[j]). */
    final void correlate(float[] vector, int at, View atoms, float[] scales, float[] out, int outAt) {
        for (int j = 0; j < atoms.rows(); j++) {
            out[outAt + j] =
                    scales[j] * dot(vector, at, FloatHeap.array(atoms), HeapMemory.offset(atoms, j), atoms.columns());
        }
    }

    float dot(float[] a, int aAt, float[] b, int bAt, int length) {
        float sum = 0;
        for (int j = 0; j < length; j++) {
            sum += a[aAt + j] * b[bAt + j];
        }
        return sum;
    }

    /** Adds factor · vector[i] · vector to each row i, and then adds the weighted rows to {@code out}. The length is whole vectors. */
    void addSquareAndCombine(
            int count,
            float factor,
            float[] vector,
            float[] weights,
            float[] rows,
            int stride,
            float[] out,
            int length) {
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < length; j++) {
                rows[i * stride + j] += factor * vector[i] * vector[j];
                out[j] += weights[i] * rows[i * stride + j];
            }
        }
    }

    /** Adds factor · vector to a row. */
    void addScaled(float factor, float[] vector, int at, float[] row, int rowAt, int length) {
        for (int j = 0; j < length; j++) {
            row[rowAt + j] += factor * vector[at + j];
        }
    }

    /** Where to start using a new array that has {@link #ALIGNMENT_SLACK} values to spare. It changes only the speed. */
    int alignedStart(float[] array) {
        return 0;
    }

    /**
     * Starts a pursuit, whose state holds the correlations, the remaining squared norms and room for scores. The first two become
     * scale · products and 1. Returns the first best atom above the noise, or -1.
     */
    int begin(float[] products, int at, float scale, float[] state, int start, int length, float noise) {
        int best = -1;
        for (int j = 0; j < length; j++) {
            state[start + j] = scale * products[at + j];
            state[start + length + j] = 1;
            if (state[start + j] * state[start + j] > noise) {
                noise = state[start + j] * state[start + j];
                best = j;
            }
        }
        return best;
    }

    /**
     * A step of pursuit. With u = scale · the direction at {@code at} in the state: correlations −= amount · u and remaining −= u². Returns the first
     * atom of highest positive score, or -1. Only an atom with remaining > floor scores: correlation² − noise, divided
     * by remaining if {@code divide}.
     */
    int advance(
            float[] state,
            int start,
            int length,
            int at,
            float scale,
            float amount,
            float floor,
            float noise,
            boolean divide) {
        int best = -1;
        float bestScore = 0;
        for (int j = 0; j < length; j++) {
            float u = scale * state[at + j];
            state[at + j] = u;
            state[start + j] -= amount * u;
            state[start + length + j] -= u * u;
            float score = state[start + j] * state[start + j] - noise;
            float divisor = divide ? state[start + length + j] : 1;
            if (score > bestScore * divisor && state[start + length + j] > floor) {
                bestScore = score / divisor;
                best = j;
            }
        }
        return best;
    }

    /**
     * Each of so many rows of products becomes keep · itself + its step · the direction in the state. The norms of their
     * columns go into the state.
     */
    void advanceGroup(
            float[] products,
            int at,
            int stride,
            float keep,
            float[] steps,
            int count,
            float[] state,
            int direction,
            int norms,
            int length) {
        for (int j = 0; j < length; j++) {
            float squares = 0;
            for (int row = 0, i = at + j; row < count; row++, i += stride) {
                products[i] = keep * products[i] + steps[row] * state[direction + j];
                squares += products[i] * products[i];
            }
            state[norms + j] = (float) Math.sqrt(squares);
        }
    }

    /** The first atom whose correlation, or its magnitude if signed, most exceeds its limit by over the tolerance, or -1. */
    int worstViolator(float[] correlations, float[] limits, float[] scratch, boolean signed, float tolerance) {
        int worst = -1;
        for (int j = 0; j < limits.length; j++) {
            float excess = (signed ? Math.abs(correlations[j]) : correlations[j]) - limits[j];
            if (excess > tolerance) {
                tolerance = excess;
                worst = j;
            }
        }
        return worst;
    }
}
