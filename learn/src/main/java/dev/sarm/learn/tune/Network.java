package dev.sarm.learn.tune;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Traced;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.head.LinearHead;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A chain of steps that ends in a linear head's scores, with the gradient of that head's loss. */
public record Network(List<Step> steps, LinearHead head) {
    /** Zeros in the shape of each step's parameters. */
    List<List<Matrix>> newGradients(Workspace workspace) {
        return steps.stream()
                .map(step -> step.parameters().stream()
                        .map(values -> workspace.zeros(values.rows(), values.columns()))
                        .toList())
                .toList();
    }

    /** What each step makes of the output of the one before. */
    List<Traced> forward(Workspace scope, Matrix input) {
        List<Traced> traces = new ArrayList<>();
        for (Step step : steps) {
            traces.add(step.apply(scope, lastOutput(traces, input)));
        }
        return traces;
    }

    Matrix scores(Workspace scope, Matrix input) {
        return lastOutput(forward(scope, input), input);
    }

    private static Matrix lastOutput(List<Traced> traces, Matrix input) {
        return traces.isEmpty() ? input : traces.get(traces.size() - 1).output();
    }

    /** Adds the gradient of the summed loss of some samples, which are of the given classes. */
    void addGradient(Workspace scope, Matrix input, int[] classes, List<List<Matrix>> sums) {
        List<Traced> traces = forward(scope, input);
        Supplier<Matrix> gradient = () -> head.lossGradient(scope, lastOutput(traces, input), classes);
        int first = IntStream.range(0, steps.size())
                .filter(index -> !sums.get(index).isEmpty())
                .findFirst()
                .orElseThrow();
        for (int index = steps.size() - 1; index >= first; index--) {
            gradient = traces.get(index).backward().from(gradient.get(), sums.get(index));
        }
    }

    /** This network with a random share of the head's features set to zero, and the rest scaled to make up for it. */
    Network withDropout(double share, Random random) {
        if (share == 0) {
            return this;
        }
        List<Step> changed = new ArrayList<>(steps);
        Step scores = changed.remove(changed.size() - 1);
        changed.add((scope, features) -> {
            Matrix mask = scope.upload(Tensor.table(
                    features.rows(),
                    features.columns(),
                    (row, column) -> random.nextFloat() < share ? 0 : 1 / (1 - share)));
            Matrix kept = scope.zeros(features.rows(), features.columns());
            scope.zip(Binary.MULTIPLY, features, mask, kept);
            Traced traced = scores.apply(scope, kept);
            return new Traced(traced.output(), (gradient, sums) -> {
                Supplier<Matrix> atKept = traced.backward().from(gradient, sums);
                return () -> {
                    scope.zip(Binary.MULTIPLY, mask, atKept.get(), mask);
                    return mask;
                };
            });
        });
        return new Network(changed, head);
    }
}
