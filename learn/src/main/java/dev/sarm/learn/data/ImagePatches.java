package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The square patches of some images, by image and then by rows. They start a stride apart, and the last of each row and
 * column is flush with the border.
 */
public final class ImagePatches implements Samples {
    private final Samples images;
    private final int side;
    private final int stride;
    private final int height;
    private final int width;
    private final int channels;
    private final int across;
    private final int perImage;

    /** The images are (height, width) or (height, width, channels). */
    public ImagePatches(Samples images, int side, int stride) {
        Shape image = images.shape();
        require(
                side >= 1 && stride >= 1,
                "a patch's side and the stride must be at least 1, not %s and %s",
                side,
                stride);
        require(
                image.rank() == 2 || image.rank() == 3,
                "patches need images, (height, width) or (height, width, channels), but each sample is %s",
                image);
        this.images = images;
        this.side = side;
        this.stride = stride;
        height = image.extent(0);
        width = image.extent(1);
        channels = image.rank() == 3 ? image.extent(2) : 1;
        require(side <= Math.min(height, width), "patches of side %s do not fit an image of %s", side, image);
        across = places(width);
        perImage = places(height) * across;
        require(
                (long) perImage * images.count() <= Shape.MAX_SIZE,
                "there are more patches than the limit of %s; raise the stride",
                Shape.MAX_SIZE);
    }

    /** The patches of one image. */
    public static ImagePatches of(Tensor image, int side, int stride) {
        return new ImagePatches(Samples.of(image.reshape(image.shape().times(1).extents())), side, stride);
    }

    private int places(int extent) {
        return Math.ceilDiv(extent - side, stride) + 1;
    }

    public Samples images() {
        return images;
    }

    /** The patches of one image. */
    public int perImage() {
        return perImage;
    }

    @Override
    public int count() {
        return perImage * images.count();
    }

    @Override
    public Shape shape() {
        return images.shape().rank() == 3 ? Shape.of(side, side, channels) : Shape.of(side, side);
    }

    /** Where a patch starts among the values of its image. */
    private int corner(int position) {
        int top = (int) Math.min((long) (position % perImage / across) * stride, height - side);
        int left = (int) Math.min((long) (position % across) * stride, width - side);
        return (top * width + left) * channels;
    }

    private Tensor image(int position) {
        int index = Objects.checkIndex(position, count()) / perImage;
        return images instanceof TensorSamples held ? held.tensor().rows(index, 1) : images.read(new int[] {index});
    }

    /** The positions are visited in order, so that each image is read once. */
    @Override
    public Tensor read(int[] positions) {
        long[] order = new long[positions.length];
        Arrays.setAll(order, row -> (long) positions[row] << Integer.SIZE | row);
        Arrays.sort(order);
        Tensor first = image(positions.length == 0 ? 0 : positions[(int) order[0]]);
        int line = side * channels;
        return Tensor.build(first.dtype(), shape().times(positions.length), values -> {
            Buffer pixels = first.values();
            for (int i = 0; i < order.length; i++) {
                int row = (int) order[i];
                if (i > 0 && positions[row] / perImage != positions[(int) order[i - 1]] / perImage) {
                    pixels = image(positions[row]).values();
                }
                for (int y = 0, corner = corner(positions[row]); y < side; y++) {
                    Buffers.copy(pixels, corner + y * width * channels, values, (row * side + y) * line, line);
                }
            }
        });
    }

    /** One image from all its patches, each pixel being the mean of those that cover it. */
    public Tensor assemble(Tensor patches) {
        return assemble(batches -> batches.accept(patches));
    }

    /** As {@link #assemble(Tensor)}, for patches that {@code source} hands to its argument in order, a batch at a time. */
    public Tensor assemble(Consumer<Consumer<Tensor>> source) {
        require(
                stride <= side,
                "a stride of %s leaves gaps between patches of side %s, so they cannot be put back",
                stride,
                side);
        Sums sums = new Sums();
        source.accept(sums::add);
        return sums.mean();
    }

    private final class Sums {
        private final double[] totals = new double[images.shape().size()];
        private final int[] covers = new int[totals.length];
        private DType dtype = DType.FLOAT32;
        private int added;

        void add(Tensor batch) {
            int line = side * channels;
            require(
                    batch.shape().rowShape().size() == side * line
                            && batch.shape().extent(0) <= perImage - added,
                    "an image has %s patches of %s, which a batch of %s does not fit",
                    perImage,
                    shape(),
                    batch.shape());
            dtype = batch.dtype();
            double[] values = batch.toDoubleArray();
            for (int from = 0; from < values.length; added++) {
                for (int y = 0, at = corner(added); y < side; y++, at += width * channels, from += line) {
                    for (int x = 0; x < line; x++) {
                        totals[at + x] += values[from + x];
                        covers[at + x]++;
                    }
                }
            }
        }

        Tensor mean() {
            require(added == perImage, "an image has %s patches, not %s", perImage, added);
            Arrays.setAll(totals, at -> totals[at] / covers[at]);
            return Tensor.of(dtype, totals, images.shape().extents());
        }
    }
}
