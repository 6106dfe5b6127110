package dev.sarm.learn.coding;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.ops.CodingProblem;

/** A coder that solves a problem for each signal, until that signal's own reason to stop. */
public abstract class SparseCoder extends Coder {
    SparseCoder() {}

    public abstract CodingProblem problem();

    @Override
    final Encoder open(Workspace workspace, Dictionary dictionary, long expectedSignals, Progress progress) {
        return new SparseEncoder(workspace, dictionary, problem(), expectedSignals, progress);
    }

    @Override
    public final String toString() {
        return problem().toString();
    }
}
