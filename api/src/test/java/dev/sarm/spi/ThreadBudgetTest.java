package dev.sarm.spi;

import static dev.sarm.tensor.InvalidInputException.require;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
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
    void workInsideATaskSpreads() {
        Assumptions.assumeTrue(ThreadBudget.CORES > 1, "there is only one core");
        for (int busy = 0; busy < 2; busy++) {
            int chosen = busy;
            Phaser meeting = new Phaser(2);
            // Whichever thread gets the other outer task must come back for an inner one, or the two never meet.
            ThreadBudget.run(
                    2,
                    2,
                    outer -> ThreadBudget.run(
                            2,
                            outer == chosen ? 2 : 0,
                            inner -> assertThatCode(() ->
                                            meeting.awaitAdvanceInterruptibly(meeting.arrive(), 20, TimeUnit.SECONDS))
                                    .doesNotThrowAnyException()));
            assertThat(meeting.getPhase()).isEqualTo(1);
        }
    }

    @Test
    void aLimitOfOneHoldsForInnerWork() {
        Set<Thread> seen = ConcurrentHashMap.newKeySet();
        ThreadBudget.run(
                1,
                3,
                outer -> ThreadBudget.run(64, 20, inner -> {
                    seen.add(Thread.currentThread());
                    LockSupport.parkNanos(100_000);
                }));
        assertThat(seen).containsOnly(Thread.currentThread());
    }

    @Test
    void termsAddUpInOneTree() {
        StringBuilder total = new StringBuilder();
        new TreeSum<>(
                        64,
                        new ScratchPool<>(StringBuilder::new),
                        (part, sum) -> sum.insert(0, '(').append(part).append(')'))
                .run(5, (target, term) -> target.replace(0, target.length(), Integer.toString(term)), total);
        assertThat(total).hasToString("((01)(2(34)))");
    }

    @Test
    void theFailureOfTheLowestTaskIsThrownAndTheCoresComeBack() {
        for (int attempt = 0; attempt < 200; attempt++) {
            assertThatThrownBy(() -> ThreadBudget.run(64, 50, task -> require(task < 20, "task %s", task)))
                    .hasMessage("task 20");
        }
    }
}
