package dev.sarm.spark;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A worker that stays in an executor from job to job, with its rows and features. A lost one is simply made again. */
final class ResidentWorker {
    private static final Map<Key, ResidentWorker> ALL = new ConcurrentHashMap<>();

    private record Key(String fit, int part) {}

    private @Nullable Workspace workspace;
    private Shards.@Nullable Worker worker;

    private ResidentWorker() {}

    /** Runs a job on a part's worker, which is opened first if this executor lacks it. A failure closes it. */
    static Map<String, Tensor> run(
            String fit,
            int part,
            Supplier<Backend> backend,
            Function<Workspace, Shards.Worker> open,
            Shards.Job job,
            Weights arguments) {
        return ALL.computeIfAbsent(new Key(fit, part), key -> new ResidentWorker())
                .run(backend, open, job, arguments);
    }

    private synchronized Map<String, Tensor> run(
            Supplier<Backend> backend, Function<Workspace, Shards.Worker> open, Shards.Job job, Weights arguments) {
        try {
            if (worker == null) {
                workspace = backend.get().open();
                worker = open.apply(workspace);
            }
            return worker.run(job, arguments);
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    /** Closes all of a fit's workers in this executor. */
    static void release(String fit) {
        ALL.forEach((key, resident) -> {
            if (key.fit.equals(fit) && ALL.remove(key, resident)) {
                resident.close();
            }
        });
    }

    static int count() {
        return ALL.size();
    }

    private synchronized void close() {
        if (workspace != null) {
            workspace.close();
        }
        workspace = null;
        worker = null;
    }
}
