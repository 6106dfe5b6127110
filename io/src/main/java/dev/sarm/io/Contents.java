package dev.sarm.io;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import java.util.List;

/**
 * What a data file holds.
 *
 * @param labels are read only when asked for, and then name what is wrong if there are none
 * @param identifiers of a table's rows, if it has any and they were asked for
 */
record Contents(Samples samples, Reading.Step<Found> labels, List<String> identifiers) {
    /** Labels, and the column, array or other place that they were taken from. */
    record Found(Labels labels, String place) {}

    Contents(Samples samples, Reading.Step<Found> labels) {
        this(samples, labels, List.of());
    }

    /** For a format whose labels have one place. */
    Contents(Samples samples, String place, Reading.Step<Labels> labels) {
        this(samples, () -> new Found(labels.run(), place));
    }
}
