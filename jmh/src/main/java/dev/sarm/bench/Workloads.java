package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.io.DataFiles;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.layer.PoolSpec;
import dev.sarm.learn.support.Progress;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Product;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Our side of each workload of {@code peers.py}, on the inputs that it writes. */
final class Workloads {
    private static final int GEMM_SIDE = 2048;

    private final Path inputs;
    private final Backend backend;

    Workloads(Path inputs, Backend backend) {
        this.inputs = inputs;
        this.backend = backend;
    }

    static final List<String> NAMES = List.of(
            "gemm",
            "forward-narrow",
            "forward-wide",
            "omp-small",
            "omp-large",
            "lasso",
            "learn",
            "arm-dense",
            "arm-sparse",
            "conv-large",
            "conv-small",
            "conv-learn");

    /** The seconds, and the measures of quality under the peer's names for them. A learner runs until it has the peer's. */
    Map<String, Double> run(String name, Map<String, Double> peer) throws IOException {
        CodingWorkloads coding = new CodingWorkloads(Options.on(backend));
        ConvolutionalWorkloads convolutional = new ConvolutionalWorkloads(Options.on(backend));
        return switch (name) {
            case "gemm" -> gemm();
            case "forward-narrow" -> forward("narrow");
            case "forward-wide" -> forward("wide");
            case "omp-small" -> coding.pursuit(input("patches"), dictionary("patch_dictionary"), 8);
            case "omp-large" -> coding.pursuit(input("fashion"), dictionary("fashion_dictionary"), 30);
            case "lasso" -> coding.lasso(input("unit_patches"), dictionary("patch_dictionary"), 0.1);
            case "learn" ->
                coding.learn(input("patches"), dictionary("start_dictionary"), peer.getOrDefault("rmse", 0.0));
            case "arm-dense" -> coding.arm(input("fashion"), dictionary("fashion_dictionary"), 0.1, 3);
            case "arm-sparse" -> coding.arm(input("fashion"), dictionary("fashion_dictionary"), 0.8, 10);
            case "conv-large" -> convolutional.code(input("large_images"), dictionary("large_filters"), 0.05, 3.5, 50);
            case "conv-small" -> convolutional.code(input("small_images"), dictionary("small_filters"), 0.1, 6, 10);
            case "conv-learn" ->
                convolutional.learn(
                        input("pictures"), dictionary("start_filters"), 0.1, peer.getOrDefault("objective", 0.0));
            default -> throw new InvalidInputException("unknown workload '" + name + "'; there are " + NAMES);
        };
    }

    private Dictionary dictionary(String name) throws IOException {
        return Dictionary.of(input(name));
    }

    private Tensor input(String name) throws IOException {
        return DataFiles.readTensor(inputs.resolve(name + ".npy"));
    }

    /** Resident operands and a given output, as in the peer. */
    private Map<String, Double> gemm() {
        try (Workspace workspace = backend.open()) {
            Random random = new Random(0);
            Matrix a = workspace.upload(Sampling.uniform(GEMM_SIDE, GEMM_SIDE, random));
            Matrix b = workspace.upload(Sampling.uniform(GEMM_SIDE, GEMM_SIDE, random));
            Matrix c = workspace.zeros(GEMM_SIDE, GEMM_SIDE);
            double seconds = Timed.of(() -> {
                        workspace.gemm(Product.A_B, 1, a, b, 0, c);
                        return c;
                    })
                    .seconds();
            return Map.of("seconds", seconds, "gflops", 2 * Math.pow(GEMM_SIDE, 3) / seconds / 1e9);
        }
    }

    /** From heap images to heap features, with the filters prepared beforehand, as the peer compiles its network. */
    private Map<String, Double> forward(String size) throws IOException {
        Tensor images = input("fashion");
        Shape first = Shape.of(28, 28, 1);
        Shape shape = first;
        List<Layer> layers = new ArrayList<>();
        for (String stage : List.of("_first", "_second")) {
            Pooling pooling = new PoolSpec(PoolSpec.Method.MAX, false, 2).windows(shape.extent(0), shape.extent(1));
            Layer layer = Layer.of(Convolution.of(shape, input(size + stage), 0.01, pooling));
            layers.add(layer);
            shape = layer.output();
        }
        try (Workspace workspace = backend.open()) {
            Features features = new Pipeline(workspace, first, layers).over(Samples.of(images), Progress.NONE);
            Timed<Tensor> timed = Timed.of(() -> features.toTensor("forward"));
            return Map.of(
                    "seconds",
                    timed.seconds(),
                    "mean",
                    Arrays.stream(timed.result().toDoubleArray()).average().orElseThrow());
        }
    }
}
