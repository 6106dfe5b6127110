package dev.sarm.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** What stays on the GPU, and what does not. */
class ResidenceTest {
    private final Backend cuda = Backends.get("cuda");
    private final Random random = new Random(1);

    @Test
    void samplesGoUpOnceAndComeDownOnceWhateverTheLayersAndIterations() {
        Shape image = Shape.of(9, 11, 1);
        Layer first = Layer.of(Convolution.of(image, bank(4, 1), 0.1, Pooling.none(9, 11)));
        Layer second = ConvArm.withLambda(0.01).iterations(7).asLayer(Dictionary.of(bank(6, 4)), first.output());
        Layer third = Arm.withLambda(0.01)
                .iterations(5)
                .asLayer(Dictionary.of(Sampling.uniform(20, second.output().size(), random)));
        Samples images = Samples.of(Sampling.uniform(30, image.size(), random).reshape(30, 9, 11, 1));
        try (Workspace workspace = cuda.open()) {
            Pipeline pipeline = new Pipeline(workspace, image, List.of(first, second, third));
            Tensor prepared = pipeline.over(images, Progress.NONE).toTensor("codes");
            long before = CudaBackend.card().gpu.traffic.transfers.sum();
            Tensor again = pipeline.over(images, Progress.NONE).toTensor("codes");
            assertThat(CudaBackend.card().gpu.traffic.transfers.sum() - before).isEqualTo(2);
            assertThat(again).isEqualTo(prepared);
            assertThat(again.nonZeros()).isPositive();
        }
    }

    private Tensor bank(int count, int channels) {
        return Sampling.uniform(count, 9 * channels, random).reshape(count, 3, 3, channels);
    }

    @Test
    void theCardHoldsOneBatchHoweverManySamplesThereAre() {
        assertThat(mostBytes(400_000)).isEqualTo(mostBytes(40_000));
    }

    private long mostBytes(int count) {
        AtomicLong most = new AtomicLong();
        AtomicLong rows = new AtomicLong();
        try (Encoder encoder =
                Arm.withLambda(0.1).prepare(Dictionary.of(Sampling.uniform(256, 2, random)), Options.on(cuda))) {
            encoder.encodeDense(Samples.of(Sampling.uniform(count, 2, random)), batch -> {
                most.accumulateAndGet(cuda.offHeapBytes(), Math::max);
                rows.addAndGet(batch.shape().extent(0));
            });
        }
        assertThat(rows).hasValue(count);
        return most.get();
    }
}
