package dev.sarm.spark;

import dev.sarm.backend.Backend;
import dev.sarm.spi.Device;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.InvalidInputException;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceInformation;

/** What a task may use of its executor. */
final class Tasks {
    /** Which card the {@code cuda} backend opens. */
    private static final String CARD_PROPERTY = "sarm.cuda.device";

    private Tasks() {}

    /** By name, or the fastest CPU backend for none. */
    static Backend backend(String name) {
        return name.isEmpty() ? Backend.preferred() : Backend.named(name);
    }

    /** That backend within the task's cores, and within as large a share of the executor's memory budget. */
    static Backend forTask(String name) {
        return forTask(name, 1);
    }

    /** @param sharers how many workspaces stay open in this executor, which may be more than it runs tasks */
    static Backend forTask(String name, int sharers) {
        TaskContext task = TaskContext.get();
        ResourceInformation gpus = task.resourcesJMap().get("gpu");
        if (gpus != null && gpus.addresses().length > 0) {
            System.getProperties().putIfAbsent(CARD_PROPERTY, gpus.addresses()[0]);
        }
        int cores = SparkEnv.get().conf().getInt("spark.executor.cores", ThreadBudget.CORES);
        return backend(name)
                .withThreads(task.cpus())
                .withMemoryBudget(Device.HEAP_BUDGET / Math.max(sharers, cores / task.cpus()));
    }

    /** Those that run now. The tracker lists the driver too, which in local mode is the only one. */
    static int executors(JavaSparkContext context) {
        return Math.max(1, context.sc().statusTracker().getExecutorInfos().length - 1);
    }

    /** How many tasks can run at once. */
    static int atOnce(JavaSparkContext context, IntSupplier partitions) {
        return atOnce(context.getConf(), context.defaultParallelism(), partitions);
    }

    /** Under dynamic allocation the cluster may be cold, and will grow to as many tasks as the input has partitions. */
    static int atOnce(SparkConf settings, int parallelism, IntSupplier partitions) {
        int cpus = settings.getInt("spark.task.cpus", 1);
        int now = Math.max(1, parallelism / cpus);
        if (!settings.getBoolean("spark.dynamicAllocation.enabled", false)
                || settings.contains("spark.default.parallelism")) {
            return now;
        }
        long most = (long) settings.getInt("spark.dynamicAllocation.maxExecutors", Integer.MAX_VALUE)
                * Math.max(1, settings.getInt("spark.executor.cores", 1) / cpus);
        return (int) Math.max(now, Math.min(most, partitions.getAsInt()));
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
