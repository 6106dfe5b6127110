package dev.sarm.conformance;

import static dev.sarm.conformance.Reference.dot;
import static dev.sarm.conformance.Reference.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The fused coders: against the golden files, against pursuit by its definition, and by the lasso's optimality. */
final class CodingCases {
    /** (signals, atoms, dimension). One signal gets no Gram matrix, and 130 atoms need more than one chunk. */
    private static final int[][] SIZES = {{1, 1, 1}, {5, 3, 8}, {1, 700, 19}, {17, 130, 33}, {3, 90, 70}, {140, 40, 12}
    };

    private CodingCases() {}

    static List<Case> all() {
        Map<String, CodingProblem> golden = new TreeMap<>(Map.of(
                "omp_sparsity_5", new CodingProblem.Pursuit(false, 5, 0),
                "omp_residual_1_5", new CodingProblem.Pursuit(false, Integer.MAX_VALUE, 1.5),
                "ormp_sparsity_5", new CodingProblem.Pursuit(true, 5, 0),
                "lasso_lambda_0_5", new CodingProblem.ElasticNet(0.5, 0, false),
                "nonnegative_lasso_lambda_0_5", new CodingProblem.ElasticNet(0.5, 0, true)));
        List<Case> cases = new ArrayList<>();
        golden.forEach((name, problem) -> cases.add(new Case("golden " + name, bench -> golden(bench, name, problem))));
        for (int[] n : SIZES) {
            for (boolean flag : new boolean[] {false, true}) {
                cases.add(new Case(
                        (flag ? "ormp " : "omp ") + Shape.of(n), bench -> pursuit(bench, flag, n[0], n[1], n[2])));
                cases.add(new Case(
                        (flag ? "non-negative lasso " : "lasso ") + Shape.of(n),
                        bench -> lasso(bench, flag, n[0], n[1], n[2])));
            }
        }
        for (int[] n : new int[][] {{1, 1, 1}, {5, 3, 8}, {7, 130, 33}}) {
            for (boolean flag : new boolean[] {false, true}) {
                cases.add(new Case(
                        (flag ? "non-negative shortlists " : "shortlists ") + Shape.of(n),
                        bench -> shortlists(bench, flag, n[0], n[1], n[2])));
            }
        }
        // More atoms than a GPU's block keeps in registers, and more directions than fit its shared memory.
        cases.add(new Case("ormp with 2100 atoms", bench -> pursuit(bench, true, 2, 2100, 40)));
        return cases;
    }

    private static void golden(Bench bench, String name, CodingProblem problem) {
        Workspace workspace = bench.workspace;
        Matrix signals = workspace.upload(Golden.read("pursuit", "signals"));
        for (long expected : new long[] {1, signals.rows()}) {
            SparseCodes codes = workspace
                    .sparse()
                    .prepare(problem, workspace.upload(Golden.read("pursuit", "dictionary")), expected)
                    .encode(signals, Optional.empty());
            bench.expect(
                    codes.toDense().toDoubleArray(),
                    Golden.read("pursuit", name).toDoubleArray(),
                    workspace.dtype() == DType.FLOAT32 ? 1e-4 : 1e-8);
        }
    }

    private static void pursuit(Bench bench, boolean orderRecursive, int count, int size, int dimension) {
        double[][] atoms = bench.gaussian(size, dimension);
        int sparsity = Math.min(size, Math.max(1, dimension / 2));
        PreparedCoder coder = bench.workspace
                .sparse()
                .prepare(new CodingProblem.Pursuit(orderRecursive, sparsity, 0), bench.input(atoms), count);
        for (boolean masked : new boolean[] {false, true}) {
            double[][] known = matrix(count, dimension, (i, j) -> masked && (i + j) % 5 == 1 ? 0 : 1);
            double[][] drawn = bench.gaussian(count, dimension);
            double[][] signals = matrix(count, dimension, (i, j) -> known[i][j] * drawn[i][j]);
            SparseCodes codes =
                    coder.encode(bench.input(signals), masked ? Optional.of(bench.input(known)) : Optional.empty());
            double[] expected = IntStream.range(0, count)
                    .mapToObj(i -> pursue(
                            matrix(size, dimension, (atom, j) -> known[i][j] * atoms[atom][j]),
                            signals[i],
                            sparsity,
                            orderRecursive))
                    .flatMapToDouble(Arrays::stream)
                    .toArray();
            bench.expect(
                    codes.toDense().toDoubleArray(),
                    expected,
                    1000 * bench.workspace.dtype().epsilon());
            assertThat(codes.stopReasons()).containsOnly(StopReason.SPARSITY);
            SparseRows kept = coder.encodeResident(
                    bench.workspace, bench.input(signals), masked ? Optional.of(bench.input(known)) : Optional.empty());
            assertThat(bench.workspace.sparse().download(kept, count)).isEqualTo(codes.coefficients());
            if (!masked) {
                Matrix resident = bench.output(count, size);
                coder.encodeInto(bench.input(signals), resident);
                bench.expect(
                        bench.workspace.download(resident).toDoubleArray(),
                        expected,
                        1000 * bench.workspace.dtype().epsilon());
            }
        }
    }

    /** A list of all atoms is exact. Shorter lists still give the least-squares fit on their atoms, and a good one. */
    private static void shortlists(Bench bench, boolean nonNegative, int count, int size, int dimension) {
        double[][] atoms = bench.gaussian(size, dimension);
        double[][] signals = bench.gaussian(count, dimension);
        int sparsity = Math.min(size, Math.max(1, dimension / 3));
        double tolerance = 1000 * bench.workspace.dtype().epsilon();
        double[][] exact = Arrays.stream(signals)
                .map(signal -> pursue(atoms, signal, sparsity, true))
                .toArray(double[][]::new);
        for (int length : new int[] {size, Math.min(size, 20)}) {
            Tensor dense = bench.workspace
                    .sparse()
                    .prepare(
                            new CodingProblem.Shortlist(sparsity, 0, length, Math.min(length, 3), nonNegative),
                            bench.input(atoms),
                            count)
                    .encode(bench.input(signals), Optional.empty())
                    .toDense();
            double[][] z = matrix(count, size, dense::get);
            double[][] residuals = residuals(signals, z, atoms);
            double[][] slopes = Reference.product(residuals, Reference.transposed(atoms));
            double[][] violations = matrix(
                    count,
                    size,
                    (i, j) -> z[i][j] != 0
                            ? slopes[i][j]
                            : Arrays.stream(z[i]).filter(value -> value != 0).count() < sparsity
                                    ? Math.max(0, slopes[i][j])
                                    : 0);
            bench.expect(Reference.flat(violations), new double[count * size], dimension * tolerance);
            assertThat(Arrays.stream(z))
                    .allMatch(code ->
                            Arrays.stream(code).filter(value -> value != 0).count() <= sparsity);
            if (nonNegative) {
                assertThat(Arrays.stream(Reference.flat(z))).allMatch(value -> value >= 0);
            } else if (length == size) {
                bench.expect(Reference.flat(z), Reference.flat(exact), tolerance);
            } else {
                double[] left = Reference.flat(residuals);
                double[] least = Reference.flat(residuals(signals, exact, atoms));
                assertThat(dot(left, left)).isLessThan(1.3 * dot(least, least));
            }
        }
    }

    private static double[][] residuals(double[][] signals, double[][] codes, double[][] atoms) {
        double[][] fitted = Reference.product(codes, atoms);
        return matrix(signals.length, atoms[0].length, (i, j) -> signals[i][j] - fitted[i][j]);
    }

    private static double[] pursue(double[][] atoms, double[] signal, int sparsity, boolean orderRecursive) {
        return pursue(atoms, new double[][] {signal}, sparsity, orderRecursive)[0];
    }

    /**
     * For signals that share their atoms. It keeps each atom's part outside the span of the chosen ones, and the
     * combination of atoms that makes that part.
     */
    static double[][] pursue(double[][] atoms, double[][] signals, int sparsity, boolean orderRecursive) {
        double[][] outside = Arrays.stream(atoms).map(double[]::clone).toArray(double[][]::new);
        double[][] makeup = matrix(atoms.length, atoms.length, (i, j) -> i == j ? 1 : 0);
        double[][] residuals = Arrays.stream(signals).map(double[]::clone).toArray(double[][]::new);
        double[][] codes = new double[signals.length][atoms.length];
        Set<Integer> left = IntStream.range(0, atoms.length).boxed().collect(Collectors.toCollection(TreeSet::new));
        for (int step = 0; step < sparsity; step++) {
            double[][] measured = orderRecursive ? outside : atoms;
            int best = Collections.max(
                    left,
                    Comparator.comparingDouble(atom -> Arrays.stream(residuals)
                                    .mapToDouble(residual -> Math.pow(dot(atoms[atom], residual), 2))
                                    .sum()
                            / dot(measured[atom], measured[atom])));
            left.remove(best);
            double squared = dot(outside[best], outside[best]);
            for (int signal = 0; signal < signals.length; signal++) {
                double amount = dot(outside[best], residuals[signal]) / squared;
                addTo(residuals[signal], -amount, outside[best]);
                addTo(codes[signal], amount, makeup[best]);
            }
            for (int atom : left) {
                double overlap = dot(outside[atom], outside[best]) / squared;
                addTo(outside[atom], -overlap, outside[best]);
                addTo(makeup[atom], -overlap, makeup[best]);
            }
        }
        return codes;
    }

    private static void addTo(double[] target, double factor, double[] vector) {
        Arrays.setAll(target, i -> target[i] + factor * vector[i]);
    }

    /** The small λ fills the whole dimension, so that atoms must be swapped; the ridge lets the support exceed it. */
    private static void lasso(Bench bench, boolean nonNegative, int count, int size, int dimension) {
        double[][] atoms = bench.gaussian(size, dimension);
        double[][] signals = bench.gaussian(count, dimension);
        for (double[] penalties : new double[][] {{2, 0}, {0.01, 0}, {0.5, 30}}) {
            double lambda = penalties[0];
            CodingProblem problem = new CodingProblem.ElasticNet(lambda, penalties[1], nonNegative);
            SparseCodes codes = bench.workspace
                    .sparse()
                    .prepare(problem, bench.input(atoms), count)
                    .encode(bench.input(signals), Optional.empty());
            Tensor dense = codes.toDense();
            double[][] z = matrix(count, size, dense::get);
            double[][] slopes = Reference.product(residuals(signals, z, atoms), Reference.transposed(atoms));
            double[][] violations = matrix(
                    count,
                    size,
                    (i, j) -> z[i][j] == 0
                            ? Math.max(0, (nonNegative ? slopes[i][j] : Math.abs(slopes[i][j])) - lambda)
                            : slopes[i][j] - penalties[1] * z[i][j] - lambda * Math.signum(z[i][j]));
            bench.expect(
                    Reference.flat(violations),
                    new double[count * size],
                    dimension * (bench.workspace.dtype() == DType.FLOAT32 ? 1e-5 : 1e-9));
            assertThat(codes.stopReasons()).containsOnly(StopReason.CONVERGED);
            assertThat(nonNegative && Arrays.stream(dense.toDoubleArray()).anyMatch(value -> value < 0))
                    .isFalse();
        }
    }
}
