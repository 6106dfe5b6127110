package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.tensor.Tensor;
import java.util.List;

/** The orthonormal DCT. Across red, green and blue it gives brightness and two differences, and leaves white noise white. */
final class Cosines {
    private Cosines() {}

    static double at(int frequency, int position, int length) {
        return Math.sqrt((frequency == 0 ? 1.0 : 2.0) / length)
                * Math.cos(Math.PI * frequency * (position + 0.5) / length);
    }

    /** A row for each frequency of a square block, and a column for each pixel. */
    static Tensor ofBlock(int side) {
        double[] line = Tensor.table(side, side, (k, x) -> at(k, x, side)).toDoubleArray();
        return Tensor.table(
                side * side,
                side * side,
                (k, x) -> line[k / side * side + x / side] * line[k % side * side + x % side]);
    }

    /** out = one component of the channels. */
    static void component(Workspace workspace, List<Matrix> channels, int component, Matrix out) {
        for (int channel = 0; channel < channels.size(); channel++) {
            workspace.addScaled(
                    at(component, channel, channels.size()), channels.get(channel), channel == 0 ? 0 : 1, out);
        }
    }

    /** out = one channel of the components. */
    static void channel(Workspace workspace, List<Matrix> components, int channel, Matrix out) {
        for (int component = 0; component < components.size(); component++) {
            workspace.addScaled(
                    at(component, channel, components.size()), components.get(component), component == 0 ? 0 : 1, out);
        }
    }
}
