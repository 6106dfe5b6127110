package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.io.DataFiles;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.support.Json;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Our side of {@code gpu/baselines.py}. It prints a JSON line for each workload, and leaves some codes to be scored. */
public final class GpuWorkloads {
    private static final int SCORED_VALUES = 1 << 24;
    private static final double WARM_UP_WINDOW_SECONDS = 0.1;

    private final Backend backend = Backend.named("cuda");
    private final Path folder;

    private GpuWorkloads(Path folder) {
        this.folder = folder;
    }

    /** The one argument is the folder of inputs. */
    public static void main(String[] arguments) throws IOException {
        GpuWorkloads workloads = new GpuWorkloads(Path.of(arguments[0]));
        workloads.pursuit("omp-small", "patches", 8);
        workloads.pursuit("omp-large", "fashion", 30);
        workloads.arm();
        workloads.convolutional(
                "conv-large", "pictures", ConvArm.withLambda(0.05).rho(3.5).iterations(49));
        workloads.convolutional(
                "conv-small", "thumbnails", ConvArm.withLambda(0.1).rho(6).iterations(9));
    }

    private void pursuit(String name, String input, int sparsity) throws IOException {
        CodingProblem problem = new CodingProblem.Pursuit(false, sparsity, 0);
        run(
                name,
                input,
                Omp.withSparsity(sparsity),
                Encoder::encode,
                (dictionary, signal) -> new Routine(
                        Shape.of(dictionary.size()),
                        workspace -> workspace
                                .sparse()
                                .prepare(problem, workspace.upload(dictionary.atoms()), Long.MAX_VALUE)::encodeInto));
    }

    private void arm() throws IOException {
        Arm arm = Arm.withLambda(0.1).iterations(3);
        run("arm-dense", "fashion", arm, Encoder::encodeDense, (dictionary, signal) -> arm.asLayer(dictionary));
    }

    private void convolutional(String name, String input, ConvArm arm) throws IOException {
        ConvArm circular = arm.boundary(Boundary.CIRCULAR);
        run(name, input, circular, Encoder::encodeDense, circular::asLayer);
    }

    private void run(
            String name,
            String input,
            Coder coder,
            BiFunction<Encoder, Samples, Object> toHeap,
            BiFunction<Dictionary, Shape, Layer> asLayer)
            throws IOException {
        Tensor signals = DataFiles.readTensor(folder.resolve(input + ".npy"));
        Dictionary dictionary = Dictionary.of(DataFiles.readTensor(folder.resolve(input + "_atoms.npy")));
        double resident = resident(
                name, signals, asLayer.apply(dictionary, signals.shape().rowShape()));
        try (Encoder encoder = coder.prepare(dictionary, Options.on(backend))) {
            double whole = best(() -> toHeap.apply(encoder, Samples.of(signals)));
            System.out.println(Json.line(Map.of("workload", name, "resident", resident, "transferred", whole)));
        }
    }

    private double resident(String name, Tensor signals, Layer layer) throws IOException {
        try (Workspace workspace = backend.open()) {
            Transform transform = layer.prepare(workspace);
            Matrix in = workspace.upload(signals);
            Matrix codes = workspace.zeros(in.rows(), layer.output().size());
            double seconds = best(() -> {
                transform.apply(in, codes);
                return workspace.download(codes.row(0).columns(0, 1)); // Waits for the card.
            });
            DataFiles.writeNpy(
                    workspace.download(codes.rows(0, SCORED_VALUES / codes.columns())),
                    folder.resolve(name + "_codes.npy"));
            return seconds;
        }
    }

    private static double best(Supplier<Object> job) {
        return Timed.of(job, WARM_UP_WINDOW_SECONDS).seconds();
    }
}
