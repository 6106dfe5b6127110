package dev.sarm.learn.coding;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Codes signals with a layer that runs a fixed number of iterations. */
final class DenseEncoder extends Encoder {
    private final Function<Shape, Layer> layerFor;
    private final ByShape<Pipeline> pipelines;

    /** The function gives the layer for a shape of signal, or refuses that shape. */
    DenseEncoder(Workspace workspace, Dictionary dictionary, Function<Shape, Layer> layerFor, Progress progress) {
        super(workspace, dictionary, progress);
        this.layerFor = layerFor;
        pipelines = new ByShape<>(
                workspace, (scope, signal) -> new Pipeline(scope, signal, List.of(layerFor.apply(signal))));
    }

    @Override
    public Shape codeShape(Shape signal) {
        return layerFor.apply(signal).output();
    }

    private <R> R withCodes(Samples signals, Function<Features, R> work) {
        MaskedSamples.requireNone(signals);
        return pipelines.use(signals.shape(), pipeline -> work.apply(pipeline.over(signals, progress)));
    }

    @Override
    public void encode(Samples signals, Consumer<SparseCodes> consumer) {
        encodeDense(
                signals,
                batch -> consumer.accept(new SparseCodes(
                        SparseMatrix.of(batch),
                        Collections.nCopies(batch.shape().extent(0), StopReason.ITERATIONS))));
    }

    @Override
    public void encodeDense(Samples signals, Consumer<Tensor> consumer) {
        withCodes(signals, codes -> {
            codes.stream(STAGE, consumer);
            return codes;
        });
    }

    @Override
    public Tensor encodeDense(Samples signals) {
        return withCodes(signals, codes -> codes.toTensor(STAGE));
    }
}
