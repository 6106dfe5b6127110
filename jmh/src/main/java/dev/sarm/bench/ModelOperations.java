package dev.sarm.bench;

import dev.sarm.bench.Operation.Floor;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Split;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fitting and running a recipe of each kind of layer and head, cut to a size that takes a fraction of a second. */
record ModelOperations(Options options) {
    private static final int USUAL = 70;

    private record Kind(String name, Recipe recipe, IntFunction<Tensor> data, int usual) {
        static Kind ofImages(String name, String... changes) {
            return new Kind(name, Recipe.named(name).with(changes), Synthetic::images, USUAL);
        }

        static Kind ofSignals(String name, String... changes) {
            return new Kind(name, Recipe.named(name).with(changes), Synthetic::signals, 5 * USUAL);
        }
    }

    private static Stream<Kind> kinds() {
        return Stream.of(
                Kind.ofSignals("linear"),
                Kind.ofSignals("sdsn-sigmoid", "head.hidden=110", "head.epochs=5"),
                Kind.ofSignals("lc-ksvd", "head.sparsity=7"),
                Kind.ofSignals("src", "head.lambda=0.01"),
                Kind.ofImages("sarm-fast", "layer3.atoms=44"),
                Kind.ofImages("sarm-conv"),
                Kind.ofImages("sarm-fc", "layer3.atoms=44", "layer5.atoms=44"),
                new Kind(
                        "pcanet",
                        Recipe.named("pcanet").with("layer1.stride=7", "head.passes=1"),
                        Synthetic::images,
                        2 * Synthetic.CLASSES),
                new Kind("sarm-faces", Recipe.named("sarm-faces"), Synthetic::images, 3 * Synthetic.CLASSES),
                new Kind("tuned", Recipe.named("sarm-conv").with("tune.epochs=1"), Synthetic::images, USUAL));
    }

    private Classifier fit(Kind kind, int count) {
        return kind.recipe.fit(Synthetic.labelled(kind.data, count), options);
    }

    List<Operation> fits() {
        return kinds().map(kind -> new Operation("fit-" + kind.name, kind.usual, Floor.UNKNOWN, count -> {
                    Dataset train = Synthetic.labelled(kind.data, count);
                    return () -> kind.recipe.fit(train, options);
                }))
                .toList();
    }

    /** A plain call prepares the weights each time. */
    List<Operation> predictions() {
        Kind fast = Kind.ofImages("sarm-fast");
        return Stream.concat(
                        kinds().map(kind ->
                                using("predict-" + kind.name, kind, (model, data) -> model.predict(data.samples()))),
                        Stream.of(
                                using("features", fast, (model, data) -> model.features(data.samples())),
                                using(
                                        "evaluate",
                                        fast,
                                        (model, data) -> model.evaluate(data).classAccuracies()),
                                using(
                                        "scales",
                                        fast,
                                        (model, data) ->
                                                model.atScales(0.9, 1, 1.1).scores(data.samples())),
                                using(
                                        "new-head",
                                        fast,
                                        (model, data) -> model.withHeadFor(
                                                data.labels().count() > 1 ? data : Synthetic.labelled(fast.data, 1))),
                                new Operation("split", 20_000, Floor.UNKNOWN, count -> {
                                    Dataset all = Synthetic.labelled(
                                            Synthetic::signals, Math.max(count, 5 * Synthetic.CLASSES));
                                    return () -> Split.holdOut(all, 0.2, 0);
                                })))
                .toList();
    }

    private Operation using(String name, Kind kind, BiFunction<Classifier, Dataset, Object> call) {
        List<Classifier> fitted = new ArrayList<>();
        return new Operation(name, 2 * kind.usual, Floor.UNKNOWN, count -> {
            if (fitted.isEmpty()) {
                fitted.add(fit(kind, kind.usual));
            }
            // The first samples are those that it was fitted on, which src would code at once.
            Dataset data = Synthetic.labelled(kind.data, kind.usual + count)
                    .select(IntStream.range(kind.usual, kind.usual + count).toArray());
            return () -> call.apply(fitted.get(0), data);
        });
    }
}
