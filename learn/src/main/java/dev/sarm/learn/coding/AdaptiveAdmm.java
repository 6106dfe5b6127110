package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.admm.ConvAdmm;
import dev.sarm.learn.support.Rows;
import dev.sarm.tensor.DType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Solves a {@link ConvLasso} for a block of images. Each adapts its own ρ and {@link Stretch} and stops by itself, so the rows are kept
 * sorted, and neighbours that agree take their steps together.
 */
final class AdaptiveAdmm {
    private static final int STEPS_PER_CHECK = 5;

    /** ρ is doubled or halved when one residual exceeds the other by this factor. */
    private static final double IMBALANCE = 2;

    /** The dual residual counts this much in that balance. Less leaves ρ too small. */
    private static final double DUAL_WEIGHT = 2;

    /** The first ρ, for filters of unit norm. */
    private static final double FIRST_RHO = 8;

    /** Each ρ keeps an inverse resident, so it stays within this many doublings of its start. */
    private static final int MOST_DOUBLINGS = 12;

    /** ADMM is sure to converge only once ρ settles. */
    private static final int MOST_CHANGES = 40;

    /** Images are divided by a power of two near their norm, so that no square overflows. Few such units serve them all. */
    private static final int UNIT_BITS = 8;

    private static final Comparator<Lane> ALIKE = Comparator.comparing((Lane lane) -> lane.report != null)
            .thenComparingDouble(lane -> lane.unit)
            .thenComparingInt(lane -> lane.doublings)
            .thenComparingDouble(lane -> lane.stretch.factor());

    private final ConvLasso.Setting setting;
    private final ConvAdmm.State state;
    private final double penaltyNorm;
    private final double epsilon;

    /** One for each row of the state. */
    private final List<Lane> lanes;

    /** The course of one image. */
    private static final class Lane {
        final int image;
        final double unit;
        final Stretch stretch = new Stretch();
        int row;
        int doublings;
        int changes;

        /** Null until it has stopped. */
        @Nullable
        Convergence report;

        Lane(int image, double norm, double filterNorm) {
            this.image = image;
            row = image;
            unit = norm == 0 ? 1 : Math.scalb(1.0, (Math.getExponent(norm) / UNIT_BITS) * UNIT_BITS);
            report = norm == 0 || filterNorm == 0 ? new Convergence(0, 0.5 * norm * norm, true) : null;
        }
    }

    private AdaptiveAdmm(
            ConvLasso.Setting setting, ConvAdmm.State state, List<Lane> lanes, double penaltyNorm, DType dtype) {
        this.setting = setting;
        this.state = state;
        this.lanes = new ArrayList<>(lanes);
        this.penaltyNorm = penaltyNorm;
        epsilon = dtype.epsilon();
    }

    /** Writes the codes of some images, which it overwrites. */
    static List<Convergence> solve(
            Workspace workspace, ConvAdmm admm, ConvLasso.Setting setting, Matrix images, Matrix codes) {
        double[] norms = Rows.norms(workspace, images);
        require(
                Arrays.stream(norms).allMatch(Double::isFinite),
                "the norm of an image overflows %s; scale the data down",
                workspace.dtype());
        List<Lane> lanes = IntStream.range(0, norms.length)
                .mapToObj(image -> new Lane(image, norms[image], setting.filterNorm()))
                .toList();
        Rows.scale(
                workspace,
                images,
                lanes.stream().mapToDouble(lane -> 1 / lane.unit).toArray());
        admm.start(
                images,
                codes,
                state -> new AdaptiveAdmm(
                                setting, state, lanes, setting.penaltyNorm(images.columns()), workspace.dtype())
                        .run(norms));
        Rows.scale(
                workspace, codes, lanes.stream().mapToDouble(lane -> lane.unit).toArray());
        return lanes.stream().map(lane -> Objects.requireNonNull(lane.report)).toList();
    }

    private void run(double[] norms) {
        sort(ALIKE);
        for (int done = 0, steps; lanes.get(0).report == null; done += steps) {
            steps = Math.min(STEPS_PER_CHECK, setting.mostIterations() - done);
            for (int first = 0, end; first < lanes.size() && lanes.get(first).report == null; first = end) {
                end = endOfRun(first);
                Lane leader = lanes.get(first);
                double lambda = setting.lambda() / leader.unit;
                double rho = Math.scalb(FIRST_RHO * setting.filterNorm() * setting.filterNorm(), leader.doublings);
                // The last steps must not be undone.
                double stretch = done + steps == setting.mostIterations() ? 1 : leader.stretch.factor();
                List<ConvAdmm.Residuals> residuals =
                        state.rows(first, end - first).advanceAndMeasure(lambda, rho, stretch, steps);
                for (Lane lane : lanes.subList(first, end)) {
                    judge(lane, residuals.get(lane.row - first), norms[lane.image], done + steps);
                }
            }
            sort(ALIKE);
        }
        sort(Comparator.comparingInt(lane -> lane.image));
    }

    private int endOfRun(int first) {
        int end = first + 1;
        while (end < lanes.size() && ALIKE.compare(lanes.get(first), lanes.get(end)) == 0) {
            end++;
        }
        return end;
    }

    /** Stops an image, or adapts its steps. */
    private void judge(Lane lane, ConvAdmm.Residuals residuals, double norm, int done) {
        if (residuals.undone()) {
            lane.stretch.failed();
            return;
        }
        double dual = residuals.dual() / setting.filterNorm();
        double allowed = setting.share() * Math.min(residuals.misfit(), penaltyNorm / lane.unit)
                + 8 * epsilon * (norm / lane.unit);
        boolean converged = Math.max(residuals.primal(), dual) <= allowed;
        if (converged || done == setting.mostIterations()) {
            lane.report = new Convergence(done, residuals.objective() * lane.unit * lane.unit, converged);
            return;
        }
        lane.stretch.held(Math.max(residuals.primal(), dual));
        int change = residuals.primal() > IMBALANCE * DUAL_WEIGHT * dual
                ? 1
                : DUAL_WEIGHT * dual > IMBALANCE * residuals.primal() ? -1 : 0;
        if (change != 0 && Math.abs(lane.doublings + change) <= MOST_DOUBLINGS && lane.changes++ < MOST_CHANGES) {
            lane.doublings += change;
            state.rows(lane.row, 1).changeRho(Math.scalb(1.0, change));
        }
    }

    private void sort(Comparator<Lane> order) {
        lanes.sort(order);
        state.reorder(lanes.stream().mapToInt(lane -> lane.row).toArray());
        IntStream.range(0, lanes.size()).forEach(row -> lanes.get(row).row = row);
    }
}
