package dev.sarm.learn.restore;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;

/**
 * Removes noise by filtering groups of similar patches, each in the few directions in which its patches differ.
 * Immutable.
 */
public final class Denoiser {
    private final OptionalDouble sigma;
    private final Effort effort;

    /** How much time to spend. */
    public enum Effort {
        /** Two passes. */
        NORMAL,
        /** Eight passes with a wider search. */
        BEST
    }

    private Denoiser(OptionalDouble sigma, Effort effort) {
        this.sigma = sigma;
        this.effort = effort;
    }

    /** For white noise of this deviation, in the image's own units and before any clipping. */
    public static Denoiser withSigma(double sigma) {
        CodingProblem.requireNonNegative("sigma", sigma);
        return new Denoiser(OptionalDouble.of(sigma), Effort.NORMAL);
    }

    /** For noise that is estimated from each image. It may differ between channels, vary with brightness and be smoothed. */
    public static Denoiser estimatingSigma() {
        return new Denoiser(OptionalDouble.empty(), Effort.NORMAL);
    }

    public Denoiser withEffort(Effort newEffort) {
        return new Denoiser(sigma, Objects.requireNonNull(newEffort));
    }

    /**
     * A denoised image.
     *
     * @param image in float32, of the shape that was given
     * @param sigma the deviation that was given, or the root mean square of the estimated noise
     */
    public record Result(Tensor image, double sigma) {}

    public Result denoise(Tensor image) {
        return denoise(image, Options.defaults());
    }

    /** Denoises an image of (height, width) or (height, width, channels). */
    public Result denoise(Tensor image, Options options) {
        Planes whole = Planes.of(image, NoiseSpectrum.SIDE);
        whole.requireFinite();
        double deviation = denoise(whole.informative(), options);
        return new Result(whole.toTensor(image.shape()), deviation);
    }

    /** Works in place, and returns the noise's deviation. */
    private double denoise(Planes image, Options options) {
        try (Workspace workspace = options.backend().open()) {
            List<Clipping> clippings =
                    Arrays.stream(image.values).map(Clipping::of).toList();
            if (sigma.isPresent()) {
                if (sigma.getAsDouble() > 0 && !clippings.isEmpty()) {
                    remove(workspace, image, Noise.white(sigma.getAsDouble(), clippings), options);
                }
                return sigma.getAsDouble();
            }
            Optional<BlockSample> sample = BlockSample.of(workspace, image, clippings, new Random(options.seed()));
            if (sample.isEmpty()) {
                return 0;
            }
            Noise noise = NoiseEstimator.estimate(workspace, sample.get());
            remove(workspace, sample.get().image, noise, options);
            return noise.sigma();
        }
    }

    private void remove(Workspace workspace, Planes image, Noise noise, Options options) {
        image.assign(new Regions(workspace, image, noise).denoise(effort, options.progress()));
    }
}
