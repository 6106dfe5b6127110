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
        BiFunction<Map<String, Object>, Double, Trial> run = (recipe, toBeat) -> {
            long start = System.nanoTime();
            Map<String, Evaluation.ClassResult> pooled = new TreeMap<>();
            for (Split split : splits) {
                fit.apply(Place.change(recipe, recipe, changes), split.train())
                        .evaluate(split.test())
                        .byClass()
                        .forEach(result -> pooled.merge(result.name(), result, Evaluation.ClassResult::plus));
                done.accept(1);
            }
            long correct = pooled.values().stream()
                    .mapToLong(Evaluation.ClassResult::correct)
                    .sum();
            Trial trial = new Trial(
                    Choice.valuesIn(recipe, choices, 0),
                    correct,
                    tested,
                    Evaluation.meanRecall(pooled.values()),
                    (System.nanoTime() - start) / 1e9,
                    correct > toBeat);
            listener.accept(trial);
            return trial;
        };
        Map<String, Object> best = first;
        Trial leader = run.apply(best, -1.0);
        for (Choice choice : choices) {
            for (Object value :
                    choice.candidates().subList(1, choice.candidates().size())) {
                Map<String, Object> candidate = choice.place().set(best, value);
                Trial trial = run.apply(candidate, leader.correct() + margin * (tested - leader.correct()));
                if (trial.leads()) {
                    best = candidate;
                    leader = trial;
                }
            }
        }
        return best;
    }

    /** Those that have samples to test on. */
    List<Split> splits(Dataset train, long seed) {
        int most = Math.max(samples, folds * train.labels().classes().size());
        Dataset used = most < train.samples().count()
                ? train.select(train.labels().drawByClass(most, new Random(seed)))
                : train;
        if (holdout.isEmpty()) {
            return Split.folds(used, folds, seed);
        }
        Split split = Split.holdOut(used, holdout.getAsDouble(), seed);
        return split.testCount() > 0 ? List.of(split) : List.of();
    }
}
