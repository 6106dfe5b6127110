package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * An {@link Arm} on whole samples, with a dictionary from K-SVD.
 *
 * @param form gives an ARM the recipe's iterations, sign and slope
 * @param reweight whether each atom's λ is in proportion to its typical correlation, so that none stays silent
 * @param samples how many to learn the dictionary from
 */
record DenseArm(
        int atoms,
        UnaryOperator<Arm> form,
        OptionalInt keep,
        OptionalDouble lambda,
        double zeros,
        boolean reweight,
        int sparsity,
        int rounds,
        int samples)
        implements LayerSpec {

    private static final int MOST_SAMPLE_VALUES = 1 << 25;
    private static final int REWEIGHTING_SAMPLES = 512;

    static DenseArm read(Settings settings) {
        int atoms = settings.integer("atoms", 1, 65_536);
        int iterations = settings.withDefault("iterations", 0).integer("iterations", 0, 10_000);
        boolean signed = settings.withDefault("signed", false).flag("signed");
        double slope = settings.withDefault("slope", 0).number("slope", 0, 1);
        settings.check(
                Stream.of("zeros", "lambda", "keep").filter(settings::has).count() <= 1,
                "give only one of 'zeros', 'lambda' and 'keep'");
        OptionalInt keep =
                settings.has("keep") ? OptionalInt.of(settings.integer("keep", 1, atoms)) : OptionalInt.empty();
        OptionalDouble lambda = settings.has("lambda")
                ? OptionalDouble.of(settings.number("lambda", 0, Double.MAX_VALUE))
                : OptionalDouble.empty();
        double zeros = keep.isPresent() || lambda.isPresent()
                ? 0
                : settings.withDefault("zeros", 0.8).number("zeros", 0, 0.999);
        boolean reweight = settings.withDefault("reweight", false).flag("reweight");
        settings.check(slope == 0 || (!signed && keep.isEmpty()), "'slope' goes with neither 'signed' nor 'keep'");
        settings.check(!reweight || keep.isEmpty(), "'reweight' does not go with 'keep'");
        UnaryOperator<Arm> form =
                arm -> (signed ? arm.signed() : slope > 0 ? arm.leaky(slope) : arm).iterations(iterations);
        return new DenseArm(
                atoms,
                form,
                keep,
                lambda,
                zeros,
                reweight,
                settings.withDefault("sparsity", 8).integer("sparsity", 1, 65_536),
                settings.withDefault("rounds", 10).integer("rounds", 0, 10_000),
                settings.withDefault("samples", 20_000).integer("samples", 1, 10_000_000));
    }

    @Override
    public Map<String, Tensor> fit(Features input, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            Matrix drawn = input.sample(
                    scope,
                    Math.min(
                            samples,
                            Math.max(1, MOST_SAMPLE_VALUES / input.shape().size())),
                    random);
            int count = drawn.rows();
            Samples kept = Samples.of(
                    scope.download(drawn).reshape(input.shape().times(count).extents()));
            Features sample = new Pipeline(scope, input.shape(), List.of()).over(kept, input.progress());
            Dictionary dictionary = KSvd.builder()
                    .atoms(atoms)
                    .sparsity(sparsity)
                    .rounds(rounds)
                    .seed(random.nextLong())
                    .build()
                    .fit(sample);
            double[] lambdas = reweight
                    ? relativeStrengths(scope, drawn.rows(0, Math.min(count, REWEIGHTING_SAMPLES)), dictionary)
                    : DoubleStream.generate(() -> 1).limit(atoms).toArray();
            if (lambda.isPresent()) {
                lambdas = Arrays.stream(lambdas)
                        .map(share -> share * lambda.getAsDouble())
                        .toArray();
            } else if (keep.isEmpty()) {
                lambdas = form.apply(Arm.withLambda(lambdas))
                        .withShareOfZeros(zeros, dictionary, sample, random)
                        .lambda();
            }
            return Map.of("atoms", dictionary.atoms(), "lambda", Tensor.of(lambdas, atoms));
        }
    }

    /** The norm of each atom's correlations over their mean, and at least a hundredth. */
    private static double[] relativeStrengths(Workspace scope, Matrix sample, Dictionary dictionary) {
        double[] norms = Rows.norms(scope, scope.multiply(Product.A_BT, dictionary.upload(scope), sample));
        double mean = Arrays.stream(norms).average().orElseThrow();
        return Arrays.stream(norms)
                .map(norm -> mean > 0 ? Math.max(0.01, norm / mean) : 1)
                .toArray();
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        Arm arm = keep.isPresent()
                ? Arm.keepingLargest(keep.getAsInt())
                : Arm.withLambda(weights.get("lambda", atoms).toDoubleArray());
        return form.apply(arm)
                .asLayer(Dictionary.of(weights.get("atoms", input.times(atoms).extents())));
    }
}
