package dev.sarm.bench;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.io.DataFiles;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.layer.PoolSpec;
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

    private static final List<Map.Entry<String, String>> SIZES = List.of(
            Map.entry("gemm", "2048³, resident"),
            Map.entry("forward-narrow", "10,000 images, 1→8→8, 7 × 7"),
            Map.entry("forward-wide", "10,000 images, 1→32→64, 5 × 5"),
            Map.entry("omp-small", "100,000 × 64, 256 atoms, `ormp` to 8"),
            Map.entry("omp-large", "10,000 × 784, 1,024 atoms, `ormp` to 30"),
            Map.entry("lasso", "100,000 × 64, 256 atoms"),
            Map.entry("learn", "256 atoms from 100,000 patches, online"),
            Map.entry("somp", "40,000 × 64 in groups of 8, 256 atoms, `ormp` to 16"),
            Map.entry("joint-lasso", "The same groups"),
            Map.entry("bounded-lasso", "40,000 × 64, 256 atoms, residual 0.3"),
            Map.entry("nmf", "10,000 × 784, rank 64"),
            Map.entry("arm-dense", "10,000 × 784, 1,024 atoms, k = 3"),
            Map.entry("arm-sparse", "The same, k = 10, 8% non-zero"),
            Map.entry("conv-large", "256 × 256, 64 filters, 50 steps"),
            Map.entry("conv-small", "1,000 × 28 × 28, 32 filters, 10 steps"),
            Map.entry("conv-learn", "Ten 256 × 256 pictures, 32 filters"),
            Map.entry("ecg-code", "216,000 × 2, 8 filters of 216"),
            Map.entry("ecg-learn", "The same"),
            Map.entry("denoise-barbara", "512 × 512, σ = 25"),
            Map.entry("denoise-house", "256 × 256, σ = 25"),
            Map.entry("inpaint-barbara", "512 × 512, half missing"),
            Map.entry("inpaint-house", "256 × 256, half missing"));

    static final List<String> NAMES = SIZES.stream().map(Map.Entry::getKey).toList();

    static String size(String name) {
        require(NAMES.contains(name), "unknown workload '%s'; there are %s", name, NAMES);
        return SIZES.get(NAMES.indexOf(name)).getValue();
    }

    /** Whether its peer is {@code restore.py}, and its inputs the pictures that that reads. */
    static boolean restores(String name) {
        return name.startsWith("denoise-") || name.startsWith("inpaint-");
    }

    /** Whether its peer and its inputs are those of {@code signals.py}. */
    static boolean isOnSignals(String name) {
        return name.startsWith("ecg-");
    }

    /** The workloads of {@code structured.py}, with the peer that it runs for each. */
    static final Map<String, String> STRUCTURED =
            Map.of("somp", "spams", "joint-lasso", "spams", "bounded-lasso", "spams", "nmf", "scikit-learn");

    /** The seconds, and the measures of quality under the peer's names for them. A learner runs until it has the peer's. */
    Map<String, Double> run(String name, Map<String, Double> peer) throws IOException {
        CodingWorkloads coding = new CodingWorkloads(Options.on(backend));
        ConvolutionalWorkloads convolutional = new ConvolutionalWorkloads(Options.on(backend));
        return switch (name) {
            case "gemm" -> Map.of("seconds", productSeconds(backend, GEMM_SIDE, Timed.WINDOW_SECONDS));
            case "forward-narrow" -> forward("narrow");
            case "forward-wide" -> forward("wide");
            case "omp-small" -> coding.pursuit(input("patches"), dictionary("patch_dictionary"), 8);
            case "omp-large" -> coding.pursuit(input("fashion"), dictionary("fashion_dictionary"), 30);
            case "lasso" -> coding.lasso(input("unit_patches"), dictionary("patch_dictionary"), 0.1);
            case "learn" ->
                coding.learn(input("patches"), dictionary("start_dictionary"), peer.getOrDefault("rmse", 0.0));
            case "somp" -> coding.simultaneous(firstPatches(), dictionary("patch_dictionary"), 8, 16);
            case "joint-lasso" ->
                coding.jointLasso(
                        firstPatches(), dictionary("patch_dictionary"), 8, 0.08, peer.getOrDefault("objective", 0.0));
            case "bounded-lasso" -> coding.boundedLasso(firstPatches(), dictionary("patch_dictionary"), 0.3);
            case "nmf" -> coding.factorize(input("fashion"), 64, peer.getOrDefault("rmse", 0.0));
            case "arm-dense" -> coding.arm(input("fashion"), dictionary("fashion_dictionary"), 0.1, 3);
            case "arm-sparse" -> coding.arm(input("fashion"), dictionary("fashion_dictionary"), 0.8, 10);
            case "conv-large" -> convolutional.code(input("large_images"), dictionary("large_filters"), 0.05, 3.5, 50);
            case "conv-small" -> convolutional.code(input("small_images"), dictionary("small_filters"), 0.1, 6, 10);
            case "conv-learn" ->
                convolutional.learn(
                        input("pictures"), dictionary("start_filters"), 0.1, peer.getOrDefault("objective", 0.0));
            case "ecg-code" -> ecg().code(dictionary("ecg_filters"));
            case "ecg-learn" -> ecg().learn(dictionary("ecg_filters"), peer.getOrDefault("objective", 0.0));
            case "denoise-barbara", "denoise-house" -> restoration(name).denoise(Restoration.KNOWN_SIGMA);
            case "inpaint-barbara", "inpaint-house" -> restoration(name).inpaint();
            default -> throw new InvalidInputException("unknown workload '" + name + "'; there are " + NAMES);
        };
    }

    private SignalWorkloads ecg() throws IOException {
        return new SignalWorkloads(input("ecg"), 0.3, Options.on(backend));
    }

    private Tensor firstPatches() throws IOException {
        return input("unit_patches").rows(0, 40_000);
    }

    private Restoration restoration(String name) {
        return new Restoration(
                inputs.resolve(name.substring(name.indexOf('-') + 1)).toString(), Options.on(backend));
    }

    private Dictionary dictionary(String name) throws IOException {
        return Dictionary.of(input(name));
    }

    private Tensor input(String name) throws IOException {
        return DataFiles.readTensor(inputs.resolve(name + ".npy"));
    }

    /** Resident operands and a given output, as in the peer. */
    static double productSeconds(Backend backend, int side, double windowSeconds) {
        try (Workspace workspace = backend.open()) {
            Random random = new Random(0);
            Matrix a = workspace.upload(Sampling.uniform(side, side, random));
            Matrix b = workspace.upload(Sampling.uniform(side, side, random));
            Matrix c = workspace.zeros(side, side);
            return Timed.of(
                            () -> {
                                workspace.gemm(Product.A_B, 1, a, b, 0, c);
                                return c;
                            },
                            windowSeconds)
                    .seconds();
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
