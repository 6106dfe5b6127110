package dev.sarm.spark;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Some samples with their labels. Values that are all whole numbers from 0 to 255, as pixels are, travel as single bytes. */
final class RowBlock implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int size;
    private final byte[] bytes;
    private final float[] floats;
    private final List<String> labels;

    RowBlock(List<float[]> rows, List<String> labels) {
        size = rows.get(0).length;
        this.labels = List.copyOf(labels);
        FloatBuffer values = FloatBuffer.allocate(rows.size() * size);
        rows.forEach(values::put);
        float[] all = values.array();
        byte[] narrow = new byte[all.length];
        boolean exact = true;
        for (int at = 0; exact && at < all.length; at++) {
            narrow[at] = (byte) (int) all[at];
            exact = (narrow[at] & 0xFF) == all[at];
        }
        bytes = exact ? narrow : new byte[0];
        floats = exact ? new float[0] : all;
    }

    List<String> labels() {
        return labels;
    }

    float[] row(int index) {
        if (floats.length > 0) {
            return Arrays.copyOfRange(floats, index * size, (index + 1) * size);
        }
        float[] row = new float[size];
        for (int at = 0; at < size; at++) {
            row[at] = bytes[index * size + at] & 0xFF;
        }
        return row;
    }

    List<float[]> rows() {
        return IntStream.range(0, labels.size()).mapToObj(this::row).toList();
    }

    static Tensor stack(List<float[]> rows, Shape shape) {
        return Tensor.build(
                DType.FLOAT32, shape.times(rows.size()), values -> rows.forEach(((FloatBuffer) values)::put));
    }
}
