package dev.sarm.bench;

import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.support.Sampling;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Seeded inputs of odd shapes, which no other benchmark has and no kernel was tuned for. */
final class Synthetic {
    static final int DIMENSION = 75;
    static final int ATOMS = 190;
    static final int CLASSES = 7;
    static final Shape IMAGE = Shape.of(23, 19, 3);
    static final Dictionary DICTIONARY = Dictionary.of(Sampling.directions(ATOMS, DIMENSION, new Random(1)));
    static final Dictionary FILTERS =
            Dictionary.of(Sampling.directions(13, 75, new Random(2)).reshape(13, 5, 5, 3));

    private static final int PICTURE_WIDTH = 211;

    private Synthetic() {}

    /** Each is five atoms, of which its class decides one, and noise. */
    static Tensor signals(int count) {
        Random random = new Random(3);
        float[] atoms = DICTIONARY.atoms().toFloatArray();
        float[] values = new float[count * DIMENSION];
        for (int row = 0; row < count; row++) {
            for (int term = 0; term < 5; term++) {
                int atom = term == 0 ? row % CLASSES : random.nextInt(ATOMS);
                float weight = 0.5f + random.nextFloat();
                for (int at = 0; at < DIMENSION; at++) {
                    values[row * DIMENSION + at] +=
                            weight * atoms[atom * DIMENSION + at] + 0.02f * (random.nextFloat() - 0.5f);
                }
            }
        }
        return Tensor.of(values, count, DIMENSION);
    }

    /** Noisy stripes from 0 to 255, whose slope is the class. */
    static Tensor images(int count) {
        return stripes(count, IMAGE);
    }

    /** One colour picture of so many rows, and at least a patch's. */
    static Tensor picture(int rows) {
        return stripes(1, Shape.of(Math.max(10, rows), PICTURE_WIDTH, 3)).reshape(Math.max(10, rows), PICTURE_WIDTH, 3);
    }

    static Tensor stripes(int count, Shape image) {
        int width = image.extent(1);
        int channels = image.extent(2);
        Random random = new Random(4);
        return Tensor.table(count, image.size(), (sample, at) -> {
                    int y = at / channels / width;
                    int x = at / channels % width;
                    return Math.rint(100
                            + 80 * Math.sin(0.7 * x + 0.2 * (sample % CLASSES) * y + sample + at % channels)
                            + random.nextInt(60));
                })
                .as(DType.FLOAT32)
                .reshape(image.times(count).extents());
    }

    /** A third of the values are 1, for missing. */
    static Tensor mask(int rows, int columns) {
        Random random = new Random(5);
        return Tensor.table(rows, columns, (row, column) -> random.nextInt(3) == 0 ? 1 : 0)
                .as(DType.FLOAT32);
    }

    static Tensor maskOf(Tensor picture) {
        return mask(picture.shape().extent(0), picture.shape().extent(1));
    }

    /** With at least one sample of each class. */
    static Dataset labelled(IntFunction<Tensor> samples, int count) {
        int enough = Math.max(CLASSES, count);
        return Dataset.of(
                samples.apply(enough),
                Labels.of(IntStream.range(0, enough).map(row -> row % CLASSES).toArray()));
    }
}
