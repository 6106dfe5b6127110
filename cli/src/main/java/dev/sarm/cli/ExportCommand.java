package dev.sarm.cli;

import dev.sarm.io.ModelFile;
import dev.sarm.io.OnnxFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "export",
        description = "Write a model as ONNX, to run it with no JVM.",
        footer = {"%nExample:", "  sarm export model.sarm -o model.onnx"})
final class ExportCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "MODEL", description = "A model file.")
    Path model;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE.onnx",
            description = "The file to write.")
    Path output;

    @Override
    public Integer call() throws IOException {
        Inputs.requireOutput(output, model);
        OnnxFile.write(ModelFile.load(model), output).forEach(spec.commandLine().getErr()::println);
        return 0;
    }
}
