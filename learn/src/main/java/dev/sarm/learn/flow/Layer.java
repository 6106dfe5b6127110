package dev.sarm.learn.flow;

import dev.sarm.backend.BlockFunction;
import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Product;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * A fitted function of one sample.
 *
 * @param output the shape of its result
 * @param leastBlockRows how many samples it needs at once to run at full speed, such as to pay for reading large weights
 * @param preparation makes its weights resident in a workspace
 */
public record Layer(Shape output, int leastBlockRows, Function<Workspace, Transform> preparation) {
    /** A product with large weights needs this many rows to pay for reading them. */
    public static final int PRODUCT_ROWS = 192;

    public Layer(Shape output, Function<Workspace, Transform> preparation) {
        this(output, 1, preparation);
    }

    /** This layer followed by another, a few samples at a time, so that the results in between stay small. */
    public Layer then(Layer next) {
        return new Layer(next.output, Math.max(leastBlockRows, next.leastBlockRows), workspace -> {
            Transform first = preparation.apply(workspace);
            Transform second = next.preparation.apply(workspace);
            BlockPool between = new BlockPool(workspace, output.size());
            BiConsumer<Matrix, BiConsumer<Integer, Matrix>> chain = (out, fill) ->
                    between.forEachBlock(out.rows(), workspace.blockRows(output.size()), (start, middle) -> {
                        fill.accept(start, middle[0]);
                        second.apply(middle[0], out.rows(start, middle[0].rows()));
                    });
            Transform both = (in, out) ->
                    chain.accept(out, (start, middle) -> first.apply(in.rows(start, middle.rows()), middle));
            return first instanceof Intake intake
                    ? new Intake(
                            both,
                            (samples, positions, out) -> chain.accept(
                                    out,
                                    (start, middle) -> intake.reader()
                                            .read(
                                                    samples,
                                                    Arrays.copyOfRange(positions, start, start + middle.rows()),
                                                    middle)))
                    : both;
        });
    }

    /**
     * A layer whose working memory lasts for one block of samples.
     *
     * @param width about how many values it needs for each sample
     */
    public static Layer inBlocks(Shape output, long width, Function<Workspace, BlockFunction> preparation) {
        return new Layer(output, workspace -> {
            BlockFunction function = preparation.apply(workspace);
            return (in, out) -> workspace.mapBlocks(width, in, out, function);
        });
    }

    /** x Wᵀ + b, with a row of weights and an entry of the bias for each output. */
    public static Layer affine(Tensor weights, Tensor bias) {
        int outputs = bias.shape().size();
        return new Layer(Shape.of(outputs), workspace -> {
            Matrix residentWeights = workspace.upload(weights);
            Matrix residentBias = workspace.upload(bias.reshape(1, outputs));
            return (in, out) -> {
                workspace.gemm(Product.A_BT, 1, in, residentWeights, 0, out);
                workspace.zip(Binary.ADD, out, residentBias, out);
            };
        });
    }

    public static Layer of(Convolution convolution) {
        int pixels = convolution.input().extent(0) * convolution.input().extent(1);
        return new Layer(
                convolution.output(), Counts.pieces(PRODUCT_ROWS, pixels), workspace -> workspace.prepare(convolution));
    }
}
