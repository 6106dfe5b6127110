package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.UnaryOperator;

/**
 * A {@link ConvArm} with learned filters, followed by pooling.
 *
 * @param form gives an ARM the recipe's iterations, ρ, sign and borders
 * @param lambda with none, it is set from the share of zeros
 */
record ConvArmSpec(
        int size,
        int atoms,
        UnaryOperator<ConvArm> form,
        boolean signed,
        OptionalDouble lambda,
        double zeros,
        Optional<PoolSpec> pool,
        int rounds)
        implements LayerSpec {

    static ConvArmSpec read(Settings settings) {
        int size = settings.integer("size", 1, 63);
        int atoms = settings.integer("atoms", 1, 4096);
        int iterations = settings.withDefault("iterations", 0).integer("iterations", 0, 10_000);
        double rho = settings.withDefault("rho", ConvArm.DEFAULT_RHO).number("rho", 1e-6, 1e6);
        boolean signed = settings.withDefault("signed", false).flag("signed");
        Boundary boundary = settings.withDefault("boundary", "padded").choice("boundary", Boundary.class);
        settings.check(!settings.has("zeros") || !settings.has("lambda"), "give only one of 'zeros' and 'lambda'");
        OptionalDouble lambda = settings.has("lambda")
                ? OptionalDouble.of(settings.number("lambda", 0, Double.MAX_VALUE))
                : OptionalDouble.empty();
        double zeros =
                lambda.isPresent() ? 0 : settings.withDefault("zeros", 0.8).number("zeros", 0, 0.999);
        Optional<PoolSpec> pool =
                settings.has("pool") ? Optional.of(settings.object("pool", PoolSpec::read)) : Optional.empty();
        settings.check(
                !signed || pool.isEmpty(), "signed codes would cancel when pooled; leave out 'signed' or 'pool'");
        UnaryOperator<ConvArm> form = arm ->
                (signed ? arm.signed() : arm).iterations(iterations).rho(rho).boundary(boundary);
        return new ConvArmSpec(
                size,
                atoms,
                form,
                signed,
                lambda,
                zeros,
                pool,
                settings.withDefault("rounds", 100).integer("rounds", 0, 100_000));
    }

    @Override
    public boolean usesLayout() {
        return true;
    }

    @Override
    public void checkSamples(Shape samples) {
        LayerSpec.requireImages(samples, size);
    }

    @Override
    public Map<String, Tensor> fit(Features input, Random random) {
        ConvLearner.Builder learner =
                ConvLearner.builder().atoms(atoms).size(size).rounds(rounds).seed(random.nextLong());
        Dictionary filters = (signed ? learner : learner.nonNegative()).build().fit(input);
        double found = lambda.orElseGet(() -> form.apply(ConvArm.withLambda(0))
                .withShareOfZeros(zeros, filters, input, random)
                .lambda());
        return Map.of("filters", filters.atoms(), "lambda", Tensor.of(new double[] {found}, 1));
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        require(input.rank() == 3, "a conv-arm layer needs images, but each sample is %s", input);
        Dictionary filters = Dictionary.of(weights.get("filters", atoms, size, size, input.extent(2)));
        Layer codes = form.apply(ConvArm.withLambda(weights.number("lambda"))).asLayer(filters, input);
        return pool.map(spec -> codes.then(spec.asLayer(codes.output()))).orElse(codes);
    }
}
