package dev.sarm.conformance;

import static dev.sarm.conformance.Reference.matrix;
import static dev.sarm.conformance.Reference.product;
import static dev.sarm.conformance.Reference.transposed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.SparseOperations;
import dev.sarm.backend.SparseRows;
import dev.sarm.backend.Transform;
import dev.sarm.ops.AtomConstraint;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Products with sparse and prepared matrices, and the sweeps over atoms. */
final class SparseCases {
    /** (signals, atoms, dimension). */
    private static final int[][] SIZES = {
        {1, 1, 1}, {2, 9, 7}, {13, 5, 33}, {101, 37, 70}, {9, 1500, 131}, {700, 60, 250}
    };

    private SparseCases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        for (int[] n : SIZES) {
            cases.add(new Case(
                    "sparse and prepared products " + Shape.of(n), bench -> products(bench, n[0], n[1], n[2])));
            cases.add(new Case(
                    "transposed codes and their Gram matrix " + Shape.of(n),
                    bench -> gram(bench, n[0], Math.min(300, n[1]))));
            cases.add(new Case("shrink " + Shape.of(n), bench -> shrink(bench, n[0], n[2])));
            for (int count : new int[] {1, 5, 40}) {
                cases.add(new Case(
                        "keepLargest " + count + " " + Shape.of(n), bench -> keepLargest(bench, count, n[0], n[2])));
            }
            if (n[1] < 100) {
                cases.add(new Case(
                        "refitAtoms " + Shape.of(n), bench -> refit(bench, AtomConstraint.UNIT, n[0], n[1], n[2])));
                cases.add(new Case(
                        "descendAtoms " + Shape.of(n), bench -> descend(bench, AtomConstraint.UNIT, n[0], n[1], n[2])));
            }
        }
        cases.add(new Case("refitAtoms with many users", bench -> refit(bench, AtomConstraint.UNIT, 700, 5, 9)));
        cases.add(new Case("refitAtoms with long atoms", bench -> refit(bench, AtomConstraint.UNIT, 11, 3, 1100)));
        cases.add(
                new Case("descendAtoms in several blocks", bench -> descend(bench, AtomConstraint.UNIT, 150, 131, 9)));
        cases.add(new Case("refitAtoms, non-negative", bench -> refit(bench, AtomConstraint.NON_NEGATIVE, 40, 17, 19)));
        cases.add(new Case(
                "descendAtoms, non-negative", bench -> descend(bench, AtomConstraint.NON_NEGATIVE, 90, 70, 19)));
        for (int[] n : new int[][] {{1, 1, 1}, {300, 70, 19}}) {
            cases.add(new Case("descendCodes " + Shape.of(n), bench -> descendCodes(bench, n[0], n[1], n[2])));
        }
        return cases;
    }

    /** Mostly zeros, with none but zeros in the third column. */
    private static double[][] codes(Bench bench, int rows, int columns) {
        double[][] dense = bench.gaussian(rows, columns);
        return matrix(rows, columns, (i, j) -> j != 2 && (i == j || bench.random.nextInt(4) == 0) ? dense[i][j] : 0);
    }

    private static SparseMatrix sparse(double[][] dense) {
        return SparseMatrix.of(Tensor.of(Reference.flat(dense), dense.length, dense[0].length));
    }

    private static void products(Bench bench, int rows, int depth, int columns) {
        double[][] a = codes(bench, rows, depth);
        double[][] b = bench.gaussian(depth, columns);
        double[][] c = bench.gaussian(rows, columns);
        double[][] ab = product(a, b);
        Matrix right = bench.input(b);
        Matrix out = bench.guarded(c);
        bench.workspace.sparse().addProduct(-3, sparse(a), right, out);
        bench.expect(out, matrix(rows, columns, (i, j) -> c[i][j] - 3 * ab[i][j]), 32);
        for (Transform add : List.of(
                (in, sum) -> bench.workspace.sparse().addProduct(in, right, sum),
                bench.workspace.prepareProduct(right))) {
            out = bench.guarded(c);
            add.apply(bench.input(a), out);
            bench.expect(out, matrix(rows, columns, (i, j) -> c[i][j] + ab[i][j]), 32);
        }
    }

    private static void gram(Bench bench, int count, int size) {
        double[][] codes = codes(bench, count, size);
        double[][] c = bench.gaussian(size, size);
        double[][] squares = product(transposed(codes), codes);
        SparseOperations operations = bench.workspace.sparse();
        SparseRows resident = operations.upload(sparse(codes));
        SparseRows users = operations.transposed(resident);
        bench.expect(operations.download(users, size).toDense().toDoubleArray(), Reference.flat(transposed(codes)), 0);
        assertThat(operations.occupiedRows(users).stream())
                .containsExactlyElementsOf(IntStream.range(0, size)
                        .filter(atom -> squares[atom][atom] > 0)
                        .boxed()
                        .toList());
        Matrix out = bench.guarded(c);
        operations.addGram(0.5, users, resident, out);
        bench.expect(out, matrix(size, size, (i, j) -> c[i][j] + squares[i][j] / 4), 32);
    }

    private static void shrink(Bench bench, int rows, int columns) {
        double[][] drive = bench.gaussian(rows, columns);
        double[][] lateral = bench.gaussian(rows, columns);
        double[][] table = matrix(3, columns, (i, j) -> i == 2 ? j % 3 / 2.0 : (i == 0 ? 1 : -1) * (j % 5) / 8.0);
        for (int share = 0; share < 2; share++) {
            int times = share;
            Matrix codes = bench.output(rows, columns);
            bench.workspace
                    .sparse()
                    .shrink(
                            bench.input(table),
                            bench.input(drive),
                            share == 0 ? Optional.empty() : Optional.of(bench.input(lateral)),
                            codes);
            double[][] expected = matrix(rows, columns, (i, j) -> {
                double v = drive[i][j] + times * lateral[i][j];
                return Math.max(v - table[0][j], 0) + table[2][j] * Math.min(v - table[1][j], 0);
            });
            bench.expect(
                    bench.workspace.download(codes).toDoubleArray(),
                    Reference.flat(expected),
                    16 * bench.workspace.dtype().epsilon());
        }
    }

    private static void keepLargest(Bench bench, int count, int rows, int columns) {
        double[][] drawn = bench.gaussian(rows, columns);
        double[][] tied = matrix(rows, columns, (i, j) -> Math.rint(3.0 / (1 + i % 12) * drawn[i][j]));
        Matrix values = bench.guarded(tied);
        bench.workspace.sparse().keepLargest(count, values);
        bench.expect(
                values,
                matrix(rows, columns, (i, j) -> {
                    long ahead = IntStream.range(0, columns)
                            .filter(k -> Math.abs(tied[i][k]) + (k < j ? 0.5 : 0) > Math.abs(tied[i][j]))
                            .count();
                    return ahead < count ? tied[i][j] : 0;
                }),
                0);
    }

    private static double[] unit(double[] vector) {
        double norm = Math.sqrt(Reference.dot(vector, vector));
        return Arrays.stream(vector).map(value -> value / norm).toArray();
    }

    private static void refit(Bench bench, AtomConstraint constraint, int count, int size, int dimension) {
        double[][] atoms = Arrays.stream(bench.gaussian(size, dimension))
                .map(SparseCases::unit)
                .toArray(double[][]::new);
        double[][] users = transposed(codes(bench, count, size));
        double[][] errors = bench.gaussian(count, dimension);
        Matrix residuals = bench.guarded(errors);
        Matrix dictionary = bench.guarded(atoms);
        bench.workspace
                .sparse()
                .refitAtoms(bench.workspace.sparse().upload(sparse(users)), residuals, dictionary, constraint);
        for (int atom = 0; atom < size; atom++) {
            double[] g = users[atom];
            double[] old = atoms[atom];
            if (Reference.dot(g, g) > 0) {
                double[][] restored = matrix(count, dimension, (i, j) -> errors[i][j] + g[i] * old[j]);
                double[] refitted = allowed(product(new double[][] {g}, restored)[0], constraint, old);
                if (Arrays.equals(refitted, old) && constraint == AtomConstraint.NON_NEGATIVE) {
                    continue;
                }
                atoms[atom] = refitted;
                IntStream.range(0, count).filter(i -> g[i] != 0).forEach(i -> {
                    double coefficient = Reference.dot(restored[i], refitted);
                    Arrays.setAll(errors[i], j -> restored[i][j] - coefficient * refitted[j]);
                });
            }
        }
        bench.expect(dictionary, atoms, 512);
        bench.expect(
                bench.workspace.download(residuals).toDoubleArray(),
                Reference.flat(errors),
                2048 * bench.workspace.dtype().epsilon());
    }

    /** The nearest atom to a direction, or the old one if nothing of the direction is allowed. */
    private static double[] allowed(double[] direction, AtomConstraint constraint, double[] old) {
        double[] kept = Arrays.stream(direction)
                .map(value -> constraint == AtomConstraint.UNIT ? value : Math.max(0, value))
                .toArray();
        return Reference.dot(kept, kept) > 0 ? unit(kept) : old;
    }

    /** Each coefficient in turn becomes the best non-negative one for the signal less what the other atoms give. */
    private static void descendCodes(Bench bench, int count, int size, int dimension) {
        double[][] atoms = Arrays.stream(bench.gaussian(size, dimension))
                .map(SparseCases::unit)
                .toArray(double[][]::new);
        double[][] signals = bench.gaussian(count, dimension);
        double[][] codes = matrix(count, size, (i, j) -> (i + j) % 3 / 8.0);
        Matrix users = bench.guarded(transposed(codes));
        bench.workspace.sparse().descendCodes(bench.input(atoms), bench.input(signals), 0.25, 2, users);
        double[][] fitted = product(codes, atoms);
        for (int i = 0; i < count; i++) {
            double[] fit = fitted[i];
            for (int step = 0; step < 2 * size; step++) {
                double[] atom = atoms[step % size];
                double change = Math.max(
                        -codes[i][step % size], Reference.dot(signals[i], atom) - Reference.dot(fit, atom) - 0.25);
                codes[i][step % size] += change;
                Arrays.setAll(fit, j -> fit[j] + change * atom[j]);
            }
        }
        bench.expect(users, transposed(codes), 512);
    }

    /** Each atom in turn becomes the best unit atom for the signals less what the other atoms give. */
    private static void descend(Bench bench, AtomConstraint constraint, int count, int size, int dimension) {
        double[][] atoms = Arrays.stream(bench.gaussian(size, dimension))
                .map(SparseCases::unit)
                .toArray(double[][]::new);
        double[][] codes = codes(bench, count, size);
        double[][] users = transposed(codes);
        double[][] signals = bench.gaussian(count, dimension);
        Matrix dictionary = bench.guarded(atoms);
        bench.workspace
                .sparse()
                .descendAtoms(
                        bench.input(product(users, codes)),
                        bench.input(product(users, signals)),
                        dictionary,
                        constraint);
        for (int atom = 0; atom < size; atom++) {
            if (Reference.dot(users[atom], users[atom]) > 0) {
                double[] old = atoms[atom];
                atoms[atom] = new double[dimension];
                double[][] others = product(codes, atoms);
                atoms[atom] = allowed(
                        product(
                                new double[][] {users[atom]},
                                matrix(count, dimension, (i, j) -> signals[i][j] - others[i][j]))[0],
                        constraint,
                        old);
            }
        }
        bench.expect(dictionary, atoms, 512);
    }
}
