package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.ops.Product;
import dev.sarm.spi.Coded;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.StopReason;
import dev.sarm.tensor.Tensor;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntBiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The group lasso and the joint lasso by ADMM, made of primitives. With D = A V along its principal axes, whose energies
 * are s, and b = x Vᵀ, a step on the state v is:
 *
 * <pre>
 * z = shrink(v)      y = 2 z − v      v ← v + α (z − v + ((b − y A) / (s + ρ)) Aᵀ)
 * </pre>
 *
 * It is nearly all matrix products, so no backend needs a kernel for it. Each group of signals is scaled to unit norm, and
 * has its own ρ and its own time to stop. Each group of atoms is scaled to a mean square norm of 1.
 */
final class GroupLassoAdmm {
    /** α. */
    private static final double RELAXATION = 1.8;

    /** ρ is this share of the penalty's curvature at the codes so far. */
    private static final double RHO_SHARE = 0.7;

    /** Before any codes are known, ρ is this many times the mean λ. */
    private static final double FIRST_RHO = 16;

    private static final double RHO_CHANGE = 8;
    private static final int STEPS_PER_CHECK = 16;
    private static final int MOST_CHECKS = 512;

    /** A threshold is kept between the reciprocal of this and this. No correlation comes near either. */
    private static final double THRESHOLD_RANGE = 1e18;

    /** The states of so many values are resident at once. */
    private static final int BATCH_VALUES = 1 << 22;

    private final Workspace workspace;
    private final CodingProblem.GroupLasso problem;
    private final CodeBlocks blocks;
    private final int atoms;

    /** For each atom: what scales it, the root of its group's size, and its block's λ and ridge penalty once scaled. */
    private final double[] scales;

    private final double[] rootSizes;
    private final double[] lambdas;
    private final double[] ridges;

    /** The mean λ of a single atom. */
    private final double typicalLambda;

    private final double[] energies;
    private final Matrix axes;

    /** They add y A and e Aᵀ to their outputs. */
    private final Transform synthesis;

    private final Transform analysis;

    GroupLassoAdmm(Workspace workspace, CodingProblem.GroupLasso problem, Matrix dictionary) {
        this.workspace = workspace;
        this.problem = problem;
        atoms = dictionary.rows();
        blocks = new CodeBlocks(workspace, problem.groups().forAtoms(atoms));
        rootSizes = blocks.groupNorms(
                IntStream.range(0, atoms).mapToDouble(atom -> 1).toArray());
        scales = blocks.groupNorms(ComposedCoder.finiteNorms(workspace, dictionary, "an atom"));
        Arrays.setAll(scales, atom -> scales[atom] < Double.MIN_NORMAL ? 0 : rootSizes[atom] / scales[atom]);
        lambdas = blocks.groupNorms(problem.weights().forAtoms(atoms));
        Arrays.setAll(lambdas, atom -> problem.net().lambda() * lambdas[atom] * scales[atom]);
        ridges = Arrays.stream(scales)
                .map(scale -> problem.net().ridge() * scale * scale)
                .toArray();
        typicalLambda = IntStream.range(0, atoms)
                .filter(atom -> lambdas[atom] > 0)
                .mapToDouble(atom -> lambdas[atom] / rootSizes[atom])
                .average()
                .orElse(0);
        PrincipalAxes principal;
        try (Workspace scope = workspace.scope()) {
            Workspace wide = scope.inFloat64();
            Matrix units = wide.upload(workspace.download(dictionary));
            wide.zip(Binary.MULTIPLY, units, wide.upload(Tensor.of(scales, atoms, 1)), units);
            principal = PrincipalAxes.of(wide, units);
        }
        energies = principal.energies();
        axes = workspace.upload(principal.axes());
        Matrix coordinates = workspace.upload(principal.coordinates());
        Matrix transposed = workspace.zeros(energies.length, atoms);
        workspace.transpose(coordinates, transposed);
        synthesis = workspace.prepareProduct(coordinates);
        analysis = workspace.prepareProduct(transposed);
    }

    Coded encode(Matrix signals) {
        int size = Counts.roundUp(Math.max(1, BATCH_VALUES / atoms), problem.together());
        List<SparseCodes> codes = new ArrayList<>();
        for (int first = 0; first < signals.rows(); first += size) {
            try (Workspace scope = workspace.scope()) {
                codes.add(solve(scope, signals.rows(first, Math.min(size, signals.rows() - first))));
            }
        }
        return new Coded.InBatches(signals.device, codes, new BitSet());
    }

    /** After each check the unfinished groups close ranks, so that products stay large. */
    private SparseCodes solve(Workspace scope, Matrix signals) {
        int width = Math.min(problem.together(), signals.rows());
        double[] norms = ComposedCoder.finiteNorms(scope, signals, "a signal");
        List<Group> groups = IntStream.range(0, Math.ceilDiv(norms.length, width))
                .mapToObj(group -> new Group(group * width, Math.min(width, norms.length - group * width), norms))
                .toList();
        Matrix targets = scope.multiply(Product.A_BT, signals, axes);
        scope.zip(
                Binary.DIVIDE,
                targets,
                scope.upload(Tensor.table(norms.length, 1, (i, j) -> groups.get(i / width).norm)),
                targets);
        List<Matrix> states =
                List.of(scope.zeros(groups.size() * width, atoms), scope.zeros(groups.size() * width, atoms));
        int blockGroups = Math.ceilDiv(scope.blockRows(atoms + energies.length), width);
        List<Group> live = groups;
        for (int check = 1; !live.isEmpty(); check++) {
            List<Group> working = live;
            int round = check;
            scope.forEachBlock(live.size(), blockGroups, (first, count) -> {
                List<Group> some = working.subList(first, first + count);
                Matrix state = states.get(round % 2).rows(first * width, count * width);
                scope.gather(
                        states.get(1 - round % 2),
                        rows(some, width, (group, s) -> group.place + s * group.step),
                        state);
                try (Workspace brief = scope.scope()) {
                    new Block(
                                    brief,
                                    some,
                                    state,
                                    brief.select(targets, rows(some, width, (group, s) -> group.first + s)))
                            .advance(round);
                }
                for (int i = 0; i < count; i++) {
                    some.get(i).place = first * width + i;
                    some.get(i).step = count;
                }
            });
            live = live.stream().filter(group -> group.codes == null).toList();
        }
        return SparseCodes.concat(groups.stream()
                .map(group -> Objects.requireNonNull(group.codes))
                .toList());
    }

    /** A row for each signal in the order of {@link CodeBlocks}, and −1 for those that a short group lacks. */
    private static int[] rows(List<Group> groups, int width, ToIntBiFunction<Group, Integer> row) {
        int[] rows = new int[groups.size() * width];
        Arrays.setAll(rows, i -> {
            Group group = groups.get(i % groups.size());
            return i / groups.size() < group.size ? row.applyAsInt(group, i / groups.size()) : -1;
        });
        return rows;
    }

    /** Some consecutive signals on their way. */
    private final class Group {
        final int first;
        final int size;
        final double norm;

        /** What turns an atom's λ into its threshold for these signals. */
        final double level;

        double rho;

        /** The state of its signal s is in row place + s · step. */
        int place;

        int step;

        @Nullable
        SparseCodes codes;

        Group(int first, int size, double[] norms) {
            this.first = first;
            this.size = size;
            double whole = Arrays.stream(norms, first, first + size).reduce(0, Math::hypot);
            boolean single = workspace.dtype() == DType.FLOAT32;
            CodingLimits.requireFiniteNorms(
                    whole <= (single ? Float.MAX_VALUE : Double.MAX_VALUE), "a group of signals", workspace.dtype());
            norm = whole < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL) ? 1 : whole;
            level = Math.sqrt(size) / norm;
            rho = FIRST_RHO * Math.max(1e-12, Math.min(1, typicalLambda * level));
        }

        double threshold(int atom) {
            return lambdas[atom] * level;
        }

        /** Whether the norms of its blocks' errors in slope, which begin at this position, are all small enough. */
        boolean isOptimal(double[] errors, int at) {
            double rounding = 16 * workspace.dtype().epsilon() * Math.sqrt(1 + energies[0]);
            for (int atom = 0; atom < atoms; atom++) {
                double lambda = lambdas[atom] > 0 ? lambdas[atom] : typicalLambda;
                if (errors[at + atom] > problem.tolerance() * lambda * level + rounding * rootSizes[atom]) {
                    return false;
                }
            }
            return true;
        }

        /** Sets ρ by the norms of its blocks, and returns the old value over the new. */
        double adapt(double[] norms, int at) {
            double slope = 0;
            double length = 0;
            for (int atom = 0; atom < atoms; atom++) {
                if (norms[at + atom] > 0) {
                    slope += threshold(atom) + ridges[atom] * norms[at + atom];
                    length += norms[at + atom];
                }
            }
            double wanted = length > 0 ? RHO_SHARE * slope / length : rho;
            double before = rho;
            rho = Math.max(rho / RHO_CHANGE, Math.min(rho * RHO_CHANGE, wanted));
            return before / rho;
        }

        void finish(Tensor scaled, StopReason reason) {
            SparseMatrix found = SparseMatrix.of(scaled);
            double[] values = found.values().toDoubleArray();
            IntBuffer used = found.indices();
            Arrays.setAll(values, at -> values[at] * norm * scales[used.get(at)]);
            codes = new SparseCodes(
                    found.withValues(Tensor.of(workspace.dtype(), values, values.length)),
                    Collections.nCopies(size, reason));
        }
    }

    /** As many groups as stay in cache, from one check to the next. */
    private final class Block {
        private final Workspace scope;
        private final List<Group> groups;
        private final Matrix state;
        private final Matrix targets;
        private final CodeBlocks.Norms norms;
        private final Matrix codes;
        private final Matrix residuals;
        private final Matrix thresholds;
        private final Matrix factors;
        private final Matrix zero;
        private final Optional<Matrix> damping;

        Block(Workspace scope, List<Group> groups, Matrix state, Matrix targets) {
            this.scope = scope;
            this.groups = groups;
            this.state = state;
            this.targets = targets;
            norms = blocks.new Norms(scope, groups.size(), state.rows() / groups.size());
            codes = scope.zeros(state.rows(), atoms);
            residuals = scope.zeros(state.rows(), energies.length);
            thresholds = perGroup(atoms, (group, atom) -> {
                double threshold = group.threshold(atom) / group.rho;
                return threshold > THRESHOLD_RANGE ? THRESHOLD_RANGE : threshold + 1 / THRESHOLD_RANGE;
            });
            factors = scope.zeros(groups.size(), atoms);
            zero = scope.zeros(1, 1);
            damping = problem.net().ridge() == 0
                    ? Optional.empty()
                    : Optional.of(perGroup(atoms, (group, atom) -> group.rho / (group.rho + ridges[atom])));
        }

        private Matrix perGroup(int columns, Entry entry) {
            double[] values = new double[groups.size() * columns];
            for (int row = 0; row < groups.size(); row++) {
                Group group = groups.get(row);
                for (int column = 0; column < columns; column++) {
                    values[row * columns + column] = entry.of(group, column);
                }
            }
            return scope.upload(Tensor.of(values, groups.size(), columns));
        }

        void advance(int check) {
            Matrix gains = perGroup(energies.length, (group, axis) -> -RELAXATION / (energies[axis] + group.rho));
            for (int step = 0; step < STEPS_PER_CHECK; step++) {
                shrink();
                scope.addScaled(2, codes, -1, state);
                misfit(state);
                norms.zip(Binary.MULTIPLY, residuals, gains, residuals);
                scope.addScaled(2 - RELAXATION, codes, RELAXATION - 1, state);
                analysis.apply(residuals, state);
            }
            shrink();
            Matrix scratch = scope.zeros(state.rows(), atoms);
            scope.addScaled(-1, codes, 1, state);
            finishOptimal(scratch, check == MOST_CHECKS);
            if (Integer.bitCount(check) == 1) { // Ever rarer changes leave ADMM its convergence.
                double[] sizes = scope.download(norms.of(codes, scratch)).toDoubleArray();
                Tensor ratios =
                        Tensor.table(groups.size(), 1, (i, j) -> groups.get(i).adapt(sizes, i * atoms));
                norms.zip(Binary.MULTIPLY, state, spread(ratios), state);
            }
            scope.addScaled(1, codes, 1, state);
        }

        private Matrix spread(Tensor column) {
            scope.fill(0, factors);
            scope.zip(Binary.ADD, factors, scope.upload(column), factors);
            return factors;
        }

        /** z = v · max(0, 1 − threshold / ‖v‖) in each block, from the positive part of v if codes are non-negative. */
        private void shrink() {
            Matrix sizes = norms.of(allowed(), codes);
            scope.zip(Binary.MAX, sizes, thresholds, sizes);
            scope.zip(Binary.SUBTRACT, sizes, thresholds, factors);
            scope.zip(Binary.DIVIDE, factors, sizes, factors);
            damping.ifPresent(ridge -> scope.zip(Binary.MULTIPLY, factors, ridge, factors));
            norms.zip(Binary.MULTIPLY, allowed(), factors, codes);
        }

        private Matrix allowed() {
            if (problem.signed()) {
                return state;
            }
            scope.zip(Binary.MAX, state, zero, codes);
            return codes;
        }

        /** The residuals become y A − b. */
        private void misfit(Matrix coefficients) {
            scope.addScaled(-1, targets, 0, residuals);
            synthesis.apply(coefficients, residuals);
        }

        /** The state holds v − z, and ρ times that is a slope of the penalty at z. At the minimum it cancels the error's. */
        private void finishOptimal(Matrix scratch, boolean last) {
            norms.zip(
                    Binary.MULTIPLY,
                    state,
                    spread(Tensor.table(groups.size(), 1, (i, j) -> groups.get(i).rho)),
                    scratch);
            misfit(codes);
            analysis.apply(residuals, scratch);
            double[] errors = scope.download(norms.of(scratch, scratch)).toDoubleArray();
            int count = groups.size();
            int[] optimal = IntStream.range(0, count)
                    .filter(i -> groups.get(i).isOptimal(errors, i * atoms))
                    .toArray();
            int[] done = last ? IntStream.range(0, count).toArray() : optimal;
            if (done.length == 0) {
                return;
            }
            int width = state.rows() / count;
            Matrix chosen = scratch.rows(0, done.length * width);
            scope.gather(
                    codes,
                    IntStream.range(0, chosen.rows())
                            .map(i -> done[i / width] + i % width * count)
                            .toArray(),
                    chosen);
            Tensor found = scope.download(chosen);
            for (int i = 0; i < done.length; i++) {
                Group group = groups.get(done[i]);
                group.finish(
                        found.rows(i * width, group.size),
                        Arrays.binarySearch(optimal, done[i]) >= 0 ? StopReason.CONVERGED : StopReason.ITERATIONS);
            }
        }
    }

    private interface Entry {
        double of(Group group, int column);
    }
}
