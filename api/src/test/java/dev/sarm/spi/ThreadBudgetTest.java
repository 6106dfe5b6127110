package dev.sarm.spi;

import static dev.sarm.tensor.InvalidInputException.require;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ThreadBudgetTest {
    @Test
    void manyCallersNeverUseMoreThreadsThanCores() {
        AtomicInteger working = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        AtomicInteger done = new AtomicInteger();
        ExecutorService callers = Executors.newFixedThreadPool(4 * ThreadBudget.CORES);
        Runnable call = () -> ThreadBudget.run(
                64,
                10,
                outer -> ThreadBudget.run(64, 3, inner -> {
                    most.accumulateAndGet(working.incrementAndGet(), Math::max);
                    LockSupport.parkNanos(20_000);
                    working.decrementAndGet();
                    done.incrementAndGet();
                }));
        Stream.generate(() -> CompletableFuture.runAsync(call, callers))
                .limit(40)
                .toList()
                .forEach(CompletableFuture::join);
        callers.shutdown();
        assertThat(done).hasValue(40 * 10 * 3);
        assertThat(most).hasValueLessThanOrEqualTo(ThreadBudget.CORES);
    }

    @Test
    void theFailureOfTheLowestTaskIsThrownAndTheCoresComeBack() {
        for (int attempt = 0; attempt < 200; attempt++) {
            assertThatThrownBy(() -> ThreadBudget.run(64, 50, task -> require(task < 20, "task %s", task)))
                    .hasMessage("task 20");
        }
    }
}
