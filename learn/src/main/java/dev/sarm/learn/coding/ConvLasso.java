package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.admm.ConvAdmm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/**
 * The minimum of ½ ‖x − F Z‖² + λ ‖Z‖₁, by ADMM. Each image adapts its own ρ, and stops when both residuals
 * are below a share of its misfit ‖x − F Z‖, or of λ at every pixel if that is less. By default the codes are signed and the borders are padded.
 */
public final class ConvLasso extends ConvCoder {
    private static final int DEFAULT_ITERATIONS = 20_000;
    private static final int STEPS_PER_CHECK = 5;

    /** ρ is doubled or halved when one residual exceeds the other by this factor. */
    private static final double IMBALANCE = 2;

    /** The dual residual counts this much in that balance. Less leaves ρ too small. */
    private static final double DUAL_WEIGHT = 4;

    /** Each ρ keeps an inverse resident, so it stays within this many doublings of its start. */
    private static final int MOST_DOUBLINGS = 12;

    /** ADMM is sure to converge only once ρ settles. */
    private static final int MOST_CHANGES = 40;

    /** Beyond this ratio of a typical response to λ, the rounding of float32 exceeds the default tolerance. */
    private static final double FLOAT32_RANGE = 1024;

    private final OptionalDouble tolerance;
    private final int mostIterations;

    private ConvLasso(double lambda, boolean signed, Boundary boundary, OptionalDouble tolerance, int mostIterations) {
        super(lambda, signed, boundary);
        CodingProblem.requireNonNegative("the tolerance", tolerance.orElse(0));
        require(mostIterations >= 1, "the solver needs at least 1 iteration, not %s", mostIterations);
        this.tolerance = tolerance;
        this.mostIterations = mostIterations;
    }

    public static ConvLasso withLambda(double lambda) {
        return new ConvLasso(lambda, true, Boundary.PADDED, OptionalDouble.empty(), DEFAULT_ITERATIONS);
    }

    public ConvLasso nonNegative() {
        return new ConvLasso(lambda, false, boundary, tolerance, mostIterations);
    }

    public ConvLasso boundary(Boundary borders) {
        return new ConvLasso(lambda, signed, borders, tolerance, mostIterations);
    }

    /** The default is 1e-3 in float32 and 1e-8 in float64. */
    public ConvLasso tolerance(double share) {
        return new ConvLasso(lambda, signed, boundary, OptionalDouble.of(share), mostIterations);
    }

    /** Gives up after so many iterations. The default is 20,000. */
    public ConvLasso atMost(int iterations) {
        return new ConvLasso(lambda, signed, boundary, tolerance, iterations);
    }

    /**
     * The codes of some images, and how each went.
     *
     * @param codes (images, height, width, filters)
     */
    public record Solution(Tensor codes, List<Convergence> reports) {
        public Solution {
            reports = List.copyOf(reports);
        }

        /** The codes of each image as one sparse row. */
        public SparseCodes toSparse() {
            return new SparseCodes(
                    SparseMatrix.of(codes),
                    reports.stream().map(Convergence::stopReason).toList());
        }
    }

    public Solution solve(Dictionary filters, Samples images, Options options) {
        try (ConvLassoEncoder encoder =
                options.backend().handOver(workspace -> open(workspace, filters, images.count(), options.progress()))) {
            return encoder.solveAll(images);
        }
    }

    /** Hands out the solutions in order, a batch at a time, for more images than fit in memory. */
    public void solve(Dictionary filters, Samples images, Options options, Consumer<Solution> consumer) {
        try (ConvLassoEncoder encoder =
                options.backend().handOver(workspace -> open(workspace, filters, images.count(), options.progress()))) {
            encoder.solve(images, consumer);
        }
    }

    @Override
    ConvLassoEncoder open(Workspace workspace, Dictionary filters, long expectedSignals, Progress progress) {
        return new ConvLassoEncoder(this, workspace, filters, progress);
    }

    /** Whether float32 would round away what decides an image's codes, as it does under a large offset. */
    boolean needsFloat64(Workspace workspace, double filterNorm, Matrix image) {
        return workspace.dtype() == DType.FLOAT32
                && lambda > 0
                && Rows.largestNorm(workspace, image) > FLOAT32_RANGE * penaltyNorm(image, filterNorm);
    }

    /** The norm of a misfit whose every response is about λ. A larger one is mostly what no filter can fit. */
    private double penaltyNorm(Matrix image, double filterNorm) {
        return lambda > 0 ? lambda * Math.sqrt(image.columns()) / filterNorm : Double.POSITIVE_INFINITY;
    }

    /** The tolerance, for results of this precision. */
    double share(DType dtype) {
        return tolerance.orElse(dtype == DType.FLOAT32 ? 1e-3 : 1e-8);
    }

    /**
     * What the solves of one encoder have in common.
     *
     * @param filterNorm the largest norm of a filter
     */
    record Setting(double filterNorm, double share) {}

    /** Solves for one image, which it overwrites. */
    Convergence solve(Workspace workspace, ConvAdmm admm, Setting setting, Matrix image, Matrix codes) {
        double filterNorm = setting.filterNorm();
        // At unit norm no square overflows, and every unit of the data takes the same steps.
        double norm = Rows.largestNorm(workspace, image);
        require(Double.isFinite(norm), "the norm of an image overflows %s; scale the data down", workspace.dtype());
        if (norm == 0 || filterNorm == 0) {
            workspace.fill(0, codes);
            return new Convergence(0, 0.5 * norm * norm, true);
        }
        workspace.addScaled(1 / norm, image, 0, image);
        List<Convergence> report = new ArrayList<>();
        double largestMisfit = penaltyNorm(image, filterNorm) / norm;
        admm.start(
                image,
                codes,
                state -> report.add(iterate(state, lambda / norm, largestMisfit, setting, workspace.dtype())));
        workspace.addScaled(norm, codes, 0, codes);
        return new Convergence(
                report.get(0).iterations(),
                report.get(0).objective() * norm * norm,
                report.get(0).converged());
    }

    private Convergence iterate(
            ConvAdmm.State state, double unitLambda, double largestMisfit, Setting setting, DType dtype) {
        double filterNorm = setting.filterNorm();
        int doublings = 0;
        int changes = 0;
        for (int done = 0; ; ) {
            double rho = Math.scalb(filterNorm * filterNorm, doublings + 1);
            int steps = Math.min(STEPS_PER_CHECK, mostIterations - done);
            state.advance(unitLambda, rho, steps);
            done += steps;
            ConvAdmm.Residuals residuals = state.measure(unitLambda, rho);
            double dual = residuals.dual() / filterNorm;
            double allowed = setting.share() * Math.min(residuals.misfit(), largestMisfit) + 8 * dtype.epsilon();
            boolean converged = Math.max(residuals.primal(), dual) <= allowed;
            if (converged || done == mostIterations) {
                return new Convergence(done, residuals.objective(), converged);
            }
            int change = residuals.primal() > IMBALANCE * DUAL_WEIGHT * dual
                    ? 1
                    : DUAL_WEIGHT * dual > IMBALANCE * residuals.primal() ? -1 : 0;
            if (change != 0 && Math.abs(doublings + change) <= MOST_DOUBLINGS && changes++ < MOST_CHANGES) {
                doublings += change;
                state.changeRho(Math.scalb(1.0, change));
            }
        }
    }
}
