package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded data whose classes are known by construction. */
public final class Examples {
    /** A small stack with every kind of step, quick enough to fit many times. */
    static final Recipe SMALL = Recipe.parse("""
            {"layers": [
              {"type": "normalize", "by": "peak"},
              {"type": "patch-arm", "size": 3, "atoms": 8, "zeros": 0.6, "center": true, "patches": 2000,
               "pool": {"method": "max", "stride": 2}, "root": true},
              {"type": "patch-arm", "size": 3, "atoms": 24, "zeros": 0.5, "whiten": 0.1, "patches": 2000,
               "pool": {"method": "gaussian", "grid": 3}, "root": true},
              {"type": "standardize", "scale": false},
              {"type": "normalize"}],
             "head": {"loss": "squared-hinge", "cache": "bytes"}}
            """);

    private Examples() {}

    /** Noisy stripes of random phase that run across, down or diagonally, by class. */
    public static Dataset stripes(int count, int height, int width, int channels, long seed, double unit) {
        Random random = new Random(seed);
        double[] pixels = new double[count * height * width * channels];
        int next = 0;
        for (int image = 0; image < count; image++) {
            double phase = 7 * random.nextDouble();
            for (int pixel = 0; pixel < height * width; pixel++) {
                int position = (image % 3 == 0 ? 0 : pixel / width) + (image % 3 == 1 ? 0 : pixel % width);
                for (int channel = 0; channel < channels; channel++) {
                    pixels[next++] = unit * (1 + Math.sin(1.3 * position + phase) + 0.3 * random.nextGaussian());
                }
            }
        }
        List<String> names = List.of("across", "down", "diagonal");
        return Dataset.of(
                Tensor.of(pixels, count, height, width, channels),
                Labels.of(IntStream.range(0, count)
                        .mapToObj(i -> names.get(i % 3))
                        .toList()));
    }

    public static Dataset stripes(int count, long seed) {
        return stripes(count, 12, 10, 1, seed, 1);
    }

    /** Stripes that hardly shift and are never negative, which even a linear head tells apart. */
    public static Dataset steadyStripes(int count, long seed, double unit) {
        Random random = new Random(seed);
        Tensor pixels = Tensor.table(count, 12 * 10 * 3, (image, at) -> {
            int position = (image % 3 == 0 ? 0 : at / 30) + (image % 3 == 1 ? 0 : at / 3 % 10);
            return unit * (1 + Math.sin(1.3 * position + image % 5 * 0.1) + random.nextDouble());
        });
        return Dataset.of(
                pixels.reshape(count, 12, 10, 3),
                Labels.of(IntStream.range(0, count).map(i -> i % 3).toArray()));
    }

    /** Recipe JSON written with single quotes. */
    public static Recipe recipe(String layers, String head) {
        return Recipe.parse(("{'layers': [" + layers + "], 'head': " + head + "}").replace('\'', '"'));
    }

    /** Rows of noise around two rings of radius 1 and 2, which no line separates, in columns with units of their own. */
    public static Dataset rings(int count, long seed, double unit) {
        Random random = new Random(seed);
        double[] values = new double[2 * count];
        for (int i = 0; i < count; i++) {
            double angle = 7 * random.nextDouble();
            double radius = 1 + i % 2 + 0.1 * random.nextGaussian();
            values[2 * i] = unit * (2000 + radius * Math.cos(angle));
            values[2 * i + 1] = unit * 1e-3 * radius * Math.sin(angle);
        }
        return Dataset.of(
                Tensor.of(values, count, 2),
                Labels.of(IntStream.range(0, count).map(i -> i % 2).toArray()));
    }

    /** Two Gaussian classes of unit variance in three features, 2 apart along the first. The log odds of class 1 are 2 x₀. */
    public static Dataset gaussians(int zeros, int ones, long seed) {
        Random random = new Random(seed);
        return Dataset.of(
                Tensor.table(
                        zeros + ones,
                        3,
                        (row, feature) -> random.nextGaussian() + (feature > 0 ? 0 : row < zeros ? -1 : 1)),
                Labels.of(IntStream.range(0, zeros + ones)
                        .map(row -> row < zeros ? 0 : 1)
                        .toArray()));
    }

    public static Tensor all(Samples samples) {
        return samples.read(IntStream.range(0, samples.count()).toArray());
    }

    public static double largestDifference(Tensor a, Tensor b) {
        double[] first = a.toDoubleArray();
        double[] second = b.toDoubleArray();
        assertThat(a.shape()).isEqualTo(b.shape());
        return IntStream.range(0, first.length)
                .mapToDouble(i -> Math.abs(first[i] - second[i]))
                .max()
                .orElseThrow();
    }
}
