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
        return new Planes(
                height,
                width,
                Math.min(planes.length == 1 ? greySide : greySide * 3 / 4, Math.min(height, width)),
                planes);
    }

    /** The same arrays, without those that are constant or that repeat an earlier one. Equal planes become one array. */
    Planes informative() {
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
        return new Planes(height, width, side, kept.toArray(float[][]::new));
    }

    /** The same arrays, of some channels. */
    Planes select(List<Integer> channels) {
        return new Planes(
                height,
                width,
                side,
                channels.stream().map(channel -> values[channel]).toArray(float[][]::new));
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

    /** Those of some patches that are not flat, one in each row. */
    Tensor patches(int[] corners) {
        float[] patches = new float[corners.length * length()];
        float[] means = new float[corners.length * values.length];
        int kept = 0;
        for (int corner : corners) {
            kept += cut(corner, kept, patches, means) > 0 ? 1 : 0;
        }
        return Tensor.of(patches, corners.length, length()).rows(0, kept);
    }
}
