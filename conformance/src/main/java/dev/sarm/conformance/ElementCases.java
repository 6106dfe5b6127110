package dev.sarm.conformance;

import static dev.sarm.conformance.Reference.matrix;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Transfers, maps, reductions, gathers and quantization. */
final class ElementCases {
    /** Below, at and just past the vector widths, and one large enough to be shared among threads. */
    private static final int[][] SIZES = {
        {1, 1}, {1, 7}, {9, 1}, {3, 8}, {5, 15}, {2, 17}, {7, 33}, {4, 64}, {3, 1031}, {301, 521}
    };

    private ElementCases() {}

    private interface Sized {
        void check(Bench bench, double[][] a, int rows, int columns);
    }

    static List<Case> all() {
        Map<String, Sized> operations = new LinkedHashMap<>();
        operations.put("transfer", ElementCases::transfer);
        operations.put("fill", ElementCases::fill);
        operations.put("map", ElementCases::map);
        for (Binary function : Binary.values()) {
            operations.put("zip " + function, (bench, a, rows, columns) -> zip(bench, function, a, rows, columns));
        }
        operations.put("addScaled", ElementCases::addScaled);
        operations.put("transpose", ElementCases::transpose);
        operations.put("reduce", ElementCases::reduce);
        operations.put("argMax", ElementCases::argMax);
        operations.put("gather and scatterAdd", ElementCases::gatherAndScatter);
        operations.put("quantize", ElementCases::quantize);
        List<Case> cases = new ArrayList<>();
        operations.forEach((name, operation) -> {
            for (int[] size : SIZES) {
                cases.add(new Case(
                        name + " " + Shape.of(size),
                        bench -> operation.check(bench, bench.gaussian(size[0], size[1]), size[0], size[1])));
            }
        });
        cases.add(new Case("long sums keep their digits", ElementCases::longSum));
        return cases;
    }

    private static void transfer(Bench bench, double[][] a, int rows, int columns) {
        for (DType dtype : DType.values()) {
            Matrix out = bench.output(rows, columns);
            bench.workspace.upload(Tensor.of(Reference.flat(a), rows, columns).as(dtype), out);
            Tensor back = Tensor.build(
                    dtype, Shape.of(rows + 1, columns), values -> bench.workspace.download(out, values, columns));
            bench.expect(back.rows(1, rows).toDoubleArray(), Reference.flat(a), 0);
        }
        bench.expect(bench.workspace.zeros(rows, columns), new double[rows][columns], 0);
    }

    private static void fill(Bench bench, double[][] a, int rows, int columns) {
        Matrix out = bench.guarded(a);
        bench.workspace.fill(-2.5, out);
        bench.expect(out, matrix(rows, columns, (i, j) -> -2.5), 0);
    }

    private static void map(Bench bench, double[][] a, int rows, int columns) {
        for (Unary function : Unary.values()) {
            double[][] x = matrix(rows, columns, (i, j) -> {
                double value = (i + j) % 5 == 4 ? 0 : a[i][j];
                return switch (function) {
                    case SQRT, EXP -> Math.abs(value);
                    case LOG -> Math.scalb(1.0, (i + j) % 7) * (Math.rint(8 * Math.abs(value)) + 1) / 8;
                    case SIGMOID -> Math.scalb(value, (i + j) % 8);
                    case STEP, RECIPROCAL_OR_ZERO -> value;
                };
            });
            Matrix out = bench.output(rows, columns);
            bench.workspace.map(function, bench.input(x), out);
            bench.expect(
                    out, matrix(rows, columns, (i, j) -> map(function, x[i][j])), function == Unary.SIGMOID ? 8 : 2);
        }
    }

    private static double map(Unary function, double x) {
        return switch (function) {
            case SQRT -> Math.sqrt(x);
            case EXP -> Math.exp(x);
            case LOG -> Math.log(x);
            case SIGMOID -> 1 / (1 + Math.exp(-x));
            case STEP -> x > 0 ? 1 : 0;
            case RECIPROCAL_OR_ZERO -> x == 0 ? 0 : 1 / x;
        };
    }

    private static void zip(Bench bench, Binary function, double[][] a, int rows, int columns) {
        for (int[] shape : new int[][] {{rows, columns}, {1, columns}, {rows, 1}, {1, 1}}) {
            double[][] b = bench.gaussian(shape[0], shape[1]);
            double[][] expected = matrix(rows, columns, (i, j) -> {
                double x = a[i][j];
                double y = b[i % shape[0]][j % shape[1]];
                return switch (function) {
                    case ADD -> x + y;
                    case SUBTRACT -> x - y;
                    case MULTIPLY -> x * y;
                    case DIVIDE -> x / y;
                    case MAX -> Math.max(x, y);
                    case MIN -> Math.min(x, y);
                };
            });
            boolean inPlace = shape[0] == 1;
            Matrix out = inPlace ? bench.guarded(a) : bench.output(rows, columns);
            bench.workspace.zip(function, inPlace ? out : bench.input(a), bench.input(b), out);
            bench.expect(out, expected, 1);
        }
    }

    private static void addScaled(Bench bench, double[][] a, int rows, int columns) {
        Matrix in = bench.input(a);
        Matrix out = bench.output(rows, columns);
        bench.workspace.copy(in, out);
        bench.expect(out, a, 0);
        out = bench.output(rows, columns);
        bench.workspace.addScaled(3, in, 0, out);
        bench.workspace.addScaled(-0.5, in, 2, out);
        bench.workspace.addScaled(2, out, 0, out);
        bench.expect(out, matrix(rows, columns, (i, j) -> 11 * a[i][j]), 4);
    }

    private static void transpose(Bench bench, double[][] a, int rows, int columns) {
        Matrix out = bench.output(columns, rows);
        bench.workspace.transpose(bench.input(a), out);
        bench.expect(out, Reference.transposed(a), 0);
    }

    private static void reduce(Bench bench, double[][] dense, int rows, int columns) {
        double[][] a = matrix(rows, columns, (i, j) -> Math.abs(dense[i][j]) < 0.2 ? 0 : dense[i][j]);
        Matrix in = bench.input(a);
        double[][] transposed = Reference.transposed(a);
        for (Reduction function : Reduction.values()) {
            Matrix column = bench.output(rows, 1);
            Matrix row = bench.output(1, columns);
            bench.workspace.reduceRows(function, in, column);
            bench.workspace.reduceColumns(function, in, row);
            bench.expect(column, matrix(rows, 1, (i, j) -> reduce(function, a[i])), 32);
            bench.expect(row, matrix(1, columns, (i, j) -> reduce(function, transposed[j])), 32);
        }
    }

    private static double reduce(Reduction function, double[] values) {
        DoubleStream stream = Arrays.stream(values);
        return switch (function) {
            case SUM -> stream.sum();
            case NORM -> Math.sqrt(stream.map(value -> value * value).sum());
            case MAX -> stream.max().orElseThrow();
            case MIN -> stream.min().orElseThrow();
            case NON_ZEROS -> (double) stream.filter(value -> value != 0).count();
            case PEAK -> stream.map(Math::abs).max().orElseThrow();
        };
    }

    /** In float32 alone, a running sum of tenths drifts by a percent. */
    private static void longSum(Bench bench) {
        int count = 1_000_003;
        Workspace workspace = bench.workspace;
        Matrix tenths = workspace.zeros(1, count);
        Matrix sums = workspace.zeros(2, 1);
        workspace.fill(0.1f, tenths);
        workspace.reduceRows(Reduction.SUM, tenths, sums.row(0));
        workspace.reduceColumns(Reduction.SUM, tenths.reshape(count, 1), sums.row(1));
        bench.expect(sums, matrix(2, 1, (i, j) -> count * (double) 0.1f), 2);
    }

    /** Rounding makes ties, which the first column must win. */
    private static void argMax(Bench bench, double[][] a, int rows, int columns) {
        double[][] tied = matrix(rows, columns, (i, j) -> Math.rint(a[i][j]) - 9);
        double[] expected = Arrays.stream(tied)
                .mapToDouble(row -> Arrays.stream(row).boxed().toList().indexOf(reduce(Reduction.MAX, row)))
                .toArray();
        bench.expect(
                Arrays.stream(bench.workspace.argMax(bench.input(tied)))
                        .asDoubleStream()
                        .toArray(),
                expected,
                0);
    }

    private static void gatherAndScatter(Bench bench, double[][] a, int rows, int columns) {
        int[] picks = bench.random.ints(2L * rows + 1, -1, rows).toArray();
        Matrix gathered = bench.output(picks.length, columns);
        bench.workspace.gather(bench.input(a), picks, gathered);
        bench.expect(gathered, matrix(picks.length, columns, (i, j) -> picks[i] < 0 ? 0 : a[picks[i]][j]), 0);

        long[] uses = IntStream.range(0, rows)
                .mapToLong(
                        row -> Arrays.stream(picks).filter(pick -> pick == row).count())
                .toArray();
        Matrix sums = bench.guarded(a);
        bench.workspace.scatterAdd(gathered, picks, sums);
        bench.expect(sums, matrix(rows, columns, (i, j) -> (1 + uses[i]) * a[i][j]), 4);
    }

    /** Each value comes back, by way of the heap, within half a level of its own column, however the columns differ in scale. */
    private static void quantize(Bench bench, double[][] a, int rows, int columns) {
        double[][] scaled = matrix(rows, columns, (i, j) -> j % 4 == 3 ? 5 : Math.scalb(a[i][j], 10 * (j % 3)));
        double[][] byColumn = Reference.transposed(scaled);
        Matrix out = bench.output(rows, columns);
        bench.workspace
                .quantized(bench.workspace.quantize(bench.input(scaled)).toBytes(), rows, columns)
                .restore(out);
        double[] restored = bench.workspace.download(out).toDoubleArray();
        double[] level = Arrays.stream(byColumn)
                .mapToDouble(column -> (reduce(Reduction.MAX, column) - reduce(Reduction.MIN, column)) / 255)
                .toArray();
        double[][] errors = matrix(
                rows,
                columns,
                (i, j) -> (restored[i * columns + j] - scaled[i][j]) / (level[j] + 1e-6 * Math.abs(scaled[i][j])));
        bench.expect(Reference.flat(errors), new double[restored.length], 0.501);
    }
}
