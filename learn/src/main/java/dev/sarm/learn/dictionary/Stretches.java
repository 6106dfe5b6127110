package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cuts recordings into overlapping stretches of one length, so that a learner never reads a long one whole. */
final class Stretches {
    private final Samples recordings;
    private final int steps;
    private final int length;
    private final int each;

    /** Opening a recording may read all of it. */
    private volatile Map.@Nullable Entry<Integer, Recording> latest;

    private Stretches(Samples recordings, int longest) {
        this.recordings = recordings;
        steps = recordings.shape().extent(0);
        length = Math.min(steps, longest);
        each = Math.ceilDiv(steps - length, Math.ceilDiv(length, 2)) + 1;
    }

    /** Samples of (time, channels), with at most so many steps. */
    static Samples of(Samples recordings, int longest) {
        Stretches stretches = new Stretches(recordings, longest);
        long count = (long) recordings.count() * stretches.each;
        require(count <= Shape.MAX_SIZE, "the recordings are too long to learn from at once");
        return Recording.asSamples((int) count, stretches::get);
    }

    private Recording get(int position) {
        int index = position / each;
        Map.Entry<Integer, Recording> open = latest;
        if (open == null || open.getKey() != index) {
            open = Map.entry(index, recordings.recording(index));
            latest = open;
        }
        Recording whole = open.getValue();
        int start = (int) ((long) (position % each) * (steps - length) / Math.max(1, each - 1));
        return new Recording(length, whole.channels(), (first, count) -> {
            try {
                return whole.read(start + first, count);
            } catch (InvalidInputException invalid) {
                throw new InvalidInputException("sample " + index + ": " + invalid.getMessage(), invalid);
            }
        });
    }
}
