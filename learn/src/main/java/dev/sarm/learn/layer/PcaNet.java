package dev.sarm.learn.layer;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.PatchRows;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * PCANet's two linear stages, hashing and histograms. Every first-stage map meets the same second bank; the signs of
 * its responses at a pixel make one number, and each block counts how often each number occurs.
 *
 * @param maps the filters of the first stage
 * @param bits the filters of the second
 * @param root whether to take the square root of each count
 */
record PcaNet(int size, int maps, int bits, FilterSource source, int block, int stride, boolean root, int patches)
        implements LayerSpec {
    /** A response below this share of the image's peak is rounding, whose sign would differ between backends. */
    private static final double ROUNDING = 1e-5;

    static PcaNet read(Settings settings) {
        int block = settings.withDefault("block", 7).integer("block", 1, 1024);
        return new PcaNet(
                settings.integer("size", 2, 63),
                settings.withDefault("maps", 8).integer("maps", 1, 256),
                settings.withDefault("bits", 8).integer("bits", 1, 16),
                settings.withDefault("filters", "pca").choice("filters", FilterSource.class),
                block,
                settings.withDefault("stride", (block + 1) / 2).integer("stride", 1, 1024),
                settings.withDefault("root", false).flag("root"),
                settings.withDefault("patches", 100_000).integer("patches", 1, 10_000_000));
    }

    @Override
    public int leastSide() {
        return size;
    }

    @Override
    public Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        try (Workspace scope = input.workspace().scope()) {
            PatchSample pixels = PatchSampler.sample(scope, input, labels, size, patches, source, random);
            Tensor first = bank(scope, pixels, maps, random, input.progress());
            Features responses = input.through(scope, firstStage(input.shape(), first));
            PatchSample planes = PatchSampler.sample(
                            scope, responses, labels, size, Math.ceilDiv(patches, maps), source, random)
                    .byChannel(scope, maps);
            return Map.of("filters", first, "second_filters", bank(scope, planes, bits, random, input.progress()));
        }
    }

    /** Filters that sum to zero, which is the same as removing each patch's mean. */
    private Tensor bank(Workspace scope, PatchSample sample, int count, Random random, Progress progress) {
        Matrix filters = source.filters(scope, sample.centred(scope), count, SphericalKMeans.ROUNDS, random, progress);
        Rows.centerEach(scope, filters);
        return scope.download(filters).reshape(count, size, size, filters.columns() / size / size);
    }

    private Layer firstStage(Shape image, Tensor filters) {
        Shape output = Shape.of(image.extent(0), image.extent(1), maps);
        return Layer.inBlocks(output, (long) size * output.size(), workspace -> {
            Matrix resident = workspace.upload(filters);
            return (scope, images) -> {
                Matrix scaled = scope.zeros(images.rows(), images.columns());
                Rows.divideBy(scope, Reduction.PEAK, images, scaled);
                return new PatchRows(scope, image, size, scaled)
                        .correlate(resident)
                        .reshape(images.rows(), output.size());
            };
        });
    }

    @Override
    public Layer build(Shape input, Weights weights) {
        PatchSampler.length(input, size);
        int height = input.extent(0);
        int width = input.extent(1);
        BlockHistograms histograms = new BlockHistograms(height, width, block, stride, 1 << bits, root);
        Convolution second = Convolution.of(
                Shape.of(height, width, 1),
                weights.get("second_filters", bits, size, size, 1),
                ROUNDING,
                Pooling.none(height, width));
        int pixels = height * width;
        int features = Shape.of(maps, histograms.size()).size();
        Layer hashing = new Routine(Shape.of(features), workspace -> {
            Transform respond = workspace.prepare(second);
            Matrix powers = workspace.row(
                    IntStream.range(0, bits).mapToDouble(bit -> 1 << bit).toArray());
            BlockPool scratch = new BlockPool(workspace, pixels, pixels * bits, pixels);
            return (in, out) -> scratch.use(maps, buffers -> {
                Matrix signs = buffers[1].reshape(maps * pixels, bits);
                for (int image = 0; image < in.rows(); image++) {
                    workspace.transpose(in.row(image).reshape(pixels, maps), buffers[0]);
                    respond.apply(buffers[0], buffers[1]);
                    workspace.map(Unary.STEP, buffers[1], buffers[1]);
                    workspace.gemm(Product.A_BT, 1, powers, signs, 0, buffers[2].reshape(1, maps * pixels));
                    workspace.upload(histograms.of(workspace.download(buffers[2])), out.row(image));
                }
            });
        });
        return firstStage(input, weights.get("filters", maps, size, size, input.extent(2)))
                .then(hashing);
    }

    @Override
    public Role role() {
        return Role.UNTUNABLE;
    }
}
