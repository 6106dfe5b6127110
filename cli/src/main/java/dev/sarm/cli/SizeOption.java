package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that sets the size of the images that a new model takes. */
final class SizeOption {
    @Option(
            names = "--size",
            split = "x",
            paramLabel = "HEIGHTxWIDTH",
            hideParamSyntax = true,
            description = "The size that picture files get (default: their median, shrunk to suit the recipe).")
    int @Nullable [] sides;

    DataReader applyTo(DataReader reader) {
        require(sides == null || sides.length <= 2, "--size takes HEIGHTxWIDTH, or one side");
        return sides == null ? reader : reader.pictureSize(sides[0], sides[sides.length - 1]);
    }
}
