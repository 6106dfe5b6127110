package dev.sarm.learn.coding;

import java.util.Collections;
import java.util.function.Consumer;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import java.util.List;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import dev.sarm.backend.Workspace;
/** Codes signals with a layer that runs a fixed number of iterations. */
final class DenseEncoder extends Encoder {
    private final Pipeline pipeline;

    DenseEncoder(Workspace workspace, Dictionary dictionary, Layer layer, Progress progress) {
        super(workspace, dictionary, progress);
        pipeline = new Pipeline(workspace, Shape.of(dictionary.dimension()), List.of(layer));
    }

    private Features codes(Samples signals) {
        MaskedSamples.requireNone(signals);
        dictionary.requireFits(signals.shape());
        return pipeline.over(signals, progress);
    }

    @Override
    public void encode(Samples signals, Consumer<SparseCodes> consumer) {
        encodeDense(signals, batch -> consumer.accept(new SparseCodes(SparseMatrix.of(batch), Collections.nCopies(batch.shape().extent(0), StopReason.ITERATIONS))));
    }

    @Override
    public void encodeDense(Samples signals, Consumer<Tensor> consumer) {
        codes(signals).stream(STAGE, consumer);
    }

    @Override
    public Tensor encodeDense(Samples signals) {
        return codes(signals).toTensor(STAGE);
    }
}
