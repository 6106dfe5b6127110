package dev.sarm.io.support;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import java.util.List;

/**
 * What a data file holds.
 *
 * @param labels are read only when asked for, and then name what is wrong if there are none
 * @param identifiers of a table's rows, if it has any and they were asked for
 */
public record Contents(Samples samples, Reading.Step<Found> labels, List<String> identifiers) {
    /** Labels, and the column, array or other place that they were taken from. */
    public record Found(Labels labels, String place) {}

    public Contents(Samples samples, Reading.Step<Found> labels) {
        this(samples, labels, List.of());
    }

    /** For a format whose labels have one place. */
    public Contents(Samples samples, String place, Reading.Step<Labels> labels) {
        this(samples, () -> new Found(labels.run(), place));
    }
}
