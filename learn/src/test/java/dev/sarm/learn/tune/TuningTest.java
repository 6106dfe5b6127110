package dev.sarm.learn.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Examples;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Flip;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.head.Head;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.learn.layer.LayerSpec;
import dev.sarm.learn.support.Json;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.sarm.conformance.Backends#names")
class TuningTest {
    private static final Dataset FEW = Examples.stripes(6, 7, 6, 2, 1, 1);

    @Parameter
    String backend;

    /** Each as a chain, and in the two branches of a mirror. */
    static Stream<Arguments> stacks() {
        return Stream.of(
                        """
                {'type':'patch-arm','size':3,'atoms':4,'pool':{'method':'max','stride':2}}, {'type':'normalize','by':'peak'},
                {'type':'patch-arm','size':2,'atoms':5,'zeros':0.6,'whiten':0.1,'root':true,'pool':{'method':'gaussian','grid':2}},
                {'type':'normalize'}""",
                        """
                {'type':'conv-arm','size':3,'atoms':3,'filters':'pca','zeros':0.6},
                {'type':'conv-arm','size':4,'atoms':2,'filters':'random','zeros':0.6,'pool':{'method':'max','stride':2}},
                {'type':'pool','method':'average','grid':2}""",
                        "{'type':'dense-arm','atoms':6,'zeros':0.3}, {'type':'standardize'}, {'type':'dense-arm','atoms':5,'zeros':0.6}")
                .flatMap(layers -> Stream.of(Arguments.of(layers, false), Arguments.of(layers, true)));
    }

    private static Network network(Workspace workspace, Classifier model, boolean mirror) {
        Map<String, Object> json = Json.parse(model.recipe().toJson().getBytes(StandardCharsets.UTF_8), "the recipe");
        Layer features = Layer.identity(model.inputShape());
        for (int index = 0; index < model.depth(); index++) {
            LayerSpec spec =
                    Settings.read((Map<?, ?>) ((List<?>) json.get("layers")).get(index), "layer", LayerSpec::read);
            Weights weights = new Weights("layer" + (index + 1) + "/", model.arrays());
            features = features.then(spec.build(features.output(), weights));
        }
        LinearHead head = (LinearHead) Settings.read((Map<?, ?>) json.get("head"), "head", Head::read);
        Layer graph =
                mirror ? new Layer.Mean(List.of(features, new Flip(model.inputShape()).then(features))) : features;
        return new Network(workspace, graph, head.build(graph.output(), 3, new Weights("head/", model.arrays())), head);
    }

    private static Tensor scores(
            Workspace workspace, Network network, Matrix input, Network.Interception interception) {
        try (Workspace scope = workspace.scope()) {
            return scope.download(network.scores(scope, input, interception));
        }
    }

    /** Twice the cross-entropy. */
    private static double loss(Tensor scores, int[] classes) {
        return IntStream.range(0, classes.length)
                .mapToDouble(i -> 2
                        * Math.log(Arrays.stream(scores.rows(i, 1).toDoubleArray())
                                .map(score -> Math.exp(score - scores.get(i, classes[i])))
                                .sum()))
                .sum();
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void theGradientMatchesFiniteDifferences(String layers, boolean mirror) {
        Backend exact = Backends.get(backend).withDType(DType.FLOAT64);
        Classifier model = Examples.recipe(layers, "{'loss':'softmax','penalty':3}")
                .with("mirror=" + mirror)
                .fit(Examples.stripes(30, 7, 6, 2, 2, 1), Options.on(exact));
        int[] classes = {0, 2, 1, 1, 0, 2};
        try (Workspace workspace = exact.open()) {
            Network network = network(workspace, model, mirror);
            Matrix input = workspace.upload(Examples.all(FEW.samples()));
            assertThat(Examples.largestDifference(
                            scores(workspace, network, input, Network.Interception.NONE), model.scores(FEW.samples())))
                    .isLessThan(1e-10);

            Supplier<Network.Interception> thinned = () -> network.dropout(0.25, new Random(5));
            List<List<Matrix>> gradients = network.newGradients(workspace);
            network.addGradient(
                    workspace,
                    input,
                    Labels.of(classes),
                    IntStream.range(0, classes.length).toArray(),
                    thinned.get(),
                    gradients);
            List<Matrix> parameters = network.steps().stream()
                    .flatMap(step -> step.parameters().stream())
                    .toList();
            List<Matrix> flat = gradients.stream().flatMap(List::stream).toList();
            assertThat(parameters).hasSize(6);
            for (int index = 0; index < parameters.size(); index++) {
                Matrix values = parameters.get(index);
                Tensor direction = Sampling.uniform(values.rows(), values.columns(), new Random(index));
                double[] gradient = workspace.download(flat.get(index)).toDoubleArray();
                double[] along = direction.toDoubleArray();
                double[] losses = DoubleStream.of(1e-8, -2e-8, 1e-8)
                        .map(step -> {
                            workspace.addScaled(step, workspace.upload(direction), 1, values);
                            return loss(scores(workspace, network, input, thinned.get()), classes);
                        })
                        .toArray();
                assertThat(IntStream.range(0, along.length)
                                .mapToDouble(i -> along[i] * gradient[i])
                                .sum())
                        .as("parameter %s", index)
                        .isNotZero()
                        .isCloseTo((losses[0] - losses[1]) / 2e-8, withinPercentage(0.01));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void tuningLowersTheLossWithTheSameBitsOnOneThread(String layers, boolean mirror) {
        Dataset train = Examples.stripes(150, 7, 6, 2, 2, 1);
        int[] classes = IntStream.range(0, 150).map(train.labels()::classOf).toArray();
        Recipe plain = Examples.recipe(layers, "{'loss':'softmax','penalty':3}").with("mirror=" + mirror);
        Recipe tuning = plain.with("tune.epochs=6", "tune.dropout=0.05");
        Options options = Options.on(Backends.get(backend));
        Classifier tuned = tuning.fit(train, options);
        assertThat(loss(tuned.scores(train.samples()), classes))
                .isLessThan(0.8 * loss(plain.fit(train, options).scores(train.samples()), classes));
        assertThat(tuning.fit(train, Options.on(options.backend().withThreads(1)))
                        .arrays())
                .isEqualTo(tuned.arrays());
    }

    @Test
    void whatHasNoGradientIsRefusedBeforeTraining() {
        assertThatThrownBy(() -> Recipe.named("sarm-conv").with("layer3.iterations=1", "tune.epochs=1"))
                .hasMessageContaining("layer 3 has no gradient");
        assertThatThrownBy(() -> Recipe.named("dsn").with("tune.epochs=1")).hasMessageContaining("linear head");
        assertThatThrownBy(() -> Recipe.named("linear").with("tune.epochs=1")).hasMessageContaining("no ARM");
    }
}
