package dev.sarm.cpu;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.StopReason;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Pursuit by shortlists. One ranking serves a block's residuals, and each signal then takes its steps among its list. */
final class ShortlistPursuit implements BatchCoder.Method {
    /** The residuals stay in the second-level cache while all atoms pass. */
    private static final int BLOCK_ROWS = 120;

    private final CodingProblem.Shortlist problem;
    private final UnitRows atoms;
    private final CpuParts parts;
    private final Ranking exact;
    private final Ranking fastest;

    ShortlistPursuit(CodingProblem.Shortlist problem, UnitRows atoms, CpuParts parts, Allocations memory) {
        this.problem = problem;
        this.atoms = atoms;
        this.parts = parts;
        exact = new ExactRanking(new AtomProducts(atoms.rows(), parts, memory), atoms.scales(), parts);
        fastest = atoms.count() <= problem.length()
                ? exact
                : parts.sparse()
                        .search(parts.dtype())
                        .roughRanking(
                                atoms.rows(), atoms.scales(), bytes -> memory.ints(Math.ceilDiv(bytes, Integer.BYTES)))
                        .orElse(exact);
    }

    @Override
    public int blockRows() {
        return BLOCK_ROWS;
    }

    /** A rough list that gives nothing proves nothing, so those signals wait for an exact one. */
    @Override
    public BlockCodes code(UnitRows signals, Allocations scratch) {
        PursuitBlock block = new PursuitBlock(atoms, signals, problem.exact(), parts);
        View room = scratch.matrix(signals.count(), atoms.dimension());
        int[] steps = new int[signals.count()];
        for (Ranking ranking : List.of(fastest, exact)) {
            for (int[] running = block.running(); running.length > 0; ) {
                ThreadBudget.cancelIfInterrupted();
                running = takeFromLists(block, running, ranking, room.rows(0, running.length), steps);
            }
        }
        Arrays.stream(block.running()).forEach(signal -> block.stop(signal, StopReason.NO_GAIN));
        return block.finish();
    }

    /** Returns the signals that want another list. */
    private int[] takeFromLists(PursuitBlock block, int[] running, Ranking ranking, View residuals, int[] steps) {
        block.writeSignals(running, residuals);
        block.addCombinations(-1, running, Support::coefficients, residuals);
        int[][] lists = ranking.lists(residuals, problem.length(), !problem.nonNegative());
        int[] next = new int[running.length];
        int count = 0;
        for (int row = 0; row < running.length; row++) {
            if (lists[row].length > 0 && takeFrom(block, running[row], lists[row], steps)) {
                next[count++] = running[row];
            }
        }
        return Arrays.copyOf(next, count);
    }

    /** Returns whether the list gave anything, and the signal wants more. */
    private boolean takeFrom(PursuitBlock block, int signal, int[] list, int[] steps) {
        Candidates candidates = new Candidates(block, signal, list);
        for (int taken = 0; taken < problem.steps(); taken++) {
            double[] before = problem.nonNegative() ? block.support(signal).coefficients() : new double[0];
            if (!candidates.takeBest(!problem.nonNegative())) {
                return taken > 0;
            }
            if (problem.nonNegative() && dropNegative(block, signal, Arrays.copyOf(before, before.length + 1))) {
                candidates.restart();
            }
            if (!block.goesOn(signal)) {
                return false;
            }
            if (++steps[signal] == CodingProblem.Shortlist.mostSteps(block.capacity())) {
                block.stop(signal, StopReason.ITERATIONS);
                return false;
            }
        }
        return true;
    }

    /**
     * Lawson and Hanson's rule: goes from coefficients that are not negative towards the least-squares fit, and drops
     * the first atom whose coefficient reaches zero, until the fit is positive. Returns whether any left.
     */
    private static boolean dropNegative(PursuitBlock block, int signal, double[] feasible) {
        Support support = block.support(signal);
        double[] fit = support.coefficients();
        int leaving = -1;
        double share = Double.POSITIVE_INFINITY;
        for (int i = 0; i < fit.length; i++) {
            double room = feasible[i] == 0 ? 0 : feasible[i] / (feasible[i] - fit[i]);
            if (fit[i] <= 0 && room < share) {
                share = room;
                leaving = i;
            }
        }
        if (leaving < 0) {
            return false;
        }
        Map<Integer, Double> kept = new LinkedHashMap<>();
        for (int i = 0; i < fit.length; i++) {
            kept.put(support.atoms()[i], feasible[i] + share * (fit[i] - feasible[i]));
        }
        kept.remove(support.atoms()[leaving]);
        support.clear();
        new Candidates(
                        block,
                        signal,
                        kept.keySet().stream().mapToInt(Integer::intValue).toArray())
                .takeAll();
        dropNegative(
                block,
                signal,
                Arrays.stream(support.atoms(), 0, support.count())
                        .mapToDouble(atom -> kept.getOrDefault(atom, 0.0))
                        .toArray());
        return true;
    }
}
