package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.learn.data.Samples;

/**
 * A prepared layer that, at the start of a pipeline, reads the samples as they are stored. It thereby keeps what a dense
 * block in the workspace's precision would lose: their sparsity, or their last digits.
 */
public record Intake(Transform transform, Reader reader) implements Transform {
    /** Writes the layer's output for the samples at some positions. */
    public interface Reader {
        void read(Samples samples, int[] positions, Matrix out);
    }

    @Override
    public void apply(Matrix in, Matrix out) {
        transform.apply(in, out);
    }
}
