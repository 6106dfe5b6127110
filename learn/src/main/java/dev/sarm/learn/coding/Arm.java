package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.support.Rows;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * The k-iteration approximate regression machine. From z = 0 it applies this k + 1 times, with L = ‖D‖₂²:
 *
 * <pre>
 * z ← shrink(z + (x − z D) Dᵀ / L)
 * </pre>
 *
 * By default k is 0 and shrink(v) = relu(v − λ / L).
 */
public final class Arm extends Coder {
    private static final int CALIBRATION_SIGNALS = 512;

    private static final int MOST_ITERATIONS = 1_000_000;

    private final Shrinkage shrinkage;
    private final int iterations;

    private Arm(Shrinkage shrinkage, int iterations) {
        this.shrinkage = shrinkage;
        this.iterations = checkedIterations(iterations);
    }

    static int checkedIterations(int iterations) {
        require(
                iterations >= 0 && iterations <= MOST_ITERATIONS,
                "the iterations must be from 0 to %s, not %s",
                MOST_ITERATIONS,
                iterations);
        return iterations;
    }

    /** One λ for all atoms, or in the reweighted form one for each. */
    public static Arm withLambda(double... lambda) {
        return new Arm(new Shrinkage(boxed(lambda), false, List.of(), 0), 0);
    }

    /** The ℓ0 form, which keeps so many of the largest values and does not shrink them. */
    public static Arm keepingLargest(int count) {
        require(count >= 1, "at least one value must be kept, not %s", count);
        return new Arm(new Shrinkage(List.of(0.0), false, List.of(), count), 0);
    }

    private static List<Double> boxed(double[] values) {
        return Arrays.stream(values).boxed().toList();
    }

    public Arm iterations(int k) {
        return new Arm(shrinkage, k);
    }

    /** Allows negative codes: shrink(v) = sign(v) max(0, |v| − λ / L). */
    public Arm signed() {
        return new Arm(new Shrinkage(shrinkage.lambdas(), true, shrinkage.slopes(), shrinkage.keep()), iterations);
    }

    /** Scales negative values of v − λ / L by a slope from 0 to 1, or by one for each atom, in place of zeroing them. */
    public Arm leaky(double... slope) {
        return new Arm(
                new Shrinkage(shrinkage.lambdas(), shrinkage.signed(), boxed(slope), shrinkage.keep()), iterations);
    }

    /** This ARM's λ: one value, or one for each atom. */
    public double[] lambda() {
        return shrinkage.lambdas().stream().mapToDouble(Double::doubleValue).toArray();
    }

    /**
     * This ARM with its λ times the factor that makes a share of the codes of some signals zero, or in the leaky form
     * negative. A share that λ = 0 already exceeds gives a λ next to 0.
     */
    public Arm withShareOfZeros(double share, Dictionary dictionary, Samples signals, Options options) {
        return ShareOfZeros.on(signals, options, (input, random) -> withShareOfZeros(share, dictionary, input, random));
    }

    /**
     * As {@link #withShareOfZeros(double, Dictionary, Samples, Options)}, on the output of earlier layers.
     *
     * @hidden
     */
    public Arm withShareOfZeros(double share, Dictionary dictionary, Features signals, Random random) {
        dictionary.requireFits(signals.shape());
        require(shrinkage.keep() == 0, "the form that keeps the largest values has no lambda to set");
        double least = Arrays.stream(lambda())
                .filter(lambda -> lambda > 0)
                .min()
                .orElseThrow(
                        () -> new InvalidInputException("a lambda of 0 cannot be scaled to give a share of zeros"));
        try (Workspace scope = signals.workspace().scope()) {
            Matrix sample = signals.sample(scope, CALIBRATION_SIGNALS, random);
            Matrix codes = scope.zeros(sample.rows(), dictionary.size());
            ArmRecursion recursion = new ArmRecursion(scope, dictionary, iterations, Long.MAX_VALUE);
            // No correlation exceeds ‖x‖ ‖atom‖, and above them all every code is zero.
            double most = Rows.largestNorm(scope, sample) * Rows.largestNorm(scope, dictionary.upload(scope)) / least;
            double factor = ShareOfZeros.find(share, most, trial -> {
                recursion.with(scope, shrinkage.withoutLeak().scaled(trial)).apply(sample, codes);
                return Rows.density(scope, codes);
            });
            return new Arm(shrinkage.scaled(factor), iterations);
        }
    }

    /**
     * This ARM as a layer on flattened samples.
     *
     * @hidden
     */
    public Layer asLayer(Dictionary dictionary) {
        return asLayer(dictionary, Long.MAX_VALUE);
    }

    private Layer asLayer(Dictionary dictionary, long expectedSignals) {
        shrinkage.requireFits(dictionary.size());
        return new Routine(
                Shape.of(dictionary.size()),
                Layer.PRODUCT_ROWS,
                workspace -> new ArmRecursion(workspace, dictionary, iterations, expectedSignals)
                        .with(workspace, shrinkage));
    }

    @Override
    Encoder open(Workspace workspace, Dictionary dictionary, long expectedSignals, Progress progress) {
        Layer layer = asLayer(dictionary, expectedSignals);
        Transform resident = layer.prepare(workspace);
        return new DenseEncoder(
                workspace,
                dictionary,
                signal -> {
                    dictionary.requireFits(signal);
                    return new Routine(layer.output(), Layer.PRODUCT_ROWS, scope -> resident);
                },
                progress);
    }

    @Override
    public String toString() {
        return "Arm[iterations=" + iterations + ", " + shrinkage + "]";
    }
}
