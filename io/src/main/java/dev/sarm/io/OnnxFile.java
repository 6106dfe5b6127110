package dev.sarm.io;

import dev.sarm.io.onnx.OnnxGraph;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Classifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Exports models to ONNX, so that they run with no JVM. */
public final class OnnxFile {
    private OnnxFile() {}

    /**
     * Writes a graph of standard operators. It takes {@code input}, a batch of samples as the model reads them, and for
     * photographs also {@code aspect_ratio}. It gives {@code scores}, {@code probabilities} and {@code label}.
     *
     * @return a line for each input and output, with its name, type and shape
     * @throws dev.sarm.tensor.InvalidInputException if a layer or the head cannot be exported, which it names
     */
    public static List<String> write(Classifier model, Path file) throws IOException {
        OnnxGraph graph = new OnnxGraph(model);
        AtomicFile.write(file, graph::writeTo);
        return graph.signature();
    }
}
