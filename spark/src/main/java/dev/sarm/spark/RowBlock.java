package dev.sarm.spark;

import dev.sarm.io.array.SampleStore;
import dev.sarm.tensor.Shape;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Some samples with their labels. Values that are all whole numbers from 0 to 255, as pixels are, travel as single bytes. */
final class RowBlock implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int size;
    private final byte[] bytes;
    private final float[] floats;
    private final double[] aspectRatios;
    private final List<String> labels;

    RowBlock(List<Sample> rows, List<String> labels) {
        size = rows.getFirst().values().length;
        aspectRatios = Sample.aspectRatios(rows);
        this.labels = List.copyOf(labels);
        byte[] narrow = new byte[rows.size() * size];
        boolean exact = true;
        for (int index = 0; exact && index < rows.size(); index++) {
            exact = narrow(rows.get(index).values(), narrow, index * size);
        }
        bytes = exact ? narrow : new byte[0];
        floats = new float[exact ? 0 : narrow.length];
        if (!exact) {
            rows.stream().map(Sample::values).forEach(FloatBuffer.wrap(floats)::put);
        }
    }

    /** Writes a row as bytes, and tells whether they hold it exactly. */
    private static boolean narrow(float[] row, byte[] out, int start) {
        boolean exact = true;
        for (int at = 0; at < row.length; at++) {
            int value = (int) row[at] & 0xFF;
            out[start + at] = (byte) value;
            exact &= value == row[at];
        }
        return exact;
    }

    boolean holdsBytes() {
        return floats.length == 0;
    }

    /** A store of bytes takes only blocks that {@link #holdsBytes hold bytes}. */
    void addTo(SampleStore store, Shape shape) {
        if (store.holdsBytes()) {
            store.add(bytes);
        } else {
            store.add(Sample.values(rows(), shape));
        }
    }

    List<String> labels() {
        return labels;
    }

    /** As {@link Sample#aspectRatios}. */
    DoubleStream aspectRatios() {
        return Arrays.stream(aspectRatios);
    }

    Sample row(int index) {
        return new Sample(values(index), aspectRatios.length == 0 ? 0 : aspectRatios[index]);
    }

    private float[] values(int index) {
        if (!holdsBytes()) {
            return Arrays.copyOfRange(floats, index * size, (index + 1) * size);
        }
        float[] row = new float[size];
        for (int at = 0; at < size; at++) {
            row[at] = bytes[index * size + at] & 0xFF;
        }
        return row;
    }

    List<Sample> rows() {
        return IntStream.range(0, labels.size()).mapToObj(this::row).toList();
    }
}
