package dev.sarm.bench;

import dev.sarm.spi.ThreadBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The times of a task: its own stretches, and between them the groups of tasks that could run at once. */
final class TaskTree {
    private final List<Long> stretches = new ArrayList<>();
    private final List<List<TaskTree>> groups = new ArrayList<>();

    /** Runs the work on this thread alone, so that no task disturbs another's time. */
    static TaskTree record(Runnable work) {
        Recorder recorder = new Recorder();
        List<TaskTree> root = new ArrayList<>();
        ThreadBudget.runWith(recorder, () -> root.add(recorder.time(work)));
        return root.get(0);
    }

    private static final class Recorder implements ThreadBudget.Runner {
        private TaskTree current = new TaskTree();
        private long since;

        TaskTree time(Runnable work) {
            TaskTree tree = new TaskTree();
            current = tree;
            since = System.nanoTime();
            work.run();
            tree.stretches.add(System.nanoTime() - since);
            return tree;
        }

        @Override
        public void run(int tasks, IntConsumer task) {
            TaskTree outer = current;
            outer.stretches.add(System.nanoTime() - since);
            outer.groups.add(IntStream.range(0, tasks)
                    .mapToObj(index -> time(() -> task.accept(index)))
                    .toList());
            current = outer;
            since = System.nanoTime();
        }
    }

    /** Keeps the shorter time of each stretch in two runs of the same work, which drops the pauses that hit only one. */
    TaskTree fastest(TaskTree other) {
        if (!groups.stream()
                .map(List::size)
                .toList()
                .equals(other.groups.stream().map(List::size).toList())) {
            return work() <= other.work() ? this : other;
        }
        TaskTree merged = new TaskTree();
        for (int i = 0; i < stretches.size(); i++) {
            merged.stretches.add(Math.min(stretches.get(i), other.stretches.get(i)));
        }
        for (int i = 0; i < groups.size(); i++) {
            List<TaskTree> own = groups.get(i);
            List<TaskTree> theirs = other.groups.get(i);
            merged.groups.add(IntStream.range(0, own.size())
                    .mapToObj(task -> own.get(task).fastest(theirs.get(task)))
                    .toList());
        }
        return merged;
    }

    /** The nanoseconds outside all of its groups. */
    long serial() {
        return stretches.stream().mapToLong(Long::longValue).sum();
    }

    /** The nanoseconds on one core. */
    long work() {
        return serial()
                + groups.stream()
                        .flatMap(List::stream)
                        .mapToLong(TaskTree::work)
                        .sum();
    }

    /** The nanoseconds on any number of cores: the longest chain of stretches that wait for each other. */
    long span() {
        return serial()
                + groups.stream()
                        .mapToLong(group ->
                                group.stream().mapToLong(TaskTree::span).max().orElse(0))
                        .sum();
    }

    long tasks() {
        return groups.stream()
                .flatMap(List::stream)
                .mapToLong(task -> 1 + task.tasks())
                .sum();
    }

    /** By Brent's bound, which a scheduler meets if it leaves no core idle while a task waits. */
    double speedUp(int cores) {
        return work() / ((double) (work() - span()) / cores + span());
    }
}
