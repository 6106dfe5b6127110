package dev.sarm.learn.coding;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.Tensor;

/**
 * A way to express signals in a dictionary. Coders are immutable. Each call opens and closes a workspace of its own;
 * for many small calls, {@link #prepare} keeps the dictionary resident.
 */
public abstract class Coder {
    Coder() {}

    /** Makes what the coder needs resident, for about so many signals. */
    abstract Encoder open(Workspace workspace, Dictionary dictionary, long expectedSignals, Progress progress);

    public final SparseCodes encode(Dictionary dictionary, Tensor signals) {
        return encode(dictionary, Samples.of(signals), Options.defaults());
    }

    public final SparseCodes encode(Dictionary dictionary, Samples signals, Options options) {
        try (Encoder encoder = prepare(dictionary, signals.count(), options)) {
            return encoder.encode(signals);
        }
    }

    public final Encoder prepare(Dictionary dictionary) {
        return prepare(dictionary, Options.defaults());
    }

    /** An encoder for any number of signals, which the caller must close. */
    public final Encoder prepare(Dictionary dictionary, Options options) {
        return prepare(dictionary, Long.MAX_VALUE, options);
    }

    /** An encoder that skips any preparation which would not pay over about so many signals. */
    public final Encoder prepare(Dictionary dictionary, long expectedSignals, Options options) {
        return options.backend()
                .handOver(workspace -> open(workspace, dictionary, expectedSignals, options.progress()));
    }
}
