package dev.sarm.learn.coding;

import dev.sarm.backend.Workspace;
import dev.sarm.spi.Lazy;
import dev.sarm.tensor.Shape;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Something prepared for each shape of signal. The first few shapes keep theirs, so that memory stays bounded. */
final class ByShape<T> {
    private static final int KEPT = 4;

    private final Workspace workspace;
    private final BiFunction<Workspace, Shape, T> preparation;
    private final Map<Shape, Lazy<T>> kept = new HashMap<>();

    ByShape(Workspace workspace, BiFunction<Workspace, Shape, T> preparation) {
        this.workspace = workspace;
        this.preparation = preparation;
    }

    private synchronized @Nullable Lazy<T> keep(Shape shape) {
        return kept.size() < KEPT
                ? kept.computeIfAbsent(shape, key -> new Lazy<>(() -> preparation.apply(workspace, key)))
                : kept.get(shape);
    }

    <R> R use(Shape shape, Function<T, R> work) {
        Lazy<T> prepared = keep(shape);
        if (prepared != null) {
            return work.apply(prepared.get());
        }
        try (Workspace scope = workspace.scope()) {
            return work.apply(preparation.apply(scope, shape));
        }
    }
}
