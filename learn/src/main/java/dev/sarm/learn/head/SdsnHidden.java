package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Tensor;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** H = φ(X Wᵀ), a batch at a time. A step asks for it twice, to solve for U and for the gradient, so it is kept if there is room. */
final class SdsnHidden {
    /** The training samples, in the same order on each visit. */
    interface Batches {
        /** Hands out inputs X with their one-hot targets T. */
        void forEach(BiConsumer<Matrix, Matrix> batch);
    }

    interface Visitor {
        /** The scope lasts for this batch. No matrix may be changed. */
        void visit(Workspace scope, Matrix inputs, Matrix hidden, Matrix targets);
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

    void forEach(Workspace workspace, Tensor lower, Visitor visitor) {
        boolean known = kept.isPresent() && lower.equals(keptFor);
        forget();
        Matrix weights = workspace.upload(lower);
        AtomicInteger next = new AtomicInteger();
        batches.forEach((inputs, targets) -> {
            try (Workspace scope = workspace.scope()) {
                Matrix hidden = kept.map(all -> all.rows(next.getAndAdd(inputs.rows()), inputs.rows()))
                        .orElseGet(() -> scope.zeros(inputs.rows(), weights.rows()));
                if (!known) {
                    activation.respond(scope, inputs, weights, hidden);
                }
                visitor.visit(scope, inputs, hidden, targets);
            }
        });
        keptFor = lower;
    }

    /** For when the inputs have changed. */
    void forget() {
        keptFor = null;
    }
}
