package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/**
 * The minimum of ½ ‖x − F Z‖² + λ ‖Z‖₁, by ADMM. Each image adapts its own ρ, and stops when both residuals
 * are below a share of its misfit ‖x − F Z‖, or of λ at every pixel if that is less. By default the codes are signed and the borders are padded.
 */
public final class ConvLasso extends ConvCoder {
    private static final int DEFAULT_ITERATIONS = 20_000;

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

    /** Whether float32 would round away what decides the codes of an image of this norm, as it does under a large offset. */
    static boolean needsFloat64(DType dtype, Setting setting, double norm, int values) {
        return dtype == DType.FLOAT32 && norm > FLOAT32_RANGE * setting.penaltyNorm(values);
    }

    /** @param dtype that of the results, which decides the default tolerance */
    Setting setting(double filterNorm, DType dtype) {
        return new Setting(lambda, filterNorm, tolerance.orElse(dtype == DType.FLOAT32 ? 1e-3 : 1e-8), mostIterations);
    }

    /**
     * What the solves of one encoder have in common.
     *
     * @param filterNorm the largest norm of a filter
     * @param share the tolerance
     */
    record Setting(double lambda, double filterNorm, double share, int mostIterations) {
        /** The norm of a misfit whose every response is about λ. A larger one is mostly what no filter can fit. */
        double penaltyNorm(int values) {
            return lambda > 0 ? lambda * Math.sqrt(values) / filterNorm : Double.POSITIVE_INFINITY;
        }
    }
}
