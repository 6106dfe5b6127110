package dev.sarm.learn.layer;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Fold;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Lowe's SIFT descriptor at every point of a grid: 4 × 4 cells of 8 gradient orientations, at unit norm, cut at 0.2, and
 * at unit norm again. A gradient g counts for the orientation d with relu(⟨g, d⟩ − ‖g‖ cos 45°), so that one convolution
 * gives all cells.
 *
 * @param size the side of a descriptor's patch, which is cut to that of a smaller image
 * @param stride the pixels from one descriptor to the next
 */
record DenseSift(int size, int stride) implements LayerSpec {
    private static final int CELLS = 4;
    private static final int ORIENTATIONS = 8;
    private static final double CEILING = 0.2;

    /** Below this share of an image's strongest descriptor, one is mostly the rounding of a flat area, and becomes zero. */
    private static final double FAINT = 1e-3;

    static DenseSift read(Settings settings) {
        return new DenseSift(
                settings.withDefault("size", 16).integer("size", CELLS, 256),
                settings.withDefault("stride", 6).integer("stride", 1, 256));
    }

    @Override
    public int leastSide() {
        return CELLS;
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        LayerSpec.requireImages(input, CELLS);
        Layer grey = new Colour(1, 0).build(input, weights);
        Layer cells = Layer.of(new Convolution(
                grey.output(),
                derivatives(ORIENTATIONS, ORIENTATIONS),
                Tensor.of(new double[ORIENTATIONS], ORIENTATIONS),
                derivatives(2, 4),
                Math.cos(2 * Math.PI / ORIENTATIONS),
                new Pooling(false, cells(input.extent(0)), cells(input.extent(1))),
                OptionalDouble.empty()));
        Layer descriptors = new Fold(cells.output(), CELLS);
        return grey.then(cells).then(descriptors).then(new Normalization(descriptors.output()));
    }

    /** Central differences along the first directions of so many to a turn. */
    private static Tensor derivatives(int count, int perTurn) {
        return Tensor.table(count, 9, (direction, tap) -> {
                    double angle = 2 * Math.PI * direction / perTurn;
                    return tap % 2 * ((tap % 3 - 1) * Math.cos(angle) + (tap / 3 - 1) * Math.sin(angle));
                })
                .reshape(count, 3, 3, 1);
    }

    /** The triangular windows of each descriptor's cells. They leave out the outermost pixels, whose gradients are false. */
    private List<Pooling.Window> cells(int extent) {
        int inner = extent - 2;
        int side = Math.min(size, inner);
        int count = (inner - side) / stride + 1;
        double cell = (double) side / CELLS;
        double reach = Math.max(1, cell);
        double first = (inner - side - (count - 1.0) * stride + cell - 1) / 2;
        return IntStream.range(0, count * CELLS)
                .mapToObj(index -> Pooling.Window.averaging(
                        inner,
                        first + Math.floorDiv(index, CELLS) * (double) stride + index % CELLS * cell,
                        reach,
                        distance -> 1 - Math.abs(distance) / reach))
                .map(window -> new Pooling.Window(window.start() + 1, window.weights()))
                .toList();
    }

    private record Normalization(Shape output) implements Node {
        @Override
        public Transform prepare(Workspace workspace) {
            Matrix ceiling = workspace.row(CEILING);
            Matrix bounds = workspace.row(1, 2);
            int points = output.extent(0) * output.extent(1);
            return (in, out) -> {
                Matrix given = in.reshape(in.rows() * points, output.extent(2));
                Matrix descriptors = out.reshape(given.rows(), given.columns());
                Rows.divideBy(workspace, Reduction.NORM, given, descriptors);
                workspace.zip(Binary.MIN, out, ceiling, out);
                Rows.divideBy(workspace, Reduction.NORM, descriptors, descriptors);
                try (Workspace scope = workspace.scope()) {
                    Matrix weights = scope.zeros(in.rows(), points);
                    scope.reduceRows(Reduction.NORM, given, weights.reshape(given.rows(), 1));
                    Rows.divideBy(scope, Reduction.MAX, weights, weights);
                    scope.addScaled(1 / FAINT, weights, 0, weights);
                    scope.zip(Binary.MAX, weights, bounds.columns(0, 1), weights);
                    scope.zip(Binary.MIN, weights, bounds.columns(1, 1), weights);
                    scope.zip(Binary.SUBTRACT, weights, bounds.columns(0, 1), weights);
                    scope.zip(Binary.MULTIPLY, descriptors, weights.reshape(given.rows(), 1), descriptors);
                }
            };
        }

        @Override
        public Term formula(Term rows) {
            Term given = rows.reshape(Term.ANY, output.extent(0) * output.extent(1), output.extent(2));
            Term norms = given.reduce("ReduceL2", 2);
            Term weights = norms.dividedBy(norms.reduce("ReduceMax", 1))
                    .times(1 / FAINT)
                    .apply("Clip", Term.of(1), Term.of(2))
                    .minus(Term.of(1));
            return given.unit(2)
                    .apply("Min", Term.of(CEILING))
                    .unit(2)
                    .times(weights)
                    .rows(output.size());
        }
    }
}
