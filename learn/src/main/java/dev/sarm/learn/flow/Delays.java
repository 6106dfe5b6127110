package dev.sarm.learn.flow;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A delay embedding: each step of a series gets the channels of {@code size} steps around it, in the order (step,
 * channel). Beyond its ends a series keeps its first and last values. Steps that lie apart are first averaged with their
 * neighbours, over the largest power of two within the dilation, so that what lies between them is not lost.
 *
 * @param input (time, 1, channels)
 * @param dilation the distance between the steps of one patch
 * @param stride the distance between patches
 */
public record Delays(Shape input, int size, int dilation, int stride) implements Node {
    public Delays {
        require(
                input.rank() == 3 && input.extent(1) == 1,
                "patches along time need a 'series' layer before them, but each sample is %s",
                input);
    }

    private int steps() {
        return input.extent(0);
    }

    @Override
    public Shape output() {
        return Shape.of(Math.ceilDiv(steps(), stride), 1, size * input.extent(2));
    }

    /** The steps whose means, taken one such pair after another, give the moving mean. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Pairs(int[] earlier, int[] later) {}

    private List<Pairs> smoothing() {
        return IntStream.iterate(1, gap -> 2 * gap <= Math.min(dilation, steps()), gap -> 2 * gap)
                .mapToObj(gap -> new Pairs(shifted(-(gap / 2)), shifted(gap - gap / 2)))
                .toList();
    }

    private int[] shifted(int by) {
        return IntStream.range(0, steps())
                .map(step -> Math.clamp(step + by, 0, steps() - 1))
                .toArray();
    }

    private int[] taps() {
        return IntStream.range(0, output().extent(0) * size)
                .map(tap -> Math.clamp(
                        (long) (tap / size) * stride + (long) (tap % size - (size - 1) / 2) * dilation, 0, steps() - 1))
                .toArray();
    }

    @Override
    public Term formula(Term rows) {
        Term series = rows.images(input);
        for (Pairs pairs : smoothing()) {
            series = series.pick(1, Term.indices(pairs.earlier))
                    .plus(series.pick(1, Term.indices(pairs.later)))
                    .times(0.5);
        }
        return series.pick(1, Term.indices(taps())).rows(output().size());
    }

    /** A block is transposed, so that one row holds a step of all its series. */
    @Override
    public Transform prepare(Workspace workspace) {
        List<Pairs> smoothing = smoothing();
        int[] taps = taps();
        return (in, out) -> workspace.forEachBlock(in.rows(), workspace.blockRows(out.columns()), (first, count) -> {
            try (Workspace scope = workspace.scope()) {
                Matrix series = scope.zeros(steps(), input.extent(2) * count);
                scope.transpose(in.rows(first, count), series.reshape(input.size(), count));
                for (Pairs pairs : smoothing) {
                    Matrix sums = scope.select(series, pairs.earlier);
                    scope.zip(Binary.ADD, sums, scope.select(series, pairs.later), sums);
                    scope.addScaled(0.5, sums, 0, series);
                }
                scope.transpose(scope.select(series, taps).reshape(out.columns(), count), out.rows(first, count));
            }
        });
    }
}
