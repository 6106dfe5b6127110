package dev.sarm.conformance;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.spi.Device;
import dev.sarm.spi.Element;
import dev.sarm.spi.Memory;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The primitives of {@link PlainBackend}. Ints and bytes are held as doubles too. */
final class PlainDevice implements Device {
    private final DType dtype;

    @SuppressWarnings("ArrayRecordComponent")
    record Cells(double[] array, int offset) implements Memory {
        @Override
        public Memory plus(int elements) {
            return new Cells(array, offset + elements);
        }
    }

    PlainDevice(DType dtype) {
        this.dtype = dtype;
    }

    private static double at(Memory memory, int index) {
        return ((Cells) memory).array[((Cells) memory).offset + index];
    }

    private static double at(View view, int row, int column) {
        return at(view.start(), row * view.stride() + column);
    }

    private static double[][] read(View view) {
        return Reference.matrix(view.rows(), view.columns(), (i, j) -> at(view, i, j));
    }

    /** Writes each entry in turn, rounded to the precision. */
    private void write(View out, Tensor.Entries entries) {
        store(out, dtype == DType.FLOAT64 ? entries : (i, j) -> (float) entries.at(i, j));
    }

    private static void store(View out, Tensor.Entries entries) {
        Cells cells = (Cells) out.start();
        for (int i = 0; i < out.rows(); i++) {
            for (int j = 0; j < out.columns(); j++) {
                cells.array[cells.offset + i * out.stride() + j] = entries.at(i, j);
            }
        }
    }

    @Override
    public Memory allocate(Element element, int count) {
        return new Cells(new double[count], 0);
    }

    @Override
    public void free(Memory memory) {
        Arrays.fill(((Cells) memory).array, Double.NaN); // Any later use shows.
    }

    @Override
    public void upload(Buffer source, View target) {
        int width = target.columns();
        switch (source) {
            case IntBuffer ints -> store(target, (i, j) -> ints.get(i * width + j));
            case ByteBuffer bytes -> store(target, (i, j) -> Byte.toUnsignedInt(bytes.get(i * width + j)));
            case FloatBuffer floats -> write(target, (i, j) -> floats.get(i * width + j));
            default -> write(target, (i, j) -> ((DoubleBuffer) source).get(i * width + j));
        }
    }

    @Override
    public void download(View source, Buffer target) {
        for (int index = 0; index < source.size(); index++) {
            double value = at(source, index / source.columns(), index % source.columns());
            if (target instanceof IntBuffer ints) {
                ints.put(index, (int) value);
            } else if (target instanceof ByteBuffer bytes) {
                bytes.put(index, (byte) (int) value);
            } else {
                Buffers.put(target, index, value);
            }
        }
    }

    @Override
    public void fill(double value, View out) {
        write(out, (i, j) -> value);
    }

    @Override
    public void map(Unary function, View in, View out) {
        write(out, (i, j) -> {
            double x = at(in, i, j);
            return switch (function) {
                case SQRT -> Math.sqrt(x);
                case EXP -> Math.exp(x);
                case LOG -> Math.log(x);
                case SIGMOID -> 1 / (1 + Math.exp(-x));
                case STEP -> x > 0 ? 1 : 0;
                case RECIPROCAL_OR_ZERO -> x == 0 ? 0 : 1 / x;
            };
        });
    }

    @Override
    public void zip(Binary function, View a, View b, View out) {
        write(out, (i, j) -> {
            double x = at(a, i, j);
            double y = at(b, i, b.columns() == 1 ? 0 : j);
            return switch (function) {
                case ADD -> x + y;
                case SUBTRACT -> x - y;
                case MULTIPLY -> x * y;
                case DIVIDE -> x / y;
                case MAX -> Math.max(x, y);
                case MIN -> Math.min(x, y);
            };
        });
    }

    @Override
    public void addScaled(double alpha, View a, double beta, View out) {
        write(out, (i, j) -> alpha * at(a, i, j) + (beta == 0 ? 0 : beta * at(out, i, j)));
    }

    @Override
    public void transpose(View in, View out) {
        write(out, (i, j) -> at(in, j, i));
    }

    @Override
    public void reduceRows(Reduction function, View in, View out) {
        write(out, (i, only) -> reduce(function, in.columns(), j -> at(in, i, j)));
    }

    @Override
    public void reduceColumns(Reduction function, View in, View out) {
        write(out, (only, j) -> reduce(function, in.rows(), i -> at(in, i, j)));
    }

    private static double reduce(Reduction function, int count, IntToDoubleFunction values) {
        double total = function == Reduction.MAX || function == Reduction.MIN ? values.applyAsDouble(0) : 0;
        for (int i = 0; i < count; i++) {
            double x = values.applyAsDouble(i);
            total = switch (function) {
                case SUM -> total + x;
                case NORM -> total + x * x;
                case MAX -> Math.max(total, x);
                case MIN -> Math.min(total, x);
                case PEAK -> Math.max(total, Math.abs(x));
                case NON_ZEROS -> total + (x == 0 ? 0 : 1);
            };
        }
        return function == Reduction.NORM ? Math.sqrt(total) : total;
    }

    @Override
    public int[] argMax(View in) {
        int[] best = new int[in.rows()];
        for (int i = 0; i < in.rows(); i++) {
            for (int j = 1; j < in.columns(); j++) {
                best[i] = at(in, i, j) > at(in, i, best[i]) ? j : best[i];
            }
        }
        return best;
    }

    @Override
    public void gather(View source, int[] rows, View out) {
        write(out, (i, j) -> rows[i] < 0 ? 0 : at(source, rows[i], j));
    }

    @Override
    public void scatterAdd(View source, int[] rows, View out) {
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] >= 0) {
                addScaled(1, source.row(i), 1, out.row(rows[i]));
            }
        }
    }

    @Override
    public void quantize(View in, View low, View inverseStep, Memory bytes) {
        store(
                View.dense(bytes, in.rows(), in.columns()),
                (i, j) -> Math.rint((at(in, i, j) - at(low, 0, j)) * at(inverseStep, 0, j)));
    }

    @Override
    public void dequantize(Memory bytes, View low, View step, View out) {
        write(out, (i, j) -> at(bytes, i * out.columns() + j) * at(step, 0, j) + at(low, 0, j));
    }

    @Override
    public void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        double[][] left = product.transposesA() ? Reference.transposed(read(a)) : read(a);
        double[][] right = product.transposesB() ? Reference.transposed(read(b)) : read(b);
        double[] sums = new double[c.columns()];
        for (int i = 0; i < c.rows(); i++) {
            View out = c.row(i);
            Arrays.fill(sums, 0);
            for (int k = 0; k < right.length; k++) {
                double weight = left[i][k];
                double[] row = right[k];
                for (int j = 0; j < sums.length; j++) {
                    sums[j] += weight * row[j];
                }
            }
            write(out, (only, j) -> alpha * sums[j] + (beta == 0 ? 0 : beta * at(out, 0, j)));
        }
    }

    @Override
    public boolean cholesky(View a) {
        double[][] factor = new double[a.rows()][a.rows()];
        for (int i = 0; i < a.rows(); i++) {
            for (int j = 0; j <= i; j++) {
                double rest = at(a, i, j) - Reference.dot(factor[i], factor[j]);
                factor[i][j] = i == j ? Math.sqrt(rest) : rest / factor[j][j];
            }
            if (factor[i][i] == 0 || !Double.isFinite(factor[i][i])) {
                return false;
            }
        }
        write(a, (i, j) -> factor[i][j]);
        return true;
    }

    @Override
    public void choleskySolve(View factor, View b) {
        double[][] solutions = Reference.transposed(read(b));
        for (double[] x : solutions) {
            for (int i = 0; i < x.length; i++) {
                x[i] /= at(factor, i, i);
                for (int k = i + 1; k < x.length; k++) {
                    x[k] -= at(factor, k, i) * x[i];
                }
            }
            for (int i = x.length - 1; i >= 0; i--) {
                x[i] /= at(factor, i, i);
                for (int k = 0; k < i; k++) {
                    x[k] -= at(factor, i, k) * x[i];
                }
            }
        }
        write(b, (i, j) -> solutions[j][i]);
    }

    /** Jacobi's rotations, applied to the rows of V A and of V until V A Vᵀ is diagonal. */
    @Override
    public void eigen(View a, View values, View vectors) {
        int n = a.rows();
        double[][] turned = read(a);
        double size = Math.sqrt(Arrays.stream(turned)
                .mapToDouble(row -> Reference.dot(row, row))
                .sum());
        if (!Double.isFinite(size)) {
            throw new ArithmeticException("a matrix with NaN or infinity has no eigenvalues");
        }
        double[][] basis = Reference.matrix(n, n, (i, j) -> i == j ? 1 : 0);
        IntToDoubleFunction diagonal = i -> Reference.dot(turned[i], basis[i]);
        boolean rotated = true;
        for (int sweep = 0; rotated && sweep < 30; sweep++) {
            rotated = false;
            for (int p = 0; p < n; p++) {
                for (int q = p + 1; q < n; q++) {
                    double off = Reference.dot(turned[p], basis[q]);
                    if (Math.abs(off) > Math.ulp(size)) {
                        double angle = Math.atan(2 * off / (diagonal.applyAsDouble(p) - diagonal.applyAsDouble(q))) / 2;
                        rotate(turned[p], turned[q], angle);
                        rotate(basis[p], basis[q], angle);
                        rotated = true;
                    }
                }
            }
        }
        List<Integer> order = IntStream.range(0, n)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -diagonal.applyAsDouble(i)))
                .toList();
        double[] peaks = Arrays.stream(basis)
                .mapToDouble(row -> Arrays.stream(row).reduce(0, (x, y) -> Math.abs(y) > Math.abs(x) ? y : x))
                .toArray();
        write(values, (only, j) -> diagonal.applyAsDouble(order.get(j)));
        write(vectors, (i, j) -> Math.signum(peaks[order.get(i)]) * basis[order.get(i)][j]);
    }

    private static void rotate(double[] x, double[] y, double angle) {
        double cosine = Math.cos(angle);
        double sine = Math.sin(angle);
        for (int i = 0; i < x.length; i++) {
            double first = cosine * x[i] + sine * y[i];
            y[i] = cosine * y[i] - sine * x[i];
            x[i] = first;
        }
    }

    @Override
    public void fft(int height, int width, View maps, View spectra) {
        int kept = width / 2 + 1;
        for (int index = 0; index < maps.rows(); index++) {
            View map = maps.row(index);
            double[][] plane = dft(
                    Reference.matrix(height, 2 * width, (y, x) -> x % 2 == 0 ? at(map, 0, y * width + x / 2) : 0), -1);
            write(spectra.row(index), (only, j) -> plane[j / (2 * kept)][j % (2 * kept)]);
        }
    }

    @Override
    public void inverseFft(int height, int width, View spectra, View maps) {
        int kept = width / 2 + 1;
        for (int index = 0; index < maps.rows(); index++) {
            View half = View.dense(spectra.row(index).start(), height, 2 * kept);
            // The frequencies that are left out are the conjugates of their opposites.
            double[][] plane = dft(
                    Reference.matrix(
                            height,
                            2 * width,
                            (y, x) -> x < 2 * kept
                                    ? at(half, y, x)
                                    : (x % 2 == 0 ? 1 : -1)
                                            * at(half, (height - y) % height, 2 * (width - x / 2) + x % 2)),
                    1);
            write(maps.row(index), (only, j) -> plane[j / width][2 * (j % width)] / (height * width));
        }
    }

    /** Along both axes of a plane of real and imaginary parts. */
    private static double[][] dft(double[][] plane, int sign) {
        return dftOfRowsAsColumns(dftOfRowsAsColumns(plane, sign), sign);
    }

    private static double[][] dftOfRowsAsColumns(double[][] rows, int sign) {
        int n = rows[0].length / 2;
        double[][] roots = Reference.matrix(
                n, 2, (k, part) -> part == 0 ? Math.cos(2 * Math.PI * k / n) : sign * Math.sin(2 * Math.PI * k / n));
        double[][] out = new double[n][2 * rows.length];
        for (int row = 0; row < rows.length; row++) {
            for (int k = 0; k < n; k++) {
                for (int t = 0; t < n; t++) {
                    double[] root = roots[k * t % n];
                    out[k][2 * row] += rows[row][2 * t] * root[0] - rows[row][2 * t + 1] * root[1];
                    out[k][2 * row + 1] += rows[row][2 * t] * root[1] + rows[row][2 * t + 1] * root[0];
                }
            }
        }
        return out;
    }

    @Override
    public void addProduct(double alpha, SparseView a, View b, View c) {
        write(c, (i, j) -> {
            double sum = 0;
            for (int k = (int) at(a.starts(), i); k < at(a.starts(), i + 1); k++) {
                sum += at(a.values(), k) * at(b, (int) at(a.indices(), k), j);
            }
            return at(c, i, j) + alpha * sum;
        });
    }

    @Override
    public void addSpectralProduct(boolean conjugate, View a, View b, View out) {
        write(out, (i, j) -> {
            double real = at(a, i, j & ~1);
            double imaginary = (conjugate ? -1 : 1) * at(a, i, j | 1);
            return at(out, i, j) + real * at(b, i, j) + (j % 2 == 0 ? -1 : 1) * imaginary * at(b, i, j ^ 1);
        });
    }

    @Override
    public void close() {
        // It holds nothing.
    }
}
