package dev.sarm.learn;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Split;
import dev.sarm.learn.support.Settings;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/**
 * Settles a recipe's choices on samples that the trials do not train on, one choice after another. The first of equally
 * good values wins.
 *
 * @param holdout the share that one split tests on; with none, there is a split for each fold
 * @param samples the most that the trials use
 * @param margin the share of the leader's errors that a value must save to replace it, so that noise does not decide
 * @param changes to the recipe for the trials alone, such as to make them cheaper
 */
record Validation(int folds, OptionalDouble holdout, int samples, double margin, List<String> changes) {
    static final Validation DEFAULT = new Validation(3, OptionalDouble.empty(), Integer.MAX_VALUE, 0, List.of());

    static Validation read(Settings settings) {
        settings.atMostOne("folds", "holdout");
        OptionalDouble holdout = settings.optionalNumber("holdout", 0.001, 0.999);
        return new Validation(
                holdout.isPresent()
                        ? DEFAULT.folds
                        : settings.withDefault("folds", DEFAULT.folds).integer("folds", 2, 100),
                holdout,
                settings.optionalInteger("samples", 2, Integer.MAX_VALUE).orElse(DEFAULT.samples),
                settings.optionalNumber("margin", 0, 1).orElse(DEFAULT.margin),
                settings.has("with")
                        ? settings.list("with", String.class, "changes such as \"head.passes=1\"")
                        : List.of());
    }

    /** The best recipe, starting from the one with each choice's first value. With nothing to test on, that one. */
    Map<String, Object> choose(
            Map<String, Object> first,
            List<Choice> choices,
            Dataset train,
            Options options,
            BiFunction<Map<String, Object>, Dataset, Classifier> fit,
            Consumer<Trial> listener) {
        List<Split> splits = splits(train, options.seed());
        long tested = splits.stream().mapToLong(Split::testCount).sum();
        int trials = 1
                + choices.stream()
                        .mapToInt(choice -> choice.candidates().size() - 1)
                        .sum();
        LongConsumer done = options.progress().begin("validation", (long) trials * splits.size());
        // Returns the weight of the samples that a recipe gets right, which without weights is their number.
        ToDoubleBiFunction<Map<String, Object>, Double> run = (recipe, toBeat) -> {
            long start = System.nanoTime();
            Map<String, Evaluation.ClassResult> pooled = new TreeMap<>();
            double merit = 0;
            for (Split split : splits) {
                Dataset test = split.test();
                Evaluation result = fit.apply(Place.change(recipe, recipe, changes), split.train())
                        .evaluate(test);
                result.byClass().forEach(own -> pooled.merge(own.name(), own, Evaluation.ClassResult::plus));
                merit += IntStream.range(0, result.samples())
                        .filter(result::isCorrect)
                        .mapToDouble(test.labels()::weightOf)
                        .sum();
                done.accept(1);
            }
            listener.accept(new Trial(
                    Choice.valuesIn(recipe, choices, 0),
                    pooled.values().stream()
                            .mapToLong(Evaluation.ClassResult::correct)
                            .sum(),
                    tested,
                    Evaluation.meanRecall(pooled.values()),
                    (System.nanoTime() - start) / 1e9,
                    merit > toBeat));
            return merit;
        };
        Map<String, Object> best = first;
        double leader = run.applyAsDouble(best, -1.0);
        for (Choice choice : choices) {
            for (Object value :
                    choice.candidates().subList(1, choice.candidates().size())) {
                Map<String, Object> candidate = choice.place().set(best, value);
                double toBeat = leader + margin * (tested - leader);
                double merit = run.applyAsDouble(candidate, toBeat);
                if (merit > toBeat) {
                    best = candidate;
                    leader = merit;
                }
            }
        }
        return best;
    }

    /** Those that have samples to test on. */
    List<Split> splits(Dataset train, long seed) {
        int most = Math.max(samples, folds * train.labels().classes().size());
        Dataset used = train;
        if (most < train.samples().count()) {
            Dataset drawn = train.select(train.labels().drawByClass(most, new Random(seed)));
            used = new Dataset(drawn.samples(), drawn.labels().standingFor(train.labels()));
        }
        if (holdout.isEmpty()) {
            return Split.folds(used, folds, seed);
        }
        Split split = Split.holdOut(used, holdout.getAsDouble(), seed);
        return split.testCount() > 0 ? List.of(split) : List.of();
    }
}
