package dev.sarm.learn;

import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Split;
import dev.sarm.learn.support.Settings;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;

/**
 * Settles a recipe's choices by cross-validation, one choice after another. The first of equally good values wins.
 *
 * @param samples the most that the trials use
 * @param changes to the recipe for the trials alone, such as to make them cheaper
 */
record Validation(int folds, int samples, List<String> changes) {
    static final Validation DEFAULT = new Validation(3, Integer.MAX_VALUE, List.of());

    static Validation read(Settings settings) {
        return new Validation(
                settings.withDefault("folds", DEFAULT.folds).integer("folds", 2, 100),
                settings.optionalInteger("samples", 2, Integer.MAX_VALUE).orElse(DEFAULT.samples),
                settings.has("with")
                        ? settings.list("with", String.class, "changes such as \"head.passes=1\"")
                        : List.of());
    }

    /** The best recipe, starting from the one with each choice's first value. With one sample in each class, that one. */
    Map<String, Object> choose(
            Map<String, Object> first,
            List<Choice> choices,
            Dataset train,
            Options options,
            BiFunction<Map<String, Object>, Dataset, Classifier> fit) {
        int most = Math.max(samples, folds * train.labels().classes().size());
        Dataset used = most < train.samples().count()
                ? train.select(train.labels().drawByClass(most, new Random(options.seed())))
                : train;
        List<Split> splits = Split.folds(used, folds, options.seed());
        int trials = 1
                + choices.stream()
                        .mapToInt(choice -> choice.candidates().size() - 1)
                        .sum();
        LongConsumer done = options.progress().begin("validation", (long) trials * splits.size());
        ToLongFunction<Map<String, Object>> correct = recipe -> splits.stream()
                .mapToLong(split -> {
                    int count = fit.apply(Place.change(recipe, recipe, changes), split.train())
                            .evaluate(split.test())
                            .correct();
                    done.accept(1);
                    return count;
                })
                .sum();
        Map<String, Object> best = first;
        long bestCount = correct.applyAsLong(best);
        for (Choice choice : choices) {
            for (Object value :
                    choice.candidates().subList(1, choice.candidates().size())) {
                Map<String, Object> trial = choice.place().set(best, value);
                long count = correct.applyAsLong(trial);
                if (count > bestCount) {
                    best = trial;
                    bestCount = count;
                }
            }
        }
        return best;
    }
}
