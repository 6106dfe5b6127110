package dev.sarm.bench;

import dev.sarm.io.Picture;
import dev.sarm.learn.Options;
import dev.sarm.learn.restore.Denoiser;
import dev.sarm.learn.restore.Inpainter;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Denoising and inpainting of {@code NAME.png}, from {@code NAME_noisy.png} and {@code NAME_mask.png} beside it. */
record Restoration(String stem, Options options) {
    static final Denoiser KNOWN_SIGMA = Denoiser.withSigma(25);

    void printAll() throws IOException {
        print("denoise", denoise(KNOWN_SIGMA));
        print("denoise, sigma estimated", denoise(Denoiser.estimatingSigma()));
        print("inpaint", inpaint());
    }

    private static void print(String job, Map<String, Double> result) {
        System.out.printf(Locale.ROOT, "%-25s %.2f dB  %.3f s%n", job, result.get("psnr"), result.get("seconds"));
    }

    Map<String, Double> denoise(Denoiser denoiser) throws IOException {
        Tensor noisy = picture("_noisy").pixels();
        return score(Timed.of(() -> denoiser.denoise(noisy, options).image()));
    }

    Map<String, Double> inpaint() throws IOException {
        Tensor truth = picture("").pixels();
        Tensor missing = picture("_mask").asMask();
        return score(Timed.of(() -> Inpainter.inpaint(truth, missing, options)));
    }

    private Picture picture(String kind) throws IOException {
        return Picture.read(Path.of(stem + kind + ".png"));
    }

    private Map<String, Double> score(Timed<Tensor> timed) throws IOException {
        double[] expected = picture("").pixels().toDoubleArray();
        double[] found = timed.result().toDoubleArray();
        double error = IntStream.range(0, found.length)
                .mapToDouble(at -> Math.pow(Math.max(0, Math.min(255, found[at])) - expected[at], 2))
                .average()
                .orElseThrow();
        return Map.of("seconds", timed.seconds(), "psnr", 10 * Math.log10(255 * 255 / error));
    }
}
