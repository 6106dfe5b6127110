package dev.sarm.conformance;

import static dev.sarm.conformance.Reference.dot;
import static dev.sarm.conformance.Reference.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.ops.AtomGroups;
import dev.sarm.ops.AtomWeights;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.StopReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The coders with groups, weights, masks or a bound: pursuit by its definition, and the lassos by their optimality. */
final class StructuredCases {
    /** (signals, atoms, dimension). Groups of 3 leave a short one at the end. */
    private static final int[][] SIZES = {{1, 1, 1}, {5, 3, 8}, {7, 70, 12}};

    private StructuredCases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        for (int[] n : SIZES) {
            for (boolean flag : new boolean[] {false, true}) {
                String size = " " + Shape.of(n);
                String sign = flag ? "non-negative " : "";
                cases.add(new Case(
                        (flag ? "joint ormp" : "joint omp") + size, bench -> new Data(bench, n, false).pursuit(flag)));
                cases.add(new Case(sign + "group lasso" + size, bench -> new Data(bench, n, false).grouped(flag)));
                for (boolean masked : new boolean[] {false, true}) {
                    String kind = sign + (masked ? "masked " : "");
                    cases.add(new Case(
                            kind + "weighted lasso" + size, bench -> new Data(bench, n, masked).weighted(flag)));
                    cases.add(
                            new Case(kind + "bounded lasso" + size, bench -> new Data(bench, n, masked).bounded(flag)));
                }
            }
        }
        return cases;
    }

    private static final class Data {
        private final Bench bench;
        private final int count;
        private final int size;
        private final int dimension;
        private final boolean masked;
        private final double[][] atoms;
        private final double[][] known;
        private final double[][] signals;

        /** What the conditions of optimality may be off by through rounding. */
        private final double rounding;

        Data(Bench bench, int[] sizes, boolean masked) {
            this.bench = bench;
            this.masked = masked;
            count = sizes[0];
            size = sizes[1];
            dimension = sizes[2];
            atoms = bench.gaussian(size, dimension);
            known = matrix(count, dimension, (i, j) -> masked && (i + j) % 4 == 1 ? 0 : 1);
            double[][] drawn = bench.gaussian(count, dimension);
            signals = matrix(count, dimension, (i, j) -> known[i][j] * drawn[i][j]);
            rounding = dimension * (bench.workspace.dtype() == DType.FLOAT32 ? 4e-5 : 4e-9);
        }

        private SparseCodes encode(CodingProblem problem) {
            return bench.workspace
                    .sparse()
                    .prepare(problem, bench.input(atoms), count)
                    .encode(bench.input(signals), masked ? Optional.of(bench.input(known)) : Optional.empty());
        }

        private double[][] dense(SparseCodes codes) {
            return matrix(count, size, codes.toDense()::get);
        }

        private double[][] residuals(double[][] codes) {
            double[][] fitted = Reference.product(codes, atoms);
            return matrix(count, dimension, (i, j) -> known[i][j] * (signals[i][j] - fitted[i][j]));
        }

        private double[][] slopes(double[][] codes) {
            return Reference.product(residuals(codes), Reference.transposed(atoms));
        }

        private AtomWeights weights(double least) {
            return new AtomWeights(IntStream.range(0, size)
                    .mapToObj(atom -> atom == 1 ? least : 0.5 + atom % 3)
                    .toList());
        }

        void pursuit(boolean orderRecursive) {
            int sparsity = Math.min(size, Math.max(1, dimension / 2));
            SparseCodes codes = encode(
                    new CodingProblem.SimultaneousPursuit(new CodingProblem.Pursuit(orderRecursive, sparsity, 0), 3));
            double[] expected = IntStream.range(0, Math.ceilDiv(count, 3))
                    .mapToObj(group -> Arrays.copyOfRange(signals, 3 * group, Math.min(count, 3 * group + 3)))
                    .map(group -> Reference.flat(CodingCases.pursue(atoms, group, sparsity, orderRecursive)))
                    .flatMapToDouble(Arrays::stream)
                    .toArray();
            bench.expect(
                    codes.toDense().toDoubleArray(),
                    expected,
                    1000 * bench.workspace.dtype().epsilon());
            assertThat(codes.stopReasons()).containsOnly(StopReason.SPARSITY);
        }

        /** One atom is free. The plain net with a mask takes another way into the same kernel. */
        void weighted(boolean nonNegative) {
            for (double ridge : new double[] {0, 3}) {
                CodingProblem.ElasticNet net = new CodingProblem.ElasticNet(0.4, ridge, nonNegative);
                for (CodingProblem problem : List.of(new CodingProblem.WeightedLasso(net, weights(0), 0), net)) {
                    AtomWeights weights =
                            CodingProblem.WeightedLasso.of(problem).weights();
                    expectOptimal(
                            encode(problem), new CodingProblem.GroupLasso(net, weights, AtomGroups.SINGLE, 1, 1e-12));
                }
            }
        }

        void grouped(boolean nonNegative) {
            AtomGroups scattered = new AtomGroups(
                    1, IntStream.range(0, size).mapToObj(atom -> -(atom % 9)).toList());
            CodingProblem.ElasticNet lasso = new CodingProblem.ElasticNet(0.8, 0, nonNegative);
            CodingProblem.ElasticNet net = new CodingProblem.ElasticNet(0.5, 2, nonNegative);
            for (CodingProblem.GroupLasso problem : List.of(
                    new CodingProblem.GroupLasso(lasso, AtomWeights.EQUAL, new AtomGroups(4, List.of()), 1, 1e-3),
                    new CodingProblem.GroupLasso(lasso, weights(0.25), AtomGroups.SINGLE, 3, 1e-3),
                    new CodingProblem.GroupLasso(net, weights(0), scattered, 3, 1e-4))) {
                expectOptimal(encode(problem), problem);
            }
        }

        /** A block that is in use has a slope of its penalty along its codes, and any other has at most that much. */
        private void expectOptimal(SparseCodes codes, CodingProblem.GroupLasso problem) {
            double[][] z = dense(codes);
            double[][] slopes = slopes(z);
            int[] groups = problem.groups().forAtoms(size);
            double[] weights = problem.weights().forAtoms(size);
            List<Double> violations = new ArrayList<>();
            for (int first = 0; first < count; first += problem.together()) {
                int[] rows = IntStream.range(first, Math.min(count, first + problem.together()))
                        .toArray();
                for (int group : Arrays.stream(groups).distinct().toArray()) {
                    int[] members = IntStream.range(0, size)
                            .filter(atom -> groups[atom] == group)
                            .toArray();
                    double[] factors = block(new double[][] {weights}, new int[] {0}, members);
                    double penalty = problem.net().lambda() * Math.sqrt(rows.length * dot(factors, factors));
                    double violation =
                            violation(block(z, rows, members), block(slopes, rows, members), penalty, problem.net());
                    // A free atom is held to the tolerance of a typical one.
                    double scale = penalty > 0 ? penalty : 3 * problem.net().lambda() * Math.sqrt(rows.length);
                    violations.add(Math.max(0, violation - problem.tolerance() * scale));
                }
            }
            bench.expect(
                    violations.stream().mapToDouble(Double::doubleValue).toArray(),
                    new double[violations.size()],
                    rounding);
            assertThat(codes.stopReasons()).containsOnly(StopReason.CONVERGED);
            assertThat(Arrays.stream(Reference.flat(z))).allMatch(value -> value >= 0 || problem.signed());
        }

        private static double[] block(double[][] values, int[] rows, int[] columns) {
            return Reference.flat(matrix(rows.length, columns.length, (i, j) -> values[rows[i]][columns[j]]));
        }

        private static double violation(double[] z, double[] slopes, double penalty, CodingProblem.ElasticNet net) {
            double length = Math.sqrt(dot(z, z));
            double[] errors = new double[z.length];
            Arrays.setAll(
                    errors,
                    i -> z[i] != 0
                            ? slopes[i] - (net.ridge() + penalty / length) * z[i]
                            : net.nonNegative() ? Math.max(0, slopes[i]) : slopes[i]);
            return Math.sqrt(dot(errors, errors)) - (length == 0 ? penalty : 0);
        }

        /** The code is the lasso's for some λ. That leaves the bound, unless no code is needed, or λ has gone to 0. */
        void bounded(boolean nonNegative) {
            double[] weights = weights(0.25).forAtoms(size);
            CodingProblem.ElasticNet net = new CodingProblem.ElasticNet(1, 0, nonNegative);
            for (double bound : new double[] {0.3, 2.5}) {
                SparseCodes codes = encode(new CodingProblem.WeightedLasso(net, weights(0.25), bound));
                double[][] z = dense(codes);
                double[][] residuals = residuals(z);
                double[][] slopes = slopes(z);
                for (int row = 0; row < count; row++) {
                    double[] code = z[row];
                    double[] slope = slopes[row];
                    double lambda = IntStream.range(0, size)
                            .mapToDouble(atom -> (nonNegative ? slope[atom] : Math.abs(slope[atom])) / weights[atom])
                            .reduce(0, Math::max);
                    double[] errors = new double[size + 1];
                    Arrays.setAll(
                            errors,
                            j -> j == size || code[j] == 0 ? 0 : slope[j] - lambda * weights[j] * Math.signum(code[j]));
                    double left = Math.sqrt(dot(residuals[row], residuals[row]));
                    if (dot(signals[row], signals[row]) <= bound * bound) {
                        assertThat(code).containsOnly(0);
                    } else if (codes.stopReasons().get(row) == StopReason.RESIDUAL) {
                        errors[size] = left - bound;
                    } else {
                        assertThat(codes.stopReasons().get(row)).isEqualTo(StopReason.NO_GAIN);
                        assertThat(left).isGreaterThan(bound);
                        errors[size] = lambda;
                    }
                    bench.expect(errors, new double[size + 1], rounding);
                }
            }
        }
    }
}
