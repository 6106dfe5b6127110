package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Pooling of a block of maps, and perhaps √(v + offset) − √offset after it, made of primitives.
 *
 * @param maps (height, width, channels)
 */
public record MapPooling(Shape maps, Pooling pooling, OptionalDouble rootOffset) {
    /** The shape of one result. */
    public Shape output() {
        return Shape.of(pooling.rows().size(), pooling.columns().size(), maps.extent(2));
    }

    /** Pools the maps in each row. */
    public Traced apply(Workspace scope, Matrix block) {
        block.requireShape(block.rows(), maps.size());
        int count = block.rows();
        int lines = count * pooling.rows().size();
        int line = maps.rowShape().size();
        Traced down = along(scope, pooling.rows(), line, block);
        Traced across =
                along(scope, pooling.columns(), maps.extent(2), down.output().reshape(lines, line));
        Traced rooted = root(scope, across.output());
        return Traced.of(rooted.output().reshape(count, output().size()), gradient -> {
            Matrix pooled = back(rooted, gradient.reshape(lines, across.output().columns()));
            return back(down, back(across, pooled).reshape(count, down.output().columns()));
        });
    }

    private static Matrix back(Traced traced, Matrix gradient) {
        return traced.backward().from(gradient, List.of()).get();
    }

    private Traced root(Workspace scope, Matrix pooled) {
        if (rootOffset.isEmpty()) {
            return Traced.of(pooled, gradient -> gradient);
        }
        Matrix floor = scope.row(rootOffset.getAsDouble());
        Matrix roots = scope.zeros(pooled.rows(), pooled.columns());
        Matrix out = scope.zeros(pooled.rows(), pooled.columns());
        scope.zip(Binary.ADD, pooled, floor, roots);
        scope.map(Unary.SQRT, roots, roots);
        scope.map(Unary.SQRT, floor, floor);
        scope.zip(Binary.SUBTRACT, roots, floor, out);
        return Traced.of(out, gradient -> {
            scope.map(Unary.RECIPROCAL_OR_ZERO, roots, roots);
            scope.zip(Binary.MULTIPLY, gradient, roots, gradient);
            scope.addScaled(0.5, gradient, 0, gradient);
            return gradient;
        });
    }

    /** Pools along one axis, whose positions are runs of so many columns. */
    private Traced along(Workspace scope, List<Pooling.Window> windows, int run, Matrix in) {
        Matrix out = scope.zeros(in.rows(), windows.size() * run);
        Matrix term = scope.zeros(in.rows(), run);
        forEachTap(windows, (cell, position, weight) -> {
            Matrix target = out.columns(cell * run, run);
            Matrix source = in.columns(position * run, run);
            if (pooling.maximum() && position > windows.get(cell).start()) {
                scope.addScaled(weight, source, 0, term);
                scope.zip(Binary.MAX, target, term, target);
            } else {
                scope.addScaled(weight, source, 1, target);
            }
        });
        return Traced.of(out, gradient -> {
            Matrix spread = scope.zeros(in.rows(), in.columns());
            forEachTap(windows, (cell, position, weight) -> {
                Matrix unclaimed = gradient.columns(cell * run, run);
                Matrix target = spread.columns(position * run, run);
                scope.addScaled(weight, unclaimed, 1, target);
                if (pooling.maximum()) {
                    // A position below the maximum hands the gradient on, so the first of equals takes it all.
                    scope.addScaled(-weight, in.columns(position * run, run), 0, term);
                    scope.addScaled(1, out.columns(cell * run, run), 1, term);
                    scope.map(Unary.STEP, term, term);
                    scope.zip(Binary.MULTIPLY, unclaimed, term, unclaimed);
                    scope.addScaled(-weight, unclaimed, 1, target);
                }
            });
            return spread;
        });
    }

    private interface Tap {
        void visit(int cell, int position, double weight);
    }

    private static void forEachTap(List<Pooling.Window> windows, Tap tap) {
        for (int cell = 0; cell < windows.size(); cell++) {
            Pooling.Window window = windows.get(cell);
            for (int position = window.start(); position < window.end(); position++) {
                tap.visit(cell, position, window.weights().get(position - window.start()));
            }
        }
    }
}
