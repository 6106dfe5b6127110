package dev.sarm.learn.dictionary;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Region;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Features;
import dev.sarm.ops.Extents;
import dev.sarm.spi.Lazy;
import java.util.Arrays;
import java.util.Random;
import java.util.function.ObjIntConsumer;

/** Random boxes of random recordings, images or volumes. */
final class Crops {
    private final Features images;
    private final int axes;
    private final Extents whole;
    private final int channels;
    private final BlockPool scratch;

    /** A single sample, such as one video, is read only once. */
    private final Lazy<Matrix> only;

    Crops(Features images, int axes) {
        this.images = images;
        this.axes = axes;
        whole = Extents.of(images.shape(), axes);
        channels = images.shape().size() / whole.size();
        scratch = new BlockPool(images.workspace(), images.shape().size());
        only = new Lazy<>(() -> images.select(images.workspace(), new int[] {0}));
    }

    /** The largest crop that is no larger than this. */
    Extents atMost(Extents largest) {
        return whole.zip(largest, Math::min);
    }

    int channels() {
        return channels;
    }

    /** Writes one crop into each row. */
    void draw(Extents crop, Matrix out, Random random) {
        int count = out.rows();
        Extents places = whole.zip(crop, (extent, side) -> extent - side + 1);
        int[] chosen = random.ints(count, 0, images.count()).toArray();
        int[] tops = random.ints(count, 0, places.height()).toArray();
        int[] lefts = random.ints(count, 0, places.width()).toArray();
        int[] fronts = axes == 3 ? random.ints(count, 0, places.depth()).toArray() : new int[count];
        Workspace workspace = images.workspace();
        ObjIntConsumer<Matrix> cut =
                (image, row) -> new Region(whole, new Extents(fronts[row], tops[row], lefts[row]), crop, channels)
                        .take(workspace, image, out.row(row));
        if (images.count() == 1) {
            Matrix image = only.get();
            workspace.parallel(count, row -> cut.accept(image, row));
            return;
        }
        int size = images.shape().size();
        scratch.forEachBlock(count, workspace.blockRows(8L * size, size), (first, block) -> {
            images.compute(Arrays.copyOfRange(chosen, first, first + block[0].rows()), block[0]);
            for (int row = 0; row < block[0].rows(); row++) {
                cut.accept(block[0].row(row), first + row);
            }
        });
    }
}
