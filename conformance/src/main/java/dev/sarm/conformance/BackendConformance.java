package dev.sarm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.QuantizedMatrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Convolution;
import dev.sarm.ops.PatchSearch;
import dev.sarm.ops.Pooling;
import dev.sarm.ops.Product;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Extend this with a JUnit 5 test class to check a backend. Every operation runs in both precisions at awkward sizes,
 * against an independent float64 answer, inside guard regions, and must leave no memory allocated.
 */
public abstract class BackendConformance {
    /** The backend to check. */
    protected abstract Backend backend();

    /** Another backend whose results this one must match to rounding. */
    protected Optional<Backend> peer() {
        return Optional.empty();
    }

    @TestFactory
    final Stream<DynamicTest> elementOperations() {
        return tests(ElementCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> algebra() {
        return tests(AlgebraCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> convolution() {
        return tests(ConvolutionCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> sparseOperations() {
        return tests(SparseCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> coders() {
        return tests(CodingCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> structuredCoders() {
        return tests(StructuredCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> convolutionalCoding() {
        return tests(ConvolutionalCodingCases.all());
    }

    @TestFactory
    final Stream<DynamicTest> groupsOfPatches() {
        return tests(GroupCases.all());
    }

    private Stream<DynamicTest> tests(List<Case> cases) {
        return cases.stream()
                .flatMap(test -> Arrays.stream(DType.values())
                        .map(dtype -> DynamicTest.dynamicTest(test.name() + " " + dtype, () -> check(test, dtype))));
    }

    private void check(Case test, DType dtype) {
        Backend backend = backend().withDType(dtype);
        List<Bench.Result> results = test.run(backend);
        agree(results, test.run(backend.withThreads(1)), 0);
        peer().ifPresent(peer -> agree(results, test.run(peer.withDType(dtype)), 2));
    }

    private static void agree(List<Bench.Result> first, List<Bench.Result> second, int tolerances) {
        for (int i = 0; i < first.size(); i++) {
            Bench.assertClose(
                    first.get(i).values().toDoubleArray(),
                    second.get(i).values().toDoubleArray(),
                    tolerances * first.get(i).tolerance());
        }
    }

    @Test
    final void useAfterCloseThrows() {
        try (Workspace workspace = backend().open()) {
            Workspace scope = workspace.scope();
            Matrix gone = scope.zeros(1, 4);
            Transform convolution = scope.prepare(
                    Convolution.of(Shape.of(2, 2, 1), Tensor.of(new float[1], 1, 1, 1, 1), 0, Pooling.none(2, 2)));
            QuantizedMatrix bytes = scope.quantize(gone);
            scope.close();
            Matrix live = workspace.zeros(2, 4);
            for (Runnable use : List.<Runnable>of(
                    () -> workspace.fill(1, gone),
                    () -> scope.zeros(1, 1),
                    () -> bytes.restore(live.row(0)),
                    () -> convolution.apply(live.row(0), live.row(1)))) {
                assertThatThrownBy(use::run)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("closed");
            }
        }
    }

    @Test
    final void closingDuringACallFreesNothingInUse() throws Exception {
        Backend backend = backend();
        long before = backend.offHeapBytes();
        Workspace workspace = backend.open();
        Matrix a = workspace.zeros(300, 300);
        Matrix c = workspace.scope().zeros(300, 300);
        CountDownLatch running = new CountDownLatch(1);
        CompletableFuture<Void> user = CompletableFuture.runAsync(() -> {
            while (true) {
                running.countDown();
                workspace.gemm(Product.A_B, 1, a, a, 0, c);
            }
        });
        running.await();
        workspace.close();
        assertThatThrownBy(user::join).hasCauseInstanceOf(IllegalStateException.class);
        assertThat(backend.offHeapBytes()).isEqualTo(before);
    }

    @Test
    final void anInterruptEndsProductsKernelsAndBlocks() {
        try (Workspace workspace = backend().open()) {
            Matrix a = workspace.row(1);
            Matrix c = workspace.row(0);
            PreparedCoder coder = workspace.sparse().prepare(new CodingProblem.ElasticNet(0.1, 0, false), a, 1);
            Thread.currentThread().interrupt();
            for (Runnable work : List.<Runnable>of(
                    () -> workspace.gemm(Product.A_B, 1, a, a, 0, c),
                    () -> coder.encodeInto(a, c),
                    () -> workspace.forEachBlock(1, 1, (first, rows) -> workspace.fill(1, c)))) {
                assertThatThrownBy(work::run).isInstanceOf(CancellationException.class);
            }
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    final void wrongArgumentsAreRefusedBeforeTheyReachTheDevice() {
        try (Workspace workspace = backend().open();
                Workspace other = backend().open()) {
            Matrix wide = workspace.zeros(2, 3);
            Matrix square = workspace.zeros(3, 3);
            for (Runnable call : List.<Runnable>of(
                    () -> workspace.gemm(Product.A_B, 1, wide, wide, 0, square),
                    () -> workspace.gemm(Product.A_B, 1, square, square, 0, square),
                    () -> workspace.zip(Binary.ADD, square, wide, square),
                    () -> workspace.zip(Binary.ADD, square, square.row(0), square),
                    () -> workspace.copy(square.rows(0, 2), square.rows(1, 2)),
                    () -> workspace.upload(Tensor.of(new float[5], 5), wide),
                    () -> workspace.fft(2, 2, wide, square.rows(0, 2)),
                    () -> square.columns(0, 2).reshape(1, 6),
                    () -> workspace.zeros(1 << 16, 1 << 16),
                    () -> workspace.groups().match(new PatchSearch(2, 4, 3), wide, new int[] {0}),
                    () -> other.fill(0, wide))) {
                assertThatThrownBy(call::run).isInstanceOf(InvalidInputException.class);
            }
            assertThatThrownBy(() -> workspace.groups().match(new PatchSearch(2, 4, 1), square, new int[] {2}))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> workspace.gather(square, new int[] {0, 3}, wide))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }
}
