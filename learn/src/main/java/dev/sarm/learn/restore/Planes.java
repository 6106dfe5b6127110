package dev.sarm.learn.restore;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * An image as one plane for each channel, cut into overlapping square patches. A patch is named by the index of its top
 * left pixel, and holds each plane's part less that part's mean.
 */
final class Planes {
    /** Brightness and two differences. The rows are orthonormal, so white noise stays white. */
    private static final double[][] OPPONENT = {
        {Math.sqrt(1 / 3.0), Math.sqrt(1 / 3.0), Math.sqrt(1 / 3.0)},
        {Math.sqrt(0.5), 0, -Math.sqrt(0.5)},
        {Math.sqrt(1 / 6.0), -2 * Math.sqrt(1 / 6.0), Math.sqrt(1 / 6.0)}
    };

    private static final int MOST_CHANNELS = 16;

    final int height;
    final int width;
    final int side;
    final float[][] values;

    private Planes(int height, int width, int side, float[][] values) {
        this.height = height;
        this.width = width;
        this.side = side;
        this.values = values;
    }

    /** Of (height, width) or (height, width, channels). Colour gets smaller patches, which then hold about as many values. */
    static Planes of(Tensor image, int greySide) {
        Shape shape = image.shape();
        require(
                (shape.rank() == 2 || shape.rank() == 3) && shape.size() > 0,
                "an image needs (height, width) or (height, width, channels), not %s",
                shape);
        int height = shape.extent(0);
        int width = shape.extent(1);
        int channels = shape.size() / (height * width);
        require(
                channels <= MOST_CHANNELS,
                "an image of %s has more than %s channels; its channels must come last",
                shape,
                MOST_CHANNELS);
        float[][] planes = new float[channels][height * width];
        for (int y = 0; y < height; y++) {
            float[] row = image.rows(y, 1).toFloatArray();
            for (int channel = 0; channel < channels; channel++) {
                for (int x = 0; x < width; x++) {
                    planes[channel][y * width + x] = row[x * channels + channel];
                }
            }
        }
        return of(height, width, planes, greySide);
    }

    private static Planes of(int height, int width, float[][] planes, int greySide) {
        return new Planes(
                height,
                width,
                Math.min(planes.length == 1 ? greySide : greySide * 3 / 4, Math.min(height, width)),
                planes);
    }

    /** The same arrays, without those that are constant or that repeat an earlier one. Equal planes become one array. */
    Planes informative(int greySide) {
        List<float[]> kept = new ArrayList<>();
        for (int channel = 0; channel < values.length; channel++) {
            float[] plane = values[channel];
            Optional<float[]> twin = kept.stream()
                    .filter(earlier -> Arrays.equals(earlier, plane))
                    .findFirst();
            if (twin.isPresent()) {
                values[channel] = twin.get();
            } else if (IntStream.range(1, plane.length).anyMatch(at -> plane[at] != plane[0])) {
                kept.add(plane);
            }
        }
        return of(height, width, kept.toArray(float[][]::new), greySide);
    }

    /** Overwrites each plane with its counterpart. */
    void assign(Planes other) {
        for (int plane = 0; plane < values.length; plane++) {
            System.arraycopy(other.values[plane], 0, values[plane], 0, height * width);
        }
    }

    void requireFinite() {
        for (float[] plane : values) {
            int bad = Buffers.firstNonFinite(FloatBuffer.wrap(plane), 0, plane.length);
            require(
                    bad < 0,
                    "the pixel in row %s and column %s (counting from 0) is not finite in float32",
                    bad / width,
                    bad % width);
        }
    }

    /** Planes of zeros in the same shape. */
    Planes blank() {
        return new Planes(height, width, side, new float[values.length][height * width]);
    }

    Planes copy() {
        return new Planes(
                height, width, side, Arrays.stream(values).map(float[]::clone).toArray(float[][]::new));
    }

    /** Turns red, green and blue into brightness and differences, or back, in place. Other images stay as they are. */
    void rotateColours(boolean back) {
        if (values.length != OPPONENT.length) {
            return;
        }
        for (int at = 0; at < height * width; at++) {
            double a = values[0][at];
            double b = values[1][at];
            double c = values[2][at];
            for (int to = 0; to < OPPONENT.length; to++) {
                values[to][at] = (float)
                        (back
                                ? OPPONENT[0][to] * a + OPPONENT[1][to] * b + OPPONENT[2][to] * c
                                : OPPONENT[to][0] * a + OPPONENT[to][1] * b + OPPONENT[to][2] * c);
            }
        }
    }

    /** In float32, with the channels last. */
    Tensor toTensor(Shape shape) {
        return Tensor.build(DType.FLOAT32, shape, buffer -> {
            float[] out = ((FloatBuffer) buffer).array();
            for (int channel = 0; channel < values.length; channel++) {
                for (int at = 0; at < height * width; at++) {
                    out[at * values.length + channel] = values[channel][at];
                }
            }
        });
    }

    /** The values in a patch. */
    int length() {
        return values.length * side * side;
    }

    /** Patches drawn at random, or all of them if there are no more than so many. */
    int[] sample(int most, Random random) {
        return sample(most, side, random);
    }

    int[] sample(int most, int patchSide, Random random) {
        int across = width - patchSide + 1;
        int all = (height - patchSide + 1) * across;
        return IntStream.range(0, Math.min(most, all))
                .map(index -> all <= most ? index : random.nextInt(all))
                .map(index -> index / across * width + index % across)
                .toArray();
    }

    /** Writes a patch and its planes' means into the given slot of each array, and returns its squared norm. */
    double cut(int corner, int slot, float[] patches, float[] means) {
        double energy = 0;
        for (int plane = 0, start = slot * length(); plane < values.length; plane++, start += side * side) {
            float sum = 0;
            for (int y = 0; y < side; y++) {
                sum += copyRow(values[plane], corner + y * width, patches, start + y * side);
            }
            float mean = sum / (side * side);
            means[slot * values.length + plane] = mean;
            for (int at = start; at < start + side * side; at++) {
                patches[at] -= mean;
                energy += (double) patches[at] * patches[at];
            }
        }
        return energy;
    }

    private float copyRow(float[] plane, int from, float[] patches, int to) {
        float sum = 0;
        for (int x = 0; x < side; x++) {
            patches[to + x] = plane[from + x];
            sum += plane[from + x];
        }
        return sum;
    }

    /** Those of some patches whose squared norm is above a floor, one in each row. */
    Tensor patches(int[] corners, double floor) {
        float[] patches = new float[corners.length * length()];
        float[] means = new float[corners.length * values.length];
        int kept = 0;
        for (int corner : corners) {
            kept += cut(corner, kept, patches, means) > floor ? 1 : 0;
        }
        return Tensor.of(patches, corners.length, length()).rows(0, kept);
    }
}
