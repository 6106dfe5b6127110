package dev.sarm.cli;

import dev.sarm.learn.Options;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.tensor.Tensor;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "denoise",
        description = "Remove white noise from a picture.",
        footer = {
            "%nExamples:",
            "  sarm denoise noisy.png -o clean.png",
            "  sarm denoise scan.tif --sigma 25 -o clean.tif"
        })
final class DenoiseCommand extends RestoreCommand {
    @Option(
            names = "--sigma",
            paramLabel = "S",
            description = "The noise's deviation, on the picture's own scale of 255 or 65535 (default: estimated).")
    @Nullable
    Double sigma;

    @Override
    Tensor restore(Tensor pixels, Options options) {
        Denoiser denoiser = sigma == null ? Denoiser.estimatingSigma() : Denoiser.withSigma(sigma);
        Denoiser.Result result = stopwatch.time(() -> denoiser.denoise(pixels, options));
        report(
                "sigma",
                result.sigma(),
                String.format(Locale.ROOT, "sigma     %.2f%s", result.sigma(), sigma == null ? " (estimated)" : ""));
        return result.image();
    }
}
