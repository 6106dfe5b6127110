package dev.sarm.learn;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One candidate of a search, and how it did on the validation samples.
 *
 * @param settings the value of each choice, as JSON by name
 * @param balancedAccuracy the mean over the classes of the accuracy on each
 * @param leads whether it is the first, or replaced the best before it
 */
public record Trial(
        Map<String, String> settings,
        long correct,
        long samples,
        double balancedAccuracy,
        double seconds,
        boolean leads) {
    public Trial {
        settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
    }

    /** From 0 to 1. */
    public double accuracy() {
        return samples == 0 ? 0 : (double) correct / samples;
    }
}
