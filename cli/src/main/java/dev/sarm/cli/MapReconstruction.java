package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.Options;
import dev.sarm.learn.coding.ConvCoder;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How convolutional codes turn back into images or volumes.
 *
 * @param maps the shape of one sample's codes
 */
record MapReconstruction(Dictionary filters, ConvCoder coder, Samples codes, Shape maps, Shape signal, Options options)
        implements Reconstruction.Synthesis {
    /** A sparse file holds each sample's codes flat, so their shape then comes from the originals. */
    static MapReconstruction of(
            Dictionary filters,
            Samples codes,
            Optional<Samples> originals,
            int axes,
            Boundary boundary,
            Options options) {
        Shape stored = codes.shape();
        require(
                originals.isPresent() || stored.rank() == axes + 1,
                "each code is %s, which does not tell the size of a sample along %s axes; give the DATA that was coded",
                stored,
                axes);
        Shape filter = filters.atoms().shape().rowShape();
        Shape signal = originals
                .map(Samples::shape)
                .orElseGet(() -> filter.rank() > axes
                        ? Extents.of(stored, axes).shape(axes, filter.extent(axes))
                        : Extents.of(stored, axes).shape(axes));
        Shape maps = FilterBank.of(filters.atoms(), signal, axes, boundary).codes();
        require(
                stored.equals(maps) || stored.equals(Shape.of(maps.size())),
                "each code is %s, but %s filters on samples of %s have codes of %s",
                stored,
                filters.size(),
                signal,
                maps);
        return new MapReconstruction(
                filters, ConvLasso.withLambda(0).axes(axes).boundary(boundary), codes, maps, signal, options);
    }

    @Override
    public int batch() {
        return Math.ceilDiv(Reconstruction.BATCH_VALUES, maps.size());
    }

    @Override
    public Supplier<Tensor> read(int[] positions) {
        Tensor batch =
                codes.readFinite(positions).reshape(maps.times(positions.length).extents());
        return () -> coder.reconstruct(filters, batch, options);
    }
}
