package dev.sarm.learn.restore;

import java.util.Collections;
import java.util.List;

/**
 * A picture's noise. Once each channel is stabilised, and the channels are turned into their {@link Cosines}
 * components, the noise of each component is the same everywhere.
 *
 * @param stabilizers one for each channel
 * @param spectra one for each component
 * @param sigma the root mean square of the noise, in the picture's own units
 */
record Noise(List<Stabilizer> stabilizers, List<NoiseSpectrum> spectra, double sigma) {
    /** Of one strength, but for clipping. */
    static Noise white(double sigma, List<Clipping> clippings) {
        NoiseCurve curve = NoiseCurve.constant(sigma * sigma);
        return new Noise(
                clippings.stream()
                        .map(clipping -> Stabilizer.of(curve, clipping))
                        .toList(),
                Collections.nCopies(clippings.size(), NoiseSpectrum.white(1)),
                sigma);
    }
}
