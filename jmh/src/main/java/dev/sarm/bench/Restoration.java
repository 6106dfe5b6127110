package dev.sarm.bench;

import dev.sarm.io.Picture;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.learn.restore.Inpainter;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;

/** Denoising and inpainting of {@code NAME.png}, from {@code NAME_noisy.png} and {@code NAME_mask.png} beside it. */
final class Restoration {
    private static final double SIGMA = 25;

    private Restoration() {}

    static void run(String stem) throws IOException {
        Tensor truth = Picture.read(Path.of(stem + ".png")).pixels();
        Tensor noisy = Picture.read(Path.of(stem + "_noisy.png")).pixels();
        Tensor missing = Picture.read(Path.of(stem + "_mask.png")).asMask();
        print(
                "denoise",
                truth,
                Timed.of(() -> Denoiser.withSigma(SIGMA).denoise(noisy).image()));
        print(
                "denoise, sigma estimated",
                truth,
                Timed.of(() -> Denoiser.estimatingSigma().denoise(noisy).image()));
        print("inpaint", truth, Timed.of(() -> Inpainter.inpaint(truth, missing)));
    }

    private static void print(String job, Tensor truth, Timed<Tensor> timed) {
        double[] expected = truth.toDoubleArray();
        double[] found = timed.result().toDoubleArray();
        double error = IntStream.range(0, found.length)
                .mapToDouble(at -> Math.pow(Math.max(0, Math.min(255, found[at])) - expected[at], 2))
                .average()
                .orElseThrow();
        System.out.printf(
                Locale.ROOT, "%-25s %.2f dB  %.3f s%n", job, 10 * Math.log10(255 * 255 / error), timed.seconds());
    }
}
