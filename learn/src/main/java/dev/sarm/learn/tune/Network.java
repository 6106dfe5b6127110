package dev.sarm.learn.tune;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** A graph that ends in a linear head's scores, resident with the gradient of that head's loss. */
public final class Network {
    private final Layer features;
    private final Node scores;
    private final LinearHead head;
    private final IdentityHashMap<Node, Integer> places = new IdentityHashMap<>();
    private final List<Step> steps = new ArrayList<>();

    /** Sees, and may replace, what a step is about to be applied to. */
    interface Interception {
        Interception NONE = (scope, place, input) -> Traced.of(input, gradient -> gradient);

        /** The place is that of the step among all the network's. */
        Traced before(Workspace scope, int place, Matrix input);
    }

    /** An output, and the way from its gradient to that of the input, which adds to the parameters' gradients as it goes. */
    private record Pass(Matrix output, BiFunction<Supplier<Matrix>, List<List<Matrix>>, Supplier<Matrix>> back) {
        Pass then(Pass next) {
            return new Pass(next.output, (gradient, sums) -> back.apply(next.back.apply(gradient, sums), sums));
        }

        /** A gradient that no parameter needs is never computed. */
        static Pass of(Traced traced, OptionalInt parameters) {
            return new Pass(
                    traced.output(),
                    (gradient, sums) -> parameters.isPresent()
                            ? traced.backward().from(gradient.get(), sums.get(parameters.getAsInt()))
                            : () -> traced.backward()
                                    .from(gradient.get(), List.of())
                                    .get());
        }
    }

    public Network(Workspace workspace, Layer features, Node scores, LinearHead head) {
        this.features = features;
        this.scores = scores;
        this.head = head;
        features.then(scores).nodes().forEach(node -> {
            if (places.putIfAbsent(node, steps.size()) == null) {
                steps.add(node.step(workspace).orElseGet(() -> forwardOnly(workspace, node)));
            }
        });
    }

    /** A recipe allows such a node only before all that are tuned. */
    private static Step forwardOnly(Workspace workspace, Node node) {
        Transform transform = node.prepare(workspace);
        return (scope, input) -> {
            Matrix output = scope.zeros(input.rows(), node.output().size());
            transform.apply(input, output);
            return Traced.of(output, gradient -> {
                throw new IllegalStateException("a node with no gradient follows one that is tuned");
            });
        };
    }

    /** One for each node, however often it stands in the graph. The head's is the last. */
    List<Step> steps() {
        return steps;
    }

    /** The parameters as they are now, under their names in a model. */
    public Map<String, Tensor> arrays() {
        Map<String, Tensor> arrays = new HashMap<>();
        steps.forEach(step -> arrays.putAll(step.arrays()));
        return arrays;
    }

    /** Zeros in the shape of each step's parameters. */
    List<List<Matrix>> newGradients(Workspace workspace) {
        return steps.stream()
                .map(step -> step.parameters().stream()
                        .map(values -> workspace.zeros(values.rows(), values.columns()))
                        .toList())
                .toList();
    }

    Matrix scores(Workspace scope, Matrix input, Interception interception) {
        return walk(scope, features.then(scores), input, interception).output;
    }

    /** Adds the gradient of the weighted sum of the losses of some samples, whose labels are at the given positions. */
    void addGradient(
            Workspace scope,
            Matrix input,
            Labels labels,
            int[] positions,
            Interception interception,
            List<List<Matrix>> sums) {
        Pass pass = walk(scope, features.then(scores), input, interception);
        var _ = pass.back.apply(() -> head.lossGradient(scope, pass.output, labels, positions), sums);
    }

    private Pass walk(Workspace scope, Layer layer, Matrix input, Interception interception) {
        if (layer instanceof Layer.Chain chain) {
            Pass first = walk(scope, chain.first(), input, interception);
            return first.then(walk(scope, chain.second(), first.output, interception));
        }
        if (layer instanceof Layer.Mean mean) {
            return mean(
                    scope,
                    mean.branches().stream()
                            .map(branch -> walk(scope, branch, input, interception))
                            .toList());
        }
        Node node = (Node) layer;
        int place = Objects.requireNonNull(places.get(node));
        Pass entering = Pass.of(interception.before(scope, place, input), OptionalInt.empty());
        return entering.then(Pass.of(
                steps.get(place).apply(scope, entering.output),
                node.isTunable() ? OptionalInt.of(place) : OptionalInt.empty()));
    }

    /** Each branch gets its own copy of its share of the gradient, since it may overwrite it. */
    private static Pass mean(Workspace scope, List<Pass> branches) {
        double share = 1.0 / branches.size();
        return new Pass(sum(scope, share, branches.stream().map(Pass::output).toList()), (gradient, sums) -> {
            Matrix whole = gradient.get();
            List<Supplier<Matrix>> atInput = branches.stream()
                    .map(branch -> branch.back.apply(() -> sum(scope, share, List.of(whole)), sums))
                    .toList();
            return () -> sum(scope, 1, atInput.stream().map(Supplier::get).toList());
        });
    }

    private static Matrix sum(Workspace scope, double factor, List<Matrix> terms) {
        Matrix sum = scope.zeros(terms.get(0).rows(), terms.get(0).columns());
        terms.forEach(term -> scope.addScaled(factor, term, 1, sum));
        return sum;
    }

    /** Sets a random share of the head's features to zero, and scales the rest to make up for it. */
    Interception dropout(double share, Random random) {
        return (scope, place, input) -> {
            if (share == 0 || place < steps.size() - 1) {
                return Interception.NONE.before(scope, place, input);
            }
            Matrix mask = scope.upload(Tensor.table(
                    input.rows(), input.columns(), (row, column) -> random.nextFloat() < share ? 0 : 1 / (1 - share)));
            Matrix kept = scope.zeros(input.rows(), input.columns());
            scope.zip(Binary.MULTIPLY, input, mask, kept);
            return Traced.of(kept, gradient -> {
                scope.zip(Binary.MULTIPLY, mask, gradient, mask);
                return mask;
            });
        };
    }
}
