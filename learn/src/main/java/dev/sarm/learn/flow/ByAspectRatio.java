package dev.sarm.learn.flow;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.spi.Lazy;
import dev.sarm.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Sends each image through a graph for the aspect ratio that it had before it was stretched to the input's shape. Ratios
 * are rounded to a few steps, each of which is prepared when it is first met.
 *
 * @param usual the graph for the input's own ratio, which also takes all images whose ratio is not known
 * @param widened the graph for a ratio that is so many times the input's
 */
public record ByAspectRatio(Shape input, Layer usual, DoubleFunction<Layer> widened) implements Node {
    private static final double STEP = Math.pow(2, 0.25);
    private static final int MOST_STEPS = 5;

    @Override
    public Shape output() {
        return usual.output();
    }

    @Override
    public Term formula(Term rows) {
        if (rows.stored().isEmpty()) {
            return usual.formula(rows);
        }
        Term ratios = Term.numberOfEach("aspect_ratio");
        Term own = Term.of((double) input.extent(1) / input.extent(0));
        Term steps = ratios.apply("Greater", Term.of(0))
                .apply("Where", ratios, own)
                .apply("Div", own)
                .apply("Log")
                .times(1 / Math.log(STEP))
                .plus(Term.of(0.5))
                .apply("Floor")
                .apply("Clip", Term.of(-MOST_STEPS), Term.of(MOST_STEPS));
        List<Term> places = new ArrayList<>();
        List<Term> results = new ArrayList<>();
        for (int step = -MOST_STEPS; step <= MOST_STEPS; step++) {
            places.add(steps.apply("Equal", Term.of(step)).apply("NonZero").reshape(Term.ANY));
            results.add((step == 0 ? usual : graph(step)).formula(rows.pick(0, places.getLast())));
        }
        // Every sample took one graph, so each row of the sorted results is overwritten once.
        Term sorted = Term.concat(results, 0);
        return sorted.apply("ScatterND", Term.concat(places, 0).rows(1), sorted);
    }

    @Override
    public Transform prepare(Workspace workspace) {
        Transform plain = usual.prepare(workspace);
        List<Lazy<Transform>> transforms = IntStream.rangeClosed(-MOST_STEPS, MOST_STEPS)
                .mapToObj(steps ->
                        new Lazy<>(() -> steps == 0 ? plain : graph(steps).prepare(workspace)))
                .toList();
        BlockPool scratch = new BlockPool(workspace, input.size(), output().size());
        int together = workspace.blockRows(8L * Math.max(input.size(), output().size()), input.size());
        return new Intake(
                plain,
                (samples, positions, out) -> workspace.forEachBlock(
                        positions.length,
                        together,
                        (first, count) -> IntStream.range(first, first + count)
                                .boxed()
                                .collect(Collectors.groupingBy(row -> steps(samples.aspectRatio(positions[row]))))
                                .forEach((steps, rows) -> scratch.use(rows.size(), buffers -> {
                                    int[] alike = rows.stream()
                                            .mapToInt(row -> positions[row])
                                            .toArray();
                                    workspace.upload(samples.readFinite(alike, workspace.dtype()), buffers[0]);
                                    transforms.get(MOST_STEPS + steps).get().apply(buffers[0], buffers[1]);
                                    for (int index = 0; index < alike.length; index++) {
                                        workspace.copy(buffers[1].row(index), out.row(rows.get(index)));
                                    }
                                }))));
    }

    private int steps(OptionalDouble aspectRatio) {
        double own = (double) input.extent(1) / input.extent(0);
        long steps = Math.round(Math.log(aspectRatio.orElse(own) / own) / Math.log(STEP));
        return (int) Math.max(-MOST_STEPS, Math.min(MOST_STEPS, steps));
    }

    private Layer graph(int steps) {
        Layer graph = widened.apply(Math.pow(STEP, steps));
        require(
                graph.output().equals(output()),
                "pictures of different shapes give %s and %s features; end each branch of the frame on a grid, or set 'stretch'",
                output().size(),
                graph.output().size());
        return graph;
    }
}
