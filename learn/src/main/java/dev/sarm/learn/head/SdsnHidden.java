package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.spi.TreeSum;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** H = φ(X Wᵀ), a batch at a time. A step asks for it twice, to solve for U and for the gradient, so it is kept if there is room. */
final class SdsnHidden {
    /**
     * Consecutive training samples, which no one may change.
     *
     * @param first the position of its first sample among all
     * @param targets one-hot
     * @param roots a column with the square root of each sample's weight
     */
    record Batch(int first, Matrix inputs, Matrix targets, Matrix roots) {}

    /** The training samples, which several threads may load at once. */
    interface Batches {
        int count();

        /** Hands out a batch, for the length of the call. */
        void with(int index, Consumer<Batch> consumer);

        /** How many batches may be worked on at once. It depends only on the shapes. */
        int lanes();
    }

    interface Term {
        /** Adds a batch's share to the sums, and returns its share of a number. The scope lasts for this batch, and H may not be changed. */
        double add(Workspace scope, Batch batch, Matrix hidden, List<Matrix> sums);
    }

    private final Activation activation;
    private final Batches batches;
    private final Optional<Matrix> kept;
    private @Nullable Tensor keptFor;

    /** @param kept a row for each sample, and a column for each unit */
    SdsnHidden(Activation activation, Batches batches, Optional<Matrix> kept) {
        this.activation = activation;
        this.batches = batches;
        this.kept = kept;
    }

    /** Writes sums over all batches into the totals, and returns the sum of the terms' numbers. Each lane adds up its own batches. */
    double sum(Workspace workspace, Tensor lower, List<Matrix> totals, Term term) {
        boolean known = kept.isPresent() && lower.equals(keptFor);
        forget();
        Matrix weights = workspace.upload(lower);
        double[] numbers = new double[batches.count()];
        TreeSum<List<Matrix>> tree = workspace.treeSum(
                () -> totals.stream()
                        .map(total -> workspace.zeros(total.rows(), total.columns()))
                        .toList(),
                (part, sum) -> IntStream.range(0, sum.size())
                        .forEach(at -> workspace.addScaled(1, part.get(at), 1, sum.get(at))));
        tree.run(
                batches.lanes(),
                (sums, lane) -> {
                    sums.forEach(sum -> workspace.fill(0, sum));
                    IntStream.iterate(lane, index -> index < numbers.length, index -> index + batches.lanes())
                            .forEach(index -> batches.with(index, batch -> {
                                try (Workspace scope = workspace.scope()) {
                                    int rows = batch.inputs.rows();
                                    Matrix hidden = kept.map(all -> all.rows(batch.first, rows))
                                            .orElseGet(() -> scope.zeros(rows, weights.rows()));
                                    if (!known) {
                                        activation.respond(scope, batch.inputs, weights, hidden);
                                    }
                                    numbers[index] = term.add(scope, batch, hidden, sums);
                                }
                            }));
                },
                totals);
        keptFor = lower;
        return Arrays.stream(numbers).sum();
    }

    /** For when the inputs have changed. */
    void forget() {
        keptFor = null;
    }
}
