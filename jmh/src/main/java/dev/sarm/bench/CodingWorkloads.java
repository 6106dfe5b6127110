package dev.sarm.bench;

import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Nmf;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The workloads on dictionaries, timed from heap input to heap output. Quality is scored in float64 on the heap. */
record CodingWorkloads(Options options) {
    private static final int MOST_LEARNING_ROUNDS = 3200;
    private static final int MOST_FACTORING_ROUNDS = 200;

    Map<String, Double> pursuit(Tensor signals, Dictionary dictionary, int sparsity) {
        Timed<SparseCodes> timed = Timed.of(() -> ormp(signals, dictionary, sparsity));
        return Map.of("seconds", timed.seconds(), "rmse", rmse(residuals(signals, dictionary, timed.result())));
    }

    private SparseCodes ormp(Tensor signals, Dictionary dictionary, int sparsity) {
        return Omp.withSparsity(sparsity).orderRecursive().encode(dictionary, Samples.of(signals), options);
    }

    /** The violation is the worst of any signal's conditions of optimality, as a share of λ. */
    Map<String, Double> lasso(Tensor signals, Dictionary dictionary, double lambda) {
        Timed<SparseCodes> timed = timed(Lasso.withLambda(lambda), signals, dictionary);
        SparseMatrix codes = timed.result().coefficients();
        double[] residuals = residuals(signals, dictionary, timed.result());
        double[] atoms = dictionary.atoms().toDoubleArray();
        int size = dictionary.dimension();
        double violation = IntStream.range(0, codes.rows())
                .parallel()
                .mapToDouble(row -> {
                    double[] signs = new double[dictionary.size()];
                    int[] used = codes.indices(row);
                    double[] values = codes.values(row);
                    IntStream.range(0, used.length).forEach(i -> signs[used[i]] = Math.signum(values[i]));
                    double worst = 0;
                    for (int atom = 0; atom < signs.length; atom++) {
                        double correlation = 0;
                        for (int j = 0; j < size; j++) {
                            correlation += atoms[atom * size + j] * residuals[row * size + j] / lambda;
                        }
                        worst = Math.max(
                                worst,
                                signs[atom] == 0 ? Math.abs(correlation) - 1 : Math.abs(correlation - signs[atom]));
                    }
                    return worst;
                })
                .max()
                .orElseThrow();
        double objective = 0.5 * Math.pow(rmse(residuals), 2) * residuals.length
                + lambda
                        * Arrays.stream(codes.values().toDoubleArray())
                                .map(Math::abs)
                                .sum();
        return Map.of("seconds", timed.seconds(), "objective", objective / codes.rows(), "violation", violation);
    }

    /** The shortest online fit that reaches an error, with the rounds going up by a quarter. It is scored as the peer is. */
    Map<String, Double> learn(Tensor signals, Dictionary start, double wantedRmse) {
        for (int rounds = 20; ; rounds += rounds / 4) {
            OnlineLearner learner = OnlineLearner.builder()
                    .start(Start.from(start))
                    .rounds(rounds)
                    .options(options)
                    .build();
            double rmse = score(signals, learner.fit(signals));
            if (rmse <= wantedRmse || wantedRmse == 0 || rounds > MOST_LEARNING_ROUNDS) {
                return Map.of(
                        "seconds", Timed.of(() -> learner.fit(signals)).seconds(), "rmse", rmse, "rounds", (double)
                                rounds);
            }
        }
    }

    private double score(Tensor signals, Dictionary dictionary) {
        return rmse(residuals(signals, dictionary, ormp(signals, dictionary, 8)));
    }

    Map<String, Double> simultaneous(Tensor signals, Dictionary dictionary, int group, int sparsity) {
        Timed<SparseCodes> timed =
                timed(Omp.withSparsity(sparsity).orderRecursive().joint(group), signals, dictionary);
        return Map.of("seconds", timed.seconds(), "rmse", rmse(residuals(signals, dictionary, timed.result())));
    }

    /** The loosest tolerance that reaches an objective, from a tenth down to the default. */
    Map<String, Double> jointLasso(Tensor signals, Dictionary dictionary, int group, double lambda, double wanted) {
        for (int digits = 1; ; digits++) {
            double tolerance = Math.pow(10, -digits);
            Lasso coder = Lasso.withLambda(lambda).joint(group).tolerance(tolerance);
            double objective = jointObjective(
                    signals, dictionary, group, lambda, coder.encode(dictionary, Samples.of(signals), options));
            if (objective <= wanted || digits == 3) {
                return Map.of(
                        "seconds",
                        timed(coder, signals, dictionary).seconds(),
                        "objective",
                        objective,
                        "tolerance",
                        tolerance);
            }
        }
    }

    private double jointObjective(Tensor signals, Dictionary dictionary, int group, double lambda, SparseCodes found) {
        SparseMatrix codes = found.coefficients();
        double[] squares = new double[codes.rows() / group * dictionary.size()];
        for (int row = 0; row < codes.rows(); row++) {
            int[] used = codes.indices(row);
            double[] values = codes.values(row);
            for (int i = 0; i < used.length; i++) {
                squares[row / group * dictionary.size() + used[i]] += values[i] * values[i];
            }
        }
        double error = 0.5 * Math.pow(rmse(residuals(signals, dictionary, found)), 2) * dictionary.dimension();
        double penalty = lambda
                * Math.sqrt(group)
                * Arrays.stream(squares).map(Math::sqrt).sum()
                / codes.rows();
        return error + penalty;
    }

    /** The excess is the most by which a residual's norm is over the bound, as a share of it. */
    Map<String, Double> boundedLasso(Tensor signals, Dictionary dictionary, double bound) {
        Timed<SparseCodes> timed = timed(Lasso.withResidual(bound), signals, dictionary);
        SparseMatrix codes = timed.result().coefficients();
        double[] residuals = residuals(signals, dictionary, timed.result());
        int size = dictionary.dimension();
        double worst = IntStream.range(0, codes.rows())
                .mapToDouble(row -> Math.sqrt(size) * rmse(Arrays.copyOfRange(residuals, row * size, (row + 1) * size)))
                .max()
                .orElseThrow();
        double sum =
                Arrays.stream(codes.values().toDoubleArray()).map(Math::abs).sum();
        return Map.of("seconds", timed.seconds(), "l1", sum / codes.rows(), "excess", worst / bound - 1);
    }

    private Timed<SparseCodes> timed(SparseCoder coder, Tensor signals, Dictionary dictionary) {
        return Timed.of(() -> coder.encode(dictionary, Samples.of(signals), options));
    }

    /** As {@link #learn}. The time includes finding both factors. */
    Map<String, Double> factorize(Tensor signals, int rank, double wantedRmse) {
        for (int rounds = 20; ; rounds += rounds / 4) {
            Nmf learner =
                    Nmf.builder().atoms(rank).rounds(rounds).options(options).build();
            Supplier<Map.Entry<Dictionary, SparseCodes>> job = () -> {
                Dictionary atoms = learner.fit(signals);
                return Map.entry(atoms, learner.coder().encode(atoms, Samples.of(signals), options));
            };
            Map.Entry<Dictionary, SparseCodes> factors = job.get();
            double rmse = rmse(residuals(signals, factors.getKey(), factors.getValue()));
            if (rmse <= wantedRmse || wantedRmse == 0 || rounds > MOST_FACTORING_ROUNDS) {
                return Map.of("seconds", Timed.of(job).seconds(), "rmse", rmse, "rounds", (double) rounds);
            }
        }
    }

    /** The weights are prepared beforehand, as the peer's are. */
    Map<String, Double> arm(Tensor signals, Dictionary dictionary, double lambda, int iterations) {
        try (Encoder encoder = Arm.withLambda(lambda).iterations(iterations).prepare(dictionary, options)) {
            Timed<Tensor> timed = Timed.of(() -> encoder.encodeDense(Samples.of(signals)));
            return Map.of(
                    "seconds",
                    timed.seconds(),
                    "density",
                    Arrays.stream(timed.result().toDoubleArray())
                            .map(Math::signum)
                            .average()
                            .orElseThrow());
        }
    }

    private double[] residuals(Tensor signals, Dictionary dictionary, SparseCodes codes) {
        double[] residuals = signals.toDoubleArray();
        double[] fitted = dictionary
                .reconstruct(codes, Options.on(options.backend().withDType(DType.FLOAT64)))
                .toDoubleArray();
        Arrays.setAll(residuals, i -> residuals[i] - fitted[i]);
        return residuals;
    }

    private static double rmse(double[] residuals) {
        return Math.sqrt(
                Arrays.stream(residuals).map(value -> value * value).average().orElseThrow());
    }
}
