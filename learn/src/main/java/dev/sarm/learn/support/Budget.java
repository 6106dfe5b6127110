package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;

/** Refuses work that could not fit in memory, before it starts. */
public final class Budget {
    private Budget() {}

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
