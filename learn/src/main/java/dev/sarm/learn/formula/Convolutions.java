package dev.sarm.learn.formula;

import dev.sarm.backend.MapPooling;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The formulas of a {@link Convolution} and of pooling. ONNX wants its maps as (samples, channels, height, width). */
public final class Convolutions {
    private Convolutions() {}

    public static Term of(Convolution convolution, Term rows) {
        Term maps = toMaps(rows, convolution.input());
        Term codes = correlate(maps, convolution.filters());
        if (convolution.rectified()) {
            codes = codes.minus(Term.of(convolution
                    .thresholds()
                    .reshape(convolution.thresholds().shape().size(), 1, 1)));
            if (convolution.normFilters().shape().size() > 0) {
                Term norms = correlate(maps, convolution.normFilters()).reduce("ReduceL2", 1);
                codes = codes.minus(norms.times(convolution.normShare()));
            }
            codes = codes.apply("Relu");
        }
        Shape input = convolution.input();
        Shape shape =
                Shape.of(input.extent(0), input.extent(1), convolution.output().extent(2));
        return pool(new MapPooling(shape, convolution.pooling(), convolution.rootOffset()), codes);
    }

    public static Term of(MapPooling pooling, Term rows) {
        return pool(pooling, toMaps(rows, pooling.maps()));
    }

    private static Term toMaps(Term rows, Shape image) {
        return rows.images(image).transpose(0, 3, 1, 2);
    }

    private static Term correlate(Term maps, Tensor filters) {
        long side = filters.shape().extent(1);
        long before = (side - 1) / 2;
        long after = side / 2;
        return maps.apply(
                "Conv",
                Map.of("pads", List.of(before, before, after, after)),
                Term.of(filters).transpose(0, 3, 1, 2));
    }

    private static Term pool(MapPooling spec, Term maps) {
        Pooling pooling = spec.pooling();
        int height = spec.maps().extent(0);
        int width = spec.maps().extent(1);
        Term pooled = maps;
        if (!pooling.equals(Pooling.none(height, width))) {
            int channels = spec.maps().extent(2);
            int down = pooling.rows().size();
            int across = pooling.columns().size();
            Term columns = along(pooling.columns(), pooling.maximum(), maps.rows(width), width)
                    .reshape(Term.ANY, height, across)
                    .transpose(0, 2, 1);
            pooled = along(pooling.rows(), pooling.maximum(), columns.rows(height), height)
                    .reshape(Term.ANY, channels, across, down)
                    .transpose(0, 1, 3, 2);
        }
        if (spec.rootOffset().isPresent()) {
            Term offset = Term.of(spec.rootOffset().getAsDouble());
            pooled = pooled.plus(offset).apply("Sqrt").minus(offset.apply("Sqrt"));
        }
        return pooled.transpose(0, 2, 3, 1).rows(spec.output().size());
    }

    /** Pools each line of a matrix. */
    private static Term along(List<Pooling.Window> windows, boolean maximum, Term lines, int extent) {
        if (!maximum) {
            return lines.matMul(Term.of(Tensor.table(extent, windows.size(), (at, cell) -> {
                Pooling.Window window = windows.get(cell);
                return at >= window.start() && at < window.end()
                        ? window.weights().get(at - window.start())
                        : 0;
            })));
        }
        // A short window repeats its last position, which changes no maximum.
        int longest = windows.stream()
                .mapToInt(window -> window.weights().size())
                .max()
                .orElseThrow();
        int[] positions = windows.stream()
                .flatMapToInt(window ->
                        IntStream.range(0, longest).map(tap -> Math.min(window.start() + tap, window.end() - 1)))
                .toArray();
        Tensor weights = Tensor.table(
                windows.size(),
                longest,
                (cell, tap) -> windows.get(cell)
                        .weights()
                        .get(positions[cell * longest + tap] - windows.get(cell).start()));
        return lines.pick(1, Term.indices(positions).reshape(windows.size(), longest))
                .times(Term.of(weights))
                .apply("ReduceMax", Map.of("keepdims", 0L), Term.indices(2));
    }
}
