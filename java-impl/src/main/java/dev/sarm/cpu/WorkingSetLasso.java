package dev.sarm.cpu;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Operation;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.spi.View;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The elastic net on a growing set of atoms for each signal. One product finds the atoms whose correlation with a
 * residual exceeds λ. The worst join the set, and the problem is solved on the set alone, until no atom is left to join.
 */
final class WorkingSetLasso implements BatchCoder.Method {
    private static final int BLOCK_ROWS = 120;

    /** A round adds up to so many atoms, or as many as the largest code of its block has. */
    private static final int LEAST_GROWTH = 64;

    private static final int MOST_GROWTH = 4096;

    private final CodingProblem.ElasticNet problem;
    private final UnitRows atoms;
    private final CpuParts parts;
    private final double longest;

    /** By the products with the given atoms, over the longest one's norm. */
    private final ExactRanking ranking;

    WorkingSetLasso(CodingProblem.ElasticNet problem, UnitRows atoms, CpuParts parts, Allocations memory) {
        this.problem = problem;
        this.atoms = atoms;
        this.parts = parts;
        longest = Math.max(Double.MIN_NORMAL, Arrays.stream(atoms.norms()).max().orElseThrow());
        double[] weights = new double[atoms.count()];
        Arrays.setAll(weights, atom -> atoms.scales()[atom] * atoms.norms()[atom] / longest);
        ranking = new ExactRanking(new AtomProducts(atoms.rows(), parts, memory), weights, parts);
    }

    @Override
    public int blockRows() {
        return BLOCK_ROWS;
    }

    /** One signal on its way. */
    private static final class Problem {
        final int signal;
        final SortedSet<Integer> set = new TreeSet<>();
        Code code = Code.EMPTY;
        StopReason reason = StopReason.CONVERGED;

        Problem(int signal) {
            this.signal = signal;
        }

        int[] members() {
            return set.stream().mapToInt(Integer::intValue).toArray();
        }
    }

    @Override
    public BlockCodes code(UnitRows signals, Allocations scratch) {
        List<Problem> all =
                IntStream.range(0, signals.count()).mapToObj(Problem::new).toList();
        View room = scratch.matrix(signals.count(), atoms.dimension());
        List<Problem> running =
                all.stream().filter(own -> signals.scales()[own.signal] > 0).toList();
        while (!running.isEmpty()) {
            ThreadBudget.cancelIfInterrupted();
            int[][] violators = violators(running, signals, room.rows(0, running.size()));
            List<Problem> next = new ArrayList<>();
            for (int row = 0; row < violators.length; row++) {
                Problem own = running.get(row);
                if (own.set.addAll(Arrays.stream(violators[row]).boxed().toList())) {
                    solve(own, signals);
                    next.add(own);
                }
            }
            running = next;
        }
        SparseMatrix codes = Code.matrix(all.stream().map(own -> own.code).toList(), atoms.count(), parts.dtype());
        return new BlockCodes(
                List.of(new SparseCodes(
                        codes, all.stream().map(own -> own.reason).toList())),
                new BitSet());
    }

    private int[][] violators(List<Problem> running, UnitRows signals, View residuals) {
        List<Code> codes = new ArrayList<>();
        double[] floors = new double[running.size()];
        for (int row = 0; row < floors.length; row++) {
            Problem own = running.get(row);
            double norm = signals.norms()[own.signal];
            parts.elements()
                    .addScaled(signals.scales()[own.signal], signals.rows().row(own.signal), 0, residuals.row(row));
            codes.add(own.code.scaled(atom -> atoms.scales()[atom] * atoms.norms()[atom] / norm));
            floors[row] = problem.lambda() / longest / norm + 8 * parts.dtype().epsilon();
        }
        Code.addTo(-1, codes, atoms.rows(), residuals, parts);
        int largest = codes.stream().mapToInt(code -> code.atoms().length).max().orElseThrow();
        List<int[]> members = running.stream().map(Problem::members).toList();
        return ranking.lists(
                residuals,
                Math.min(MOST_GROWTH, Math.max(LEAST_GROWTH, largest)),
                !problem.nonNegative(),
                floors,
                members);
    }

    private void solve(Problem own, UnitRows signals) {
        int[] set = own.members();
        try (Allocations memory = new Allocations(parts)) {
            View gathered = memory.matrix(set.length, atoms.dimension());
            for (int row = 0; row < set.length; row++) {
                parts.elements().addScaled(1, atoms.given().row(set[row]), 0, gathered.row(row));
            }
            SparseCodes found = new GramCoder(new Operation.Encode(problem, gathered, 1), 1, parts, memory)
                    .run(signals.given().row(own.signal), Optional.empty())
                    .blocks()
                    .get(0);
            own.code = new Code(
                    Arrays.stream(found.coefficients().indices(0))
                            .map(position -> set[position])
                            .toArray(),
                    found.coefficients().values(0));
            own.reason = found.stopReasons().get(0);
        }
    }
}
