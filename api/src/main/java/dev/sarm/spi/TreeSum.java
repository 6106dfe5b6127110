package dev.sarm.spi;

import java.util.function.BiConsumer;
import java.util.function.ObjIntConsumer;

/**
 * Adds up terms that are computed in parallel, half and half again. The tree depends on the number of terms alone, so
 * threads change no bit, and each thread holds only the partial sums on its way down.
 *
 * @param spares room for partial sums, each like the total
 * @param addTo adds its first argument to its second
 */
public record TreeSum<T>(int threads, ScratchPool<T> spares, BiConsumer<T, T> addTo) {
    /** Sums one or more terms. Each overwrites the target that it is given with its number; that of term 0 is the total. */
    public void run(int terms, ObjIntConsumer<T> term, T total) {
        sum(0, terms, term, total);
    }

    private void sum(int from, int to, ObjIntConsumer<T> term, T total) {
        if (to - from == 1) {
            term.accept(total, from);
            return;
        }
        int middle = (from + to) >>> 1;
        spares.use(spare -> {
            ThreadBudget.run(
                    threads,
                    2,
                    half -> sum(half == 0 ? from : middle, half == 0 ? middle : to, term, half == 0 ? total : spare));
            addTo.accept(spare, total);
        });
    }
}
