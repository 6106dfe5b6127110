package dev.sarm.cpu;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Codes with no Gram matrix. The signals of a block advance together, so that all their looks at the whole dictionary
 * make one product. Blocks depend only on shapes, since a product's rounding may depend on them.
 */
final class BatchCoder {
    /** Codes one block of at most {@link AtomProducts#MOST_ROWS} signals. */
    interface Method {
        /** The memory is freed after the call. */
        BlockCodes code(UnitRows signals, Allocations scratch);

        int blockRows();

        /** Whether it spreads a block over the cores, and keeps so much for it that blocks must take turns. */
        default boolean takesTurns() {
            return false;
        }
    }

    private final CpuParts parts;
    private final int threads;
    private final Method method;

    BatchCoder(Operation.Encode operation, CpuParts parts, int threads, Allocations memory) {
        this.parts = parts;
        this.threads = threads;
        UnitRows atoms = UnitRows.of(operation.dictionary(), "an atom", parts, memory);
        if (operation.problem() instanceof CodingProblem.Shortlist list) {
            method = new ShortlistPursuit(list, atoms, parts, memory);
        } else if (operation.problem() instanceof CodingProblem.ElasticNet net) {
            method = new WorkingSetLasso(net, atoms, parts, memory);
        } else {
            method = new BatchPursuit(operation, atoms, parts, threads, memory);
        }
    }

    BlockCodes run(View signals) {
        int size = Counts.evenSize(signals.rows(), method.blockRows());
        BlockCodes[] blocks = new BlockCodes[Math.ceilDiv(signals.rows(), size)];
        IntConsumer code = block -> {
            try (Allocations scratch = new Allocations(parts)) {
                View rows = signals.rows(block * size, Math.min(size, signals.rows() - block * size));
                blocks[block] = method.code(UnitRows.of(rows, "a signal", parts, scratch), scratch);
            }
        };
        if (method.takesTurns()) {
            ThreadBudget.run(
                    threads,
                    1,
                    keepingItsCore -> IntStream.range(0, blocks.length).forEach(code));
        } else {
            ThreadBudget.run(threads, blocks.length, code);
        }
        BitSet unresolved = new BitSet();
        IntStream.range(0, blocks.length)
                .forEach(block ->
                        blocks[block].unresolved().stream().forEach(row -> unresolved.set(block * size + row)));
        return new BlockCodes(
                Arrays.stream(blocks).flatMap(block -> block.blocks().stream()).toList(), unresolved);
    }
}
