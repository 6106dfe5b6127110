package dev.sarm.spark;

import dev.sarm.backend.Backend;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.InvalidInputException;
import java.util.concurrent.Callable;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/** What a task may use of its executor. */
final class Tasks {
    private Tasks() {}

    /** By name, or the fastest CPU backend for none. */
    static Backend backend(String name) {
        return name.isEmpty() ? Backend.preferred() : Backend.named(name);
    }

    /** That backend within the task's cores, and within as large a share of the executor's memory budget. */
    static Backend forTask(String name) {
        int cpus = TaskContext.get().cpus();
        int cores = SparkEnv.get().conf().getInt("spark.executor.cores", ThreadBudget.CORES);
        return backend(name)
                .withThreads(cpus)
                .withMemoryBudget(Runtime.getRuntime().maxMemory() / 2 / Math.max(1, cores / cpus));
    }

    /** Runs an action, and throws bad input that a task met as it is, not wrapped in Spark's report. */
    static <T> T explained(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof InvalidInputException invalid) {
                    throw new InvalidInputException(String.valueOf(invalid.getMessage()), failure);
                }
            }
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
    }
}
