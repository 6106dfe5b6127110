package dev.sarm.io.picture;

import dev.sarm.io.SampleType;
import java.util.Optional;

/**
 * What a file says of one of its pictures, and its decoder does not.
 *
 * @param index the decoder's number for it
 * @param measured the type of samples that are not brightness
 * @param bands how many samples a pixel has, or 0 if the decoder can be trusted with that
 * @param stretch the factor that brings the samples to their type's range
 * @param lossy whether its compression changed its values
 */
record Page(
        int index, PictureMetadata metadata, Optional<SampleType> measured, int bands, double stretch, boolean lossy) {
    static Page only(PictureMetadata metadata, double stretch, boolean lossy) {
        return new Page(0, metadata, Optional.empty(), 0, stretch, lossy);
    }
}
