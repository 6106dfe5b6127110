package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.spi.Memory;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The loops of {@link FloatSearch} with the Vector API. */
final class FloatVectorSearch extends FloatSearch {
    private static final VectorSpecies<Float> S = FloatVector.SPECIES_PREFERRED;
    private static final int L = S.length();

    @Override
    float[] newSums() {
        return new float[GROUP * L];
    }

    @Override
    void dotGroup(float[] vector, int at, float[] rows, int[] starts, int length, float[] sums) {
        int body = S.loopBound(length);
        FloatVector s0 = FloatVector.zero(S), s1 = s0, s2 = s0, s3 = s0;
        for (int k = 0, r0 = starts[0], r1 = starts[1], r2 = starts[2], r3 = starts[3]; k < body; k += L) {
            FloatVector values = FloatVector.fromArray(S, vector, at + k);
            s0 = FloatVector.fromArray(S, rows, r0 + k).fma(values, s0);
            s1 = FloatVector.fromArray(S, rows, r1 + k).fma(values, s1);
            s2 = FloatVector.fromArray(S, rows, r2 + k).fma(values, s2);
            s3 = FloatVector.fromArray(S, rows, r3 + k).fma(values, s3);
        }
        // reduceLanes may add in any order, so its bits could change once it is compiled.
        s0.intoArray(sums, 0);
        s1.intoArray(sums, L);
        s2.intoArray(sums, 2 * L);
        s3.intoArray(sums, 3 * L);
        for (int j = 0; j < GROUP; j++) {
            float sum = 0;
            for (int lane = j * L; lane < (j + 1) * L; lane += 2) {
                sum += sums[lane] + sums[lane + 1];
            }
            for (int k = body; k < length; k++) {
                sum += vector[at + k] * rows[starts[j] + k];
            }
            sums[j] = sum;
        }
    }

    @Override
    void update(float amount, Memory products, Memory scales, Memory state, int length) {
        float[] in = array(products), factors = array(scales), values = array(state);
        FloatVector negatedAmount = FloatVector.broadcast(S, -amount);
        for (int j = 0, from = offset(products), scale = offset(scales), at = offset(state); j < length; j += L) {
            FloatVector u = FloatVector.fromArray(S, in, from + j).mul(FloatVector.fromArray(S, factors, scale + j));
            u.fma(negatedAmount, FloatVector.fromArray(S, values, at + j)).intoArray(values, at + j);
            FloatVector.fromArray(S, values, at + length + j).sub(u.mul(u)).intoArray(values, at + length + j);
        }
    }
}
