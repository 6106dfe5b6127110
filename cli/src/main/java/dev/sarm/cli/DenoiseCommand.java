package dev.sarm.cli;

import dev.sarm.io.Picture;
import dev.sarm.learn.Options;
import dev.sarm.learn.restore.Denoiser;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "denoise",
        description = "Remove noise from pictures.",
        footer = {
            "%nExamples:",
            "  sarm denoise noisy.png -o clean.png",
            "  sarm denoise scan.tif --sigma 25 -o clean.tif",
            "  sarm denoise photos/ --effort best -o clean/"
        })
final class DenoiseCommand extends RestoreCommand {
    @Option(
            names = "--sigma",
            paramLabel = "S",
            description =
                    "The deviation of white noise, on the picture's own scale (default: a camera's noise, estimated).")
    @Nullable
    Double sigma;

    @Option(
            names = "--effort",
            paramLabel = "LEVEL",
            description = "normal (the default), or best, which is slower and a little better.")
    Denoiser.Effort effort = Denoiser.Effort.NORMAL;

    private final List<Double> sigmas = new ArrayList<>();

    @Override
    List<Picture> restore(Path file, List<Picture> pages, Options options) {
        Denoiser denoiser = (sigma == null ? Denoiser.estimatingSigma() : Denoiser.withSigma(sigma)).withEffort(effort);
        List<Picture> clean = new ArrayList<>();
        for (Picture page : pages) {
            Denoiser.Result result =
                    Inputs.naming(file, () -> stopwatch.time(() -> denoiser.denoise(page.pixels(), options)));
            sigmas.add(result.sigma());
            clean.add(page.with(result.image()));
        }
        return clean;
    }

    @Override
    void summarize() {
        double mean = sigmas.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        String origin = sigma != null
                ? ""
                : sigmas.size() == 1 ? " (estimated)" : " (the mean of " + sigmas.size() + " estimates)";
        report(
                "sigma",
                sigma == null ? mean : sigma,
                String.format(Locale.ROOT, mean >= 1 ? "sigma     %.2f%s" : "sigma     %.3g%s", mean, origin));
        if (sigmas.size() > 1) {
            report("sigmas", sigmas);
        }
    }
}
