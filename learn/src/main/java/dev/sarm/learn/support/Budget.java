package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;

/** Refuses work that could not fit in memory, before it starts. */
public final class Budget {
    private static final int SAMPLE_COPIES = 4;

    /** A smaller sample would save little, and cost accuracy. */
    private static final int LEAST_SAMPLE_VALUES = 1 << 22;

    private Budget() {}

    /** At most so many values, and fewer where a sample of them and the copies made of it would not fit. */
    public static int sampleValues(Workspace workspace, int most) {
        long room = workspace.memoryBudget() / SAMPLE_COPIES / workspace.dtype().bytes();
        return (int) Math.min(most, Math.max(LEAST_SAMPLE_VALUES, room));
    }

    /** Requires room for so many values, and returns the bytes of the budget that are left. */
    public static long reserve(Workspace workspace, long values, String purpose) {
        long bytes = values * workspace.dtype().bytes();
        require(
                bytes <= workspace.memoryBudget(),
                "%s needs a heap of about %s MB; ask for less, or raise -Xmx and any --memory",
                purpose,
                (2 * bytes) >> 20);
        return workspace.memoryBudget() - bytes;
    }
}
