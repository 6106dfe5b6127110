package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.Picture;
import dev.sarm.learn.Options;
import dev.sarm.learn.restore.Inpainter;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "inpaint",
        description = "Fill in a picture's missing pixels, scratches or overlaid text.",
        footer = {"%nExample:", "  sarm inpaint scratched.png --mask scratches.png -o whole.png"})
final class InpaintCommand extends RestoreCommand {
    @Option(
            names = "--mask",
            required = true,
            paramLabel = "IMAGE",
            description = "A picture of the same size, white where a pixel is missing.")
    Path mask;

    @Override
    Tensor restore(Tensor pixels, Options options) throws IOException {
        Inputs.requireOutput(output, mask);
        Tensor missing = Picture.read(mask).asMask();
        int count = missing.nonZeros();
        require(count > 0, "%s: the mask marks no pixel; it must be white where one is missing", mask);
        report("missing", count, "filled    " + count + " pixels");
        return Inputs.naming(mask, () -> stopwatch.time(() -> Inpainter.inpaint(pixels, missing, options)));
    }
}
