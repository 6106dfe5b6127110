package dev.sarm.backend;

import dev.sarm.spi.ScratchPool;
import java.util.Arrays;
import java.util.function.Consumer;

/** Scratch matrices for concurrent tasks. They grow to the most rows asked for, and are freed with their workspace. */
public final class BlockPool {
    private final Workspace workspace;
    private final int[] widths;
    private final ScratchPool<Blocks> pool = new ScratchPool<>(Blocks::new);

    /** A pool in which each task gets one matrix of each width. */
    public BlockPool(Workspace workspace, int... widths) {
        this.workspace = workspace;
        this.widths = widths.clone();
    }

    /** Runs a task with matrices of so many rows, which hold whatever their last user left. */
    public void use(int rows, Consumer<Matrix[]> task) {
        pool.use(blocks -> task.accept(blocks.take(rows)));
    }

    /** As {@link Workspace#forEachBlock}, with matrices for each block. */
    public void forEachBlock(int count, int mostRows, BlockTask task) {
        workspace.forEachBlock(count, mostRows, (first, rows) -> use(rows, matrices -> task.run(first, matrices)));
    }

    /** Works on the block that starts at {@code first}, and has as many rows as its matrices. */
    public interface BlockTask {
        void run(int first, Matrix[] matrices);
    }

    private final class Blocks {
        private Workspace scope = workspace.scope();
        private Matrix[] matrices = new Matrix[widths.length];
        private int capacity;

        Matrix[] take(int rows) {
            if (rows > capacity) {
                capacity = 0;
                scope.close();
                scope = workspace.scope();
                matrices = Arrays.stream(widths)
                        .mapToObj(width -> scope.zeros(rows, width))
                        .toArray(Matrix[]::new);
                capacity = rows;
            }
            Matrix[] taken = new Matrix[matrices.length];
            Arrays.setAll(taken, i -> matrices[i].rows(0, rows));
            return taken;
        }
    }
}
