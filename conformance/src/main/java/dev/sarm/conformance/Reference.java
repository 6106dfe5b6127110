package dev.sarm.conformance;

import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;

/** The definitions of the operations, as the plainest float64 loops. They share no code with any backend. */
final class Reference {
    private Reference() {}

    interface Entry {
        double at(int row, int column);
    }

    static double[][] matrix(int rows, int columns, Entry entry) {
        double[][] matrix = new double[rows][columns];
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; j++) {
                matrix[i][j] = entry.at(i, j);
            }
        }
        return matrix;
    }

    static double[] flat(double[][] matrix) {
        return Arrays.stream(matrix).flatMapToDouble(Arrays::stream).toArray();
    }

    static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int k = 0; k < a.length; k++) {
            sum += a[k] * b[k];
        }
        return sum;
    }

    static double[][] transposed(double[][] matrix) {
        return matrix(matrix[0].length, matrix.length, (i, j) -> matrix[j][i]);
    }

    static double[][] product(double[][] a, double[][] b) {
        double[][] columns = transposed(b);
        return matrix(a.length, columns.length, (i, j) -> dot(a[i], columns[j]));
    }

    static double[] dft(double[] map, int height, int width) {
        int kept = width / 2 + 1;
        double[] spectrum = new double[height * kept * 2];
        for (int bin = 0; bin < height * kept; bin++) {
            for (int pixel = 0; pixel < map.length; pixel++) {
                int down = (bin / kept) * (pixel / width) % height;
                int across = (bin % kept) * (pixel % width) % width;
                double angle = -2 * Math.PI * ((double) down / height + (double) across / width);
                spectrum[2 * bin] += map[pixel] * Math.cos(angle);
                spectrum[2 * bin + 1] += map[pixel] * Math.sin(angle);
            }
        }
        return spectrum;
    }

    static double[] convolve(Convolution convolution, double[] image) {
        int width = convolution.input().extent(1);
        double[][] codes = correlate(convolution.input(), image, convolution.filters());
        double[][] projections = correlate(convolution.input(), image, convolution.normFilters());
        for (int pixel = 0; pixel < codes.length; pixel++) {
            double norm = Math.sqrt(Arrays.stream(projections[pixel])
                    .map(value -> value * value)
                    .sum());
            for (int filter = 0; filter < codes[pixel].length; filter++) {
                codes[pixel][filter] = Math.max(
                        convolution.rectified() ? 0 : Double.NEGATIVE_INFINITY,
                        codes[pixel][filter] - convolution.thresholds().get(filter) - convolution.normShare() * norm);
            }
        }
        DoubleStream.Builder out = DoubleStream.builder();
        for (Pooling.Window rows : convolution.pooling().rows()) {
            for (Pooling.Window columns : convolution.pooling().columns()) {
                for (int filter = 0; filter < codes[0].length; filter++) {
                    double pooled = 0;
                    for (int y = rows.start(); y < rows.end(); y++) {
                        for (int x = columns.start(); x < columns.end(); x++) {
                            double term = rows.weights().get(y - rows.start())
                                    * columns.weights().get(x - columns.start())
                                    * codes[y * width + x][filter];
                            pooled = convolution.pooling().maximum() ? Math.max(pooled, term) : pooled + term;
                        }
                    }
                    OptionalDouble offset = convolution.rootOffset();
                    out.add(
                            offset.isPresent()
                                    ? Math.sqrt(pooled + offset.getAsDouble()) - Math.sqrt(offset.getAsDouble())
                                    : pooled);
                }
            }
        }
        return out.build().toArray();
    }

    private static double[][] correlate(Shape shape, double[] image, Tensor bank) {
        int height = shape.extent(0);
        int width = shape.extent(1);
        int channels = shape.extent(2);
        int side = bank.shape().extent(1);
        double[] filters = bank.toDoubleArray();
        return matrix(height * width, bank.shape().extent(0), (pixel, filter) -> {
            double sum = 0;
            for (int tap = 0; tap < side * side; tap++) {
                int y = pixel / width + tap / side - (side - 1) / 2;
                int x = pixel % width + tap % side - (side - 1) / 2;
                for (int channel = 0; channel < channels && y >= 0 && y < height && x >= 0 && x < width; channel++) {
                    sum += image[(y * width + x) * channels + channel]
                            * filters[(filter * side * side + tap) * channels + channel];
                }
            }
            return sum;
        });
    }
}
