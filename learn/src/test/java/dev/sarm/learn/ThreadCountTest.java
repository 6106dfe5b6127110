package dev.sarm.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.support.Sampling;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.spi.ThreadBudget;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A seed gives the same bits on any number of threads. They are real ones, in a JVM that is told it has 64 cores. */
class ThreadCountTest {
    private static final List<Integer> THREADS = List.of(1, 2, 7, 64);

    @ParameterizedTest
    @ValueSource(strings = {"java", "native"})
    void threadsChangeNoBit(String backend) throws IOException, InterruptedException {
        Backends.get(backend);
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:ActiveProcessorCount=64",
                        "-XX:CICompilerCount=2",
                        "-XX:ParallelGCThreads=2",
                        "-Xmx1g",
                        "--add-modules=jdk.incubator.vector",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ThreadCountTest.class.getName(),
                        backend)
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    public static void main(String[] arguments) {
        assertThat(ThreadBudget.CORES).isEqualTo(64);
        Map<String, Object> alone = results(Backend.named(arguments[0]).withThreads(1));
        for (int threads : THREADS.subList(1, THREADS.size())) {
            Backend backend = Backend.named(arguments[0]).withThreads(threads);
            requireSoManyAtOnce(backend, threads);
            results(backend)
                    .forEach((name, result) -> assertThat(result)
                            .as("%s on %s threads", name, threads)
                            .isEqualTo(alone.get(name)));
        }
    }

    /** Nested tasks wait for each other, so this ends only if each gets a thread. No more may take part. */
    private static void requireSoManyAtOnce(Backend backend, int threads) {
        CountDownLatch meeting = new CountDownLatch(threads);
        AtomicInteger working = new AtomicInteger();
        try (Workspace workspace = backend.open()) {
            workspace.parallel(
                    2,
                    outer -> workspace.parallel(64, inner -> {
                        assertThat(working.incrementAndGet()).isLessThanOrEqualTo(threads);
                        meeting.countDown();
                        assertThatCode(() -> assertThat(meeting.await(30, TimeUnit.SECONDS))
                                        .isTrue())
                                .doesNotThrowAnyException();
                        working.decrementAndGet();
                    }));
        }
    }

    private static Map<String, Object> results(Backend backend) {
        Options options = Options.on(backend);
        Planted data = Planted.of(12_000, 24, 32, 3, 0.1, 1);
        Dictionary atoms = Dictionary.of(data.atoms());
        Samples signals = Samples.of(data.signals());
        Samples images = Examples.stripes(6, 70, 70, 1, 1, 1).samples();
        Map<String, Object> results = new LinkedHashMap<>();
        try (Workspace workspace = backend.open()) {
            Matrix wide = workspace.upload(Sampling.uniform(1600, 800, new Random(2)));
            Matrix part = wide.columns(0, 90);
            Matrix sums = workspace.zeros(1, wide.columns());
            Matrix gram = workspace.zeros(90, 90);
            workspace.reduceColumns(Reduction.SUM, wide, sums);
            workspace.syrk(1, part, 0, gram);
            results.put("a product", workspace.download(workspace.multiply(Product.AT_B, wide, part)));
            results.put("a Gram matrix", workspace.download(gram));
            results.put("column sums", workspace.download(sums));
        }
        results.put("pursuit", Omp.withSparsity(5).encode(atoms, signals, options));
        results.put("the lasso", Lasso.withLambda(0.2).encode(atoms, signals, options));
        results.put(
                "K-SVD",
                KSvd.builder()
                        .atoms(24)
                        .sparsity(3)
                        .rounds(6)
                        .options(options)
                        .build()
                        .fit(signals));
        results.put(
                "online learning",
                OnlineLearner.builder()
                        .atoms(70)
                        .rounds(10)
                        .options(options)
                        .build()
                        .fit(signals));
        results.put(
                "convolutional learning",
                ConvLearner.builder()
                        .atoms(12)
                        .rounds(2)
                        .options(options)
                        .build()
                        .fit(images));
        Dataset stripes = Examples.stripes(300, 3);
        results.put("a classifier", Examples.SMALL.fit(stripes, options).scores(stripes.samples()));
        Dataset rings = Examples.rings(4200, 1, 1);
        results.put(
                "an S-DSN of several batches",
                Examples.recipe(
                                "{'type':'standardize'},{'type':'project','size':1100}",
                                "{'type':'sdsn','hidden':16,'epochs':1}")
                        .fit(rings, options)
                        .arrays());
        return results;
    }
}
