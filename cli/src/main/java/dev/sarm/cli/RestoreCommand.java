package dev.sarm.cli;

import dev.sarm.io.Picture;
import dev.sarm.learn.Options;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that turns one picture into another of the same size and depth. */
abstract class RestoreCommand extends ComputingCommand {
    @Parameters(paramLabel = "IMAGE", description = "A PNG, JPEG, PGM, BMP, GIF or TIFF picture, grey or in colour.")
    Path input;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "IMAGE",
            description = "The picture to write, in the format of its ending.")
    Path output;

    abstract Tensor restore(Tensor pixels, Options options) throws IOException;

    @Override
    final void run(Options options) throws IOException {
        Inputs.requireOutput(output, input);
        Picture picture = Picture.read(input);
        picture.requireWritableAs(output);
        picture.with(restore(picture.pixels(), options)).write(output);
        reportOutput(output);
    }
}
