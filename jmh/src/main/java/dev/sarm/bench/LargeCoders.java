package dev.sarm.bench;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Times pursuit on large random dictionaries, in units of the product of its signals with all atoms. It prints the table
 * of docs/dictionaries.md. Each time includes preparing the coder.
 */
final class LargeCoders {
    private static final int STEPS = 32;
    private static final List<String> SIZES = Stream.of(1024, 16_384, 131_072)
            .flatMap(atoms -> Stream.of(256, 1024, 4096).map(dimension -> atoms + "x" + dimension))
            .toList();

    /** A batch's product has about so many terms, but the batch has from 960 to 15,360 signals. */
    private static final long TERMS = 1L << 34;

    /** Exact pursuit is slow, so it codes one in so many of the signals. */
    private static final int EXACT_ONE_IN = 4;

    /** A job is repeated until it has had this long, and its best time counts. */
    private static final double SECONDS = 1;

    private final Workspace workspace;
    private final Matrix atoms;
    private final Matrix signals;

    private LargeCoders(Workspace workspace, int count, int dimension) {
        this.workspace = workspace;
        SplittableRandom random = new SplittableRandom(0);
        atoms = directions(count, dimension, random);
        signals = directions((int) Math.max(960, Math.min(15_360, TERMS / count / dimension)), dimension, random);
    }

    static void run(List<String> sizes) {
        System.out.println(
                "| Atoms | Dimensions | Product, µs | `ormp`, products a step | `shortlist`, products in all | Its error over `ormp`'s |");
        System.out.println("|---|---|---|---|---|---|");
        try (Workspace workspace = Backend.preferred().open()) {
            LargeCoders warmUp = new LargeCoders(workspace, 16_384, 128);
            warmUp.measure();
        }
        for (String size : sizes.isEmpty() ? SIZES : sizes) {
            require(size.matches("[1-9]\\d{0,6}x[1-9]\\d{0,4}"), "a size is written as 16384x256, not %s", size);
            int[] extents =
                    Arrays.stream(size.split("x")).mapToInt(Integer::parseInt).toArray();
            try (Workspace workspace = Backend.preferred().open()) {
                System.out.println(new LargeCoders(workspace, extents[0], extents[1]).measure());
            }
        }
    }

    private Matrix directions(int count, int dimension, SplittableRandom random) {
        Matrix rows = workspace.zeros(count, dimension);
        float[] values = new float[dimension];
        for (int row = 0; row < count; row++) {
            for (int at = 0; at < dimension; at++) {
                values[at] = random.nextFloat() - 0.5f;
            }
            workspace.upload(Tensor.of(values, 1, dimension), rows.row(row));
        }
        Rows.divideBy(workspace, Reduction.NORM, rows, rows);
        return rows;
    }

    private String measure() {
        Matrix some = signals.rows(0, signals.rows() / EXACT_ONE_IN);
        Matrix products = workspace.zeros(signals.rows(), atoms.rows());
        workspace.fill(1, products);
        double product = best(() -> {
                            workspace.gemm(Product.A_BT, 1, signals, atoms, 0, products);
                            return products;
                        })
                        .seconds()
                / signals.rows();
        Timed<Coding> exact = code(Omp.withSparsity(STEPS).orderRecursive(), some);
        Timed<Coding> listed = code(Shortlists.withSparsity(STEPS), signals);
        return String.format(
                Locale.ROOT,
                "| %,d | %,d | %,.1f | %.2f | %.1f | %.3f |",
                atoms.rows(),
                atoms.columns(),
                product * 1e6,
                exact.seconds() / some.rows() / STEPS / product,
                listed.seconds() / signals.rows() / product,
                Math.pow(error(listed.result(), some.rows()) / error(exact.result(), some.rows()), 2));
    }

    private Timed<Coding> code(SparseCoder coder, Matrix batch) {
        return best(() -> Coding.of(workspace, coder.problem(), atoms, batch));
    }

    private double error(Coding coding, int count) {
        return Rows.typicalNorm(workspace, coding.residuals().rows(0, count));
    }

    private static <T> Timed<T> best(Supplier<T> job) {
        Timed<T> best = Timed.once(job);
        for (double spent = best.seconds(); spent < SECONDS; ) {
            Timed<T> next = Timed.once(job);
            spent += next.seconds();
            best = next.seconds() < best.seconds() ? next : best;
        }
        return best;
    }
}
