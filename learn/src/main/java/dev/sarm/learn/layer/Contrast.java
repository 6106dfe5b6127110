package dev.sarm.learn.layer;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/**
 * Contrast normalisation: z / (‖z‖ + c)^power for the channels z of each pixel, and perhaps a square root after it.
 *
 * @param floor c, as a share of the mean norm; it keeps the noise of flat regions weak
 */
record Contrast(double power, double floor, boolean root) implements LayerSpec {
    private static final int SAMPLE_PIXELS = 4000;

    /** As a share of the floor, in the result's units. A plain root would magnify the rounding of flat regions. */
    private static final double ROOT_OFFSET = 1e-3;

    static Contrast read(Settings settings) {
        return new Contrast(
                settings.withDefault("power", 0.7).number("power", 0, 1),
                settings.withDefault("floor", 0.3).number("floor", 1e-4, 1e4),
                settings.withDefault("root", false).flag("root"));
    }

    @Override
    public int leastSide() {
        return 1;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            Matrix pixels = PatchSampler.sample(scope, input, labels, 1, SAMPLE_PIXELS, FilterSource.PCA, random)
                    .rows();
            return Map.of("floor", Weights.of(floorFor(scope, pixels, floor)));
        }
    }

    /** A share of the mean norm of some rows, or 1 if all are blank. */
    static double floorFor(Workspace scope, Matrix rows, double share) {
        double mean = Arrays.stream(Rows.norms(scope, rows)).average().orElseThrow();
        return mean > 0 ? share * mean : 1;
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        return new Normalization(input, PatchSampler.length(input, 1), weights.number("floor"), power, root);
    }

    private record Normalization(Shape output, int channels, double floor, double power, boolean root) implements Node {
        private double rootOffset() {
            return ROOT_OFFSET * StrictMath.pow(floor, 1 - power);
        }

        @Override
        public Term formula(Term rows) {
            Term pixels = rows.rows(channels);
            Term scaled = pixels.times(
                    pixels.reduce("ReduceL2", 1).plus(Term.of(floor)).apply("Pow", Term.of(-power)));
            return (root
                            ? scaled.dividedBy(scaled.apply("Abs")
                                    .plus(Term.of(rootOffset()))
                                    .apply("Sqrt"))
                            : scaled)
                    .rows(output.size());
        }

        @Override
        public Transform prepare(Workspace workspace) {
            int pixels = output.size() / channels;
            Matrix offset = workspace.row(floor);
            Optional<Matrix> rootOffset = Optional.of(workspace.row(rootOffset()));
            BlockPool scratch = new BlockPool(workspace, pixels, root ? output.size() : 1);
            return (in, out) ->
                    scratch.forEachBlock(in.rows(), workspace.blockRows(output.size()), (first, buffers) -> {
                        int count = buffers[0].rows();
                        Matrix codes = in.rows(first, count).reshape(count * pixels, channels);
                        Matrix factors = buffers[0].reshape(count * pixels, 1);
                        workspace.reduceRows(Reduction.NORM, codes, factors);
                        workspace.zip(Binary.ADD, buffers[0], offset, buffers[0]);
                        workspace.map(Unary.LOG, buffers[0], buffers[0]);
                        workspace.addScaled(-power, buffers[0], 0, buffers[0]);
                        workspace.map(Unary.EXP, buffers[0], buffers[0]);
                        Matrix result = out.rows(first, count);
                        workspace.zip(Binary.MULTIPLY, codes, factors, result.reshape(count * pixels, channels));
                        if (root) {
                            Rows.takeSignedRoot(workspace, result, rootOffset, buffers[1]);
                        }
                    });
        }
    }
}
