package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.CodeStep;
import dev.sarm.backend.Region;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.flow.Routine;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;

/**
 * A coder of images by convolution. The dictionary is (filters, height, width, channels), and each image gets codes of
 * (height, width, filters). A single channel may be left out. Along three axes, all of these have a depth before the height.
 */
public abstract class ConvCoder extends Coder {
    final double lambda;
    final boolean signed;
    final Boundary boundary;
    final int axes;

    ConvCoder(double lambda, boolean signed, Boundary boundary, int axes) {
        CodingProblem.requireNonNegative("lambda", lambda);
        this.lambda = lambda;
        this.signed = signed;
        this.boundary = boundary;
        this.axes = axes;
    }

    final FilterBank bank(Dictionary filters, Shape image) {
        return FilterBank.of(filters.atoms(), image, axes, boundary);
    }

    static double checkedRho(double rho) {
        require(rho > 0 && Double.isFinite(rho), "rho must be a finite number above 0, not %s", rho);
        return rho;
    }

    /** (images, height, width, filters), with the zeros written out. */
    public final Tensor encodeDense(Dictionary filters, Samples images, Options options) {
        try (Encoder encoder = prepare(filters, options)) {
            return encoder.encodeDense(images);
        }
    }

    /** The images that codes of (images, height, width, filters) stand for, under this coder's borders. */
    public final Tensor reconstruct(Dictionary filters, Tensor codes, Options options) {
        Shape shape = codes.shape();
        require(axes > 1, "along one axis, give the codes as a Recording");
        require(
                shape.rank() == axes + 2 && shape.extent(axes + 1) == filters.size(),
                "codes for %s filters must be (%s, height, width, %s), not %s",
                filters.size(),
                axes == 3 ? "volumes, depth" : "images",
                filters.size(),
                shape);
        Shape atom = filters.atoms().shape().rowShape();
        Extents pixels = Extents.of(shape.rowShape(), axes);
        Shape image = atom.rank() == axes + 1 ? pixels.shape(axes, atom.extent(axes)) : pixels.shape(axes);
        FilterBank bank = bank(filters, image);
        Layer synthesis = new Routine(image, workspace -> {
            CodeStep step = workspace.convolutional().prepareStep(bank);
            BlockPool scratch =
                    new BlockPool(workspace, bank.canvas().size(), bank.canvas().size(), 2);
            // With no drive and no threshold, a step leaves the codes as they are.
            return (in, out) -> scratch.use(in.rows(), buffers -> {
                step.apply(buffers[0], 0, true, in, buffers[1], buffers[2]);
                Region.image(bank).take(workspace, buffers[1], out);
            });
        });
        try (Workspace workspace = options.backend().open()) {
            return new Pipeline(workspace, shape.rowShape(), List.of(synthesis))
                    .over(Samples.of(codes), options.progress())
                    .toTensor("reconstruct");
        }
    }
}
