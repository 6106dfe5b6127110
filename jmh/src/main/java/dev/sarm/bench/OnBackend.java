package dev.sarm.bench;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Sampling;
import dev.sarm.tensor.DType;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A benchmark of resident operands, on each backend. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public abstract class OnBackend {
    @Param({"native", "java"})
    String backend;

    @Param("FLOAT32")
    DType dtype;

    Workspace workspace;

    private Runnable operation;

    /** Makes the operands, and returns what to time. */
    abstract Runnable prepare();

    @Setup
    public void open() {
        workspace = Backend.named(backend).withDType(dtype).open();
        operation = prepare();
    }

    @Benchmark
    public void run() {
        operation.run();
    }

    @TearDown
    public void close() {
        workspace.close();
    }

    Matrix random(int rows, int columns) {
        return workspace.upload(Sampling.uniform(rows, columns, new Random(rows)));
    }

    /** Reads a parameter such as {@code 64x32x8}. */
    static int[] sizes(String parameter) {
        return Arrays.stream(parameter.split("x")).mapToInt(Integer::parseInt).toArray();
    }
}
