package dev.sarm.cli;

import dev.sarm.learn.Progress;
import java.util.LinkedHashMap;
import java.util.Map;

/** Passes progress on, and adds up how long each stage took. */
final class StageTimes implements Progress {
    private final Progress next;
    private final Map<String, Double> seconds = new LinkedHashMap<>();
    private long last = System.nanoTime();

    StageTimes(Progress next) {
        this.next = next;
    }

    /** The work that prepares a stage counts towards it. */
    @Override
    public void update(String stage, long done, long total) {
        long now = System.nanoTime();
        seconds.merge(stage, (now - last) / 1e9, Double::sum);
        last = now;
        next.update(stage, done, total);
    }

    Map<String, Double> seconds() {
        return seconds;
    }
}
