package dev.sarm.learn.restore;

import dev.sarm.backend.Workspace;

/** Runs a grid of tiles whose neighbours overlap, in four turns, so that sums over them have a fixed order. */
final class Chessboard {
    private Chessboard() {}

    /** The work on one tile. */
    interface Task {
        void run(int row, int column);
    }

    static void run(Workspace workspace, int rows, int columns, Task task) {
        for (int turn = 0; turn < 4; turn++) {
            int top = turn / 2;
            int left = turn % 2;
            int across = Math.ceilDiv(columns - left, 2);
            workspace.parallel(
                    Math.ceilDiv(rows - top, 2) * across,
                    tile -> task.run(top + 2 * (tile / across), left + 2 * (tile % across)));
        }
    }
}
