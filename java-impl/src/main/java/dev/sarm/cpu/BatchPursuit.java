package dev.sarm.cpu;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Device;
import dev.sarm.spi.Memory;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.StopReason;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Exact pursuit with one product for each step: that of every signal's newest direction with all atoms. It updates each
 * atom's correlation with the residual, and its squared norm outside the span of the chosen ones.
 */
final class BatchPursuit implements BatchCoder.Method {
    private static final int TILE = AtomProducts.TILE_ATOMS;

    /** The signals whose supports one task extends. */
    private static final int TASK_SIGNALS = 32;

    private final CodingProblem.Pursuit problem;
    private final UnitRows atoms;
    private final CpuParts parts;
    private final int threads;
    private final AtomProducts products;
    private final Memory scales;
    private final int blockRows;

    /** For each tile of atoms, a row for each signal: the correlations, and then the remaining squared norms. */
    private final ScratchPool<List<View>> states;

    BatchPursuit(Operation.Encode operation, UnitRows atoms, CpuParts parts, int threads, Allocations memory) {
        this.atoms = atoms;
        this.parts = parts;
        this.threads = threads;
        problem = (CodingProblem.Pursuit) operation.problem();
        products = new AtomProducts(atoms.rows(), parts, memory);
        scales = memory.copyOf(Arrays.copyOf(atoms.scales(), products.tiles() * TILE));
        long affordable = Device.HEAP_BUDGET
                / 4
                / (2L * products.tiles() * TILE * parts.dtype().bytes());
        blockRows =
                (int) Math.max(1, Math.min(AtomProducts.MOST_ROWS, Math.min(affordable, operation.expectedSignals())));
        states = new ScratchPool<>(() -> Stream.generate(() -> memory.matrix(blockRows, 2 * TILE))
                .limit(products.tiles())
                .toList());
    }

    @Override
    public int blockRows() {
        return blockRows;
    }

    @Override
    public boolean takesTurns() {
        return true;
    }

    @Override
    public BlockCodes code(UnitRows signals, Allocations scratch) {
        PursuitBlock block = new PursuitBlock(atoms, signals, problem, parts);
        View room = scratch.matrix(signals.count(), atoms.dimension());
        states.use(state -> {
            for (int[] running = block.running(); running.length > 0; running = block.running()) {
                step(block, running, room.rows(0, running.length), state);
            }
        });
        return block.finish();
    }

    /** The best atom of each running signal in one tile, or −1, and its score. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Winners(int[] atoms, double[] scores) {}

    private void step(PursuitBlock block, int[] running, View directions, List<View> state) {
        boolean first = block.support(running[0]).count() == 0;
        ThreadBudget.runPieces(threads, running.length, TASK_SIGNALS, (from, count) -> {
            int[] some = Arrays.copyOfRange(running, from, from + count);
            if (first) {
                block.writeSignals(some, directions.rows(from, count));
            } else {
                parts.elements().fill(0, directions.rows(from, count));
                block.addCombinations(1, some, Support::lastDirection, directions.rows(from, count));
            }
        });
        Winners[] winners = new Winners[products.tiles()];
        ThreadBudget.run(
                threads,
                winners.length,
                tile -> products.withTile(
                        directions,
                        tile,
                        found -> winners[tile] = advance(block, running, found, tile, state.get(tile))));
        ThreadBudget.runPieces(threads, running.length, TASK_SIGNALS, (from, count) -> {
            for (int row = from; row < from + count; row++) {
                take(block, running[row], best(winners, row), state);
            }
        });
    }

    /** The first step goes from zero correlations by −1 along the signal, and then restores the norms. */
    private Winners advance(PursuitBlock block, int[] running, View found, int tile, View state) {
        Winners winners = new Winners(new int[running.length], new double[running.length]);
        for (int row = 0; row < running.length; row++) {
            Support support = block.support(running[row]);
            boolean first = support.count() == 0;
            View own = state.row(running[row]);
            if (first) {
                parts.elements().fill(0, own);
            }
            SearchKernels.Step step = first
                    ? new SearchKernels.Step(-1, -2, support.noise(), false)
                    : new SearchKernels.Step(
                            support.amount(support.count() - 1),
                            support.dependent(),
                            support.noise(),
                            problem.orderRecursive());
            double[] score = {0};
            int atom = block.kernels()
                    .advance(step, found.row(row).start(), scales.plus(tile * TILE), own.start(), TILE, score);
            if (first) {
                parts.elements().fill(1, own.columns(TILE, TILE));
            }
            winners.atoms[row] = atom < 0 ? -1 : tile * TILE + atom;
            winners.scores[row] = score[0];
        }
        return winners;
    }

    private static int best(Winners[] winners, int row) {
        Winners best = winners[0];
        for (Winners tile : winners) {
            best = tile.scores[row] > best.scores[row] ? tile : best;
        }
        return best.atoms[row];
    }

    private void take(PursuitBlock block, int signal, int atom, List<View> state) {
        if (atom < 0 || !new Candidates(block, signal, new int[] {atom}).takeBest(true)) {
            block.stop(signal, StopReason.NO_GAIN);
        } else if (block.goesOn(signal)) {
            parts.elements().fill(0, state.get(atom / TILE).block(signal, 1, TILE + atom % TILE, 1));
        }
    }
}
