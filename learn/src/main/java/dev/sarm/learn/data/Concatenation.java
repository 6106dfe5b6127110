package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The samples of several sets, one set after another. */
public final class Concatenation implements Samples {
    private final List<Samples> parts;

    /** The position of each part's first sample, and last the count. */
    private final int[] starts;

    private Concatenation(List<Samples> parts) {
        this.parts = parts;
        starts = new int[parts.size() + 1];
        for (int part = 0; part < parts.size(); part++) {
            Samples samples = parts.get(part);
            require(samples.shape().equals(shape()), "cannot join samples of %s and of %s", shape(), samples.shape());
            require(
                    starts[part] <= Shape.MAX_SIZE - samples.count(),
                    "there are more samples than the limit of %s",
                    Shape.MAX_SIZE);
            starts[part + 1] = starts[part] + samples.count();
        }
    }

    public static Samples of(List<? extends Samples> parts) {
        List<Samples> filled = parts.stream()
                .filter(part -> part.count() > 0)
                .map(Samples.class::cast)
                .toList();
        require(!filled.isEmpty(), "there are no samples to join");
        return filled.size() == 1 ? filled.get(0) : new Concatenation(filled);
    }

    @Override
    public int count() {
        return starts[parts.size()];
    }

    @Override
    public Shape shape() {
        return parts.get(0).shape();
    }

    private int partOf(int position) {
        int found = Arrays.binarySearch(starts, Objects.checkIndex(position, count()));
        return found < 0 ? -found - 2 : found;
    }

    /** Neighbouring positions of one part are read together. */
    @Override
    public Tensor read(int[] positions) {
        List<Tensor> runs = new ArrayList<>();
        for (int first = 0, end = 0; first < positions.length; first = end) {
            int part = partOf(positions[first]);
            while (end < positions.length && positions[end] >= starts[part] && positions[end] < starts[part + 1]) {
                end++;
            }
            int[] own = new int[end - first];
            for (int i = 0; i < own.length; i++) {
                own[i] = positions[first + i] - starts[part];
            }
            runs.add(parts.get(part).read(own));
        }
        DType dtype = runs.stream().anyMatch(run -> run.dtype() == DType.FLOAT64) ? DType.FLOAT64 : DType.FLOAT32;
        return runs.size() == 1
                ? runs.get(0)
                : Tensor.build(dtype, shape().times(positions.length), values -> {
                    int at = 0;
                    for (Tensor run : runs) {
                        Buffers.copy(run.values(), 0, values, at, run.shape().size());
                        at += run.shape().size();
                    }
                });
    }
}
