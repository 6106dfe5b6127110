package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.MapPooling;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.flow.Step;
import dev.sarm.learn.formula.Convolutions;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Pooling of maps of any size, either at a fixed stride or to a fixed grid.
 *
 * @param size the stride, or the side of the grid; a smaller map keeps its own side
 * @param whole whether each axis of several cells gets one more, which spans it
 */
public record PoolSpec(Method method, boolean toGrid, int size, boolean whole) implements LayerSpec {
    /** Gaussian weights beyond this many deviations, about 1% of the peak, are dropped. */
    static final double REACH = 3;

    public enum Method {
        MAX,
        AVERAGE,
        /** Overlapping windows whose deviation is half the stride. */
        GAUSSIAN
    }

    static final PoolSpec NONE = new PoolSpec(Method.AVERAGE, false, 1);

    public PoolSpec {
        require(size >= 1, "a pooling stride or grid must be at least 1, not %s", size);
    }

    public PoolSpec(Method method, boolean toGrid, int size) {
        this(method, toGrid, size, false);
    }

    static PoolSpec read(Settings settings) {
        Method method = settings.choice("method", Method.class);
        boolean toGrid = settings.has("grid");
        settings.check(toGrid != settings.has("stride"), "give either 'stride' or 'grid'");
        return new PoolSpec(
                method, toGrid, settings.integer(toGrid ? "grid" : "stride", 1, 1024), settings.isSet("whole"));
    }

    /** The windows for maps of this size. Cells at the far borders may be smaller, so no pixel is dropped. */
    public Pooling windows(int height, int width) {
        return new Pooling(method == Method.MAX, along(height), along(width));
    }

    @Override
    public int leastSide() {
        return 1;
    }

    private MapPooling over(Shape maps) {
        require(maps.rank() == 3, "pooling needs images, but each sample is %s", maps);
        return new MapPooling(maps, windows(maps.extent(0), maps.extent(1)), OptionalDouble.empty());
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        return new Pool(over(input));
    }

    private record Pool(MapPooling pooling) implements Node.Traceable {
        @Override
        public Shape output() {
            return pooling.output();
        }

        @Override
        public Term formula(Term rows) {
            return Convolutions.of(pooling, rows);
        }

        @Override
        public long width() {
            return pooling.maps().size();
        }

        @Override
        public Step traced(Workspace workspace) {
            return pooling::apply;
        }
    }

    @Override
    public Role role() {
        return Role.TRANSPARENT;
    }

    private List<Pooling.Window> along(int extent) {
        int cells = toGrid ? Math.min(size, extent) : Math.ceilDiv(extent, size);
        return IntStream.range(0, (whole && cells > 1) ? cells + 1 : cells)
                .mapToObj(cell -> cell == cells
                        ? box(0, extent)
                        : method == Method.GAUSSIAN ? bell(cell, cells, extent) : box(cell, cells, extent))
                .toList();
    }

    private Pooling.Window box(long cell, int cells, int extent) {
        int start = (int) (toGrid ? cell * extent / cells : cell * size);
        int end = (int) (toGrid ? ((cell + 1) * extent + cells - 1) / cells : Math.min(extent, (cell + 1) * size));
        return box(start, end);
    }

    private Pooling.Window box(int start, int end) {
        return new Pooling.Window(
                start, Collections.nCopies(end - start, method == Method.MAX ? 1.0 : 1.0 / (end - start)));
    }

    private Pooling.Window bell(int cell, int cells, int extent) {
        double stride = toGrid ? (double) extent / cells : size;
        double centre = (cell - (cells - 1) / 2.0) * stride + (extent - 1) / 2.0;
        return bell(extent, centre, stride / 2);
    }

    static Pooling.Window bell(int extent, double centre, double deviation) {
        return Pooling.Window.averaging(
                extent,
                centre,
                REACH * deviation,
                distance -> StrictMath.exp(-0.5 * StrictMath.pow(distance / deviation, 2)));
    }
}
