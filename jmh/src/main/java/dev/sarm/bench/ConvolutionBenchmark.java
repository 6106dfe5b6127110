package dev.sarm.bench;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.learn.layer.PoolSpec;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Random;
import org.openjdk.jmh.annotations.Param;

/** Convolution with 2 × 2 max-pooling, of images x height x width x channels x side x filters. */
public class ConvolutionBenchmark extends OnBackend {
    @Param({
        "256x28x28x1x7x8",
        "256x14x14x8x7x8",
        "256x14x14x16x3x256",
        "256x14x14x32x5x64",
        "4x251x257x3x3x16",
        "4x61x47x128x3x128"
    })
    String size;

    @Override
    Runnable prepare() {
        int[] n = sizes(size);
        Shape input = Shape.of(n[1], n[2], n[3]);
        Tensor filters =
                Sampling.uniform(n[5], n[4] * n[4] * n[3], new Random(1)).reshape(n[5], n[4], n[4], n[3]);
        Convolution convolution =
                Convolution.of(input, filters, 0.01, new PoolSpec(PoolSpec.Method.MAX, false, 2).windows(n[1], n[2]));
        Transform transform = workspace.prepare(convolution);
        Matrix images = random(n[0], input.size());
        Matrix out = workspace.zeros(n[0], convolution.output().size());
        return () -> transform.apply(images, out);
    }
}
