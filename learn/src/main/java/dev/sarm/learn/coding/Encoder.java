package dev.sarm.learn.coding;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A {@link Coder} with its dictionary resident on a backend. Many threads may use it until it is closed. */
public abstract class Encoder implements AutoCloseable {
    static final String STAGE = "encode";

    final Workspace workspace;
    final Dictionary dictionary;
    final Progress progress;

    Encoder(Workspace workspace, Dictionary dictionary, Progress progress) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.progress = progress;
    }

    /** The shape of one signal's code. Refuses a shape of signal that does not suit the dictionary. */
    public abstract Shape codeShape(Shape signal);

    /** Hands out the codes in order, a batch of signals at a time, for more signals than fit in memory. */
    public abstract void encode(Samples signals, Consumer<SparseCodes> consumer);

    /** As {@link #encode(Samples, Consumer)}, with the zeros written out. */
    public abstract void encodeDense(Samples signals, Consumer<Tensor> consumer);

    /** One {@link #codeShape code} for each signal, with the zeros written out. */
    public abstract Tensor encodeDense(Samples signals);

    public final SparseCodes encode(Tensor signals) {
        return encode(Samples.of(signals));
    }

    public final SparseCodes encode(Samples signals) {
        List<SparseCodes> batches = new ArrayList<>();
        encode(signals, batches::add);
        return batches.isEmpty()
                ? new SparseCodes(
                        SparseMatrix.of(Tensor.build(
                                workspace.dtype(), codeShape(signals.shape()).times(0), none -> {})),
                        List.of())
                : SparseCodes.concat(batches);
    }

    @Override
    public final void close() {
        workspace.close();
    }
}
