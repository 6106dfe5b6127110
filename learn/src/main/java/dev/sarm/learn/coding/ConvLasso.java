package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.signal.RecordingLasso;
import dev.sarm.learn.signal.Waveforms;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.CodingProblem;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The minimum of ½ ‖x − F Z‖² + λ ‖Z‖₁, by ADMM. Each image adapts its own ρ, and stops when both residuals
 * are below a share of its misfit ‖x − F Z‖, or of λ at every pixel if that is less. By default the codes are signed and the borders are padded.
 * Along {@link #axes one axis} it takes an active-set method instead, and the tolerance is the share of λ by which a code may
 * miss the conditions of optimality.
 */
public final class ConvLasso extends ConvCoder {
    private static final int DEFAULT_ITERATIONS = 20_000;

    /** Beyond this ratio of a typical response to λ, the rounding of float32 exceeds the default tolerance. */
    private static final double FLOAT32_RANGE = 1024;

    private final OptionalDouble tolerance;
    private final int mostIterations;

    private ConvLasso(
            double lambda, boolean signed, Boundary boundary, OptionalDouble tolerance, int mostIterations, int axes) {
        super(lambda, signed, boundary, axes);
        require(axes >= 1 && axes <= 3, "the filters move along 1, 2 or 3 axes, not %s", axes);
        CodingProblem.requireNonNegative("the tolerance", tolerance.orElse(0));
        require(mostIterations >= 1, "the solver needs at least 1 iteration, not %s", mostIterations);
        this.tolerance = tolerance;
        this.mostIterations = mostIterations;
    }

    public static ConvLasso withLambda(double lambda) {
        return new ConvLasso(lambda, true, Boundary.PADDED, OptionalDouble.empty(), DEFAULT_ITERATIONS, 2);
    }

    public ConvLasso nonNegative() {
        return new ConvLasso(lambda, false, boundary, tolerance, mostIterations, axes);
    }

    public ConvLasso boundary(Boundary borders) {
        return new ConvLasso(lambda, signed, borders, tolerance, mostIterations, axes);
    }

    /** The default is 1e-3 in float32 and 1e-8 in float64. */
    public ConvLasso tolerance(double share) {
        return new ConvLasso(lambda, signed, boundary, OptionalDouble.of(share), mostIterations, axes);
    }

    /** Gives up after so many iterations. The default is 20,000. */
    public ConvLasso atMost(int iterations) {
        return new ConvLasso(lambda, signed, boundary, tolerance, iterations, axes);
    }

    /**
     * The axes along which the filters move: 2 for images, which is the default, 3 for volumes of (depth, height, width,
     * channels), or 1 for recordings of (time, channels), whose filters are (count, length, channels) and codes (time, filters).
     */
    public ConvLasso axes(int count) {
        return new ConvLasso(lambda, signed, boundary, tolerance, mostIterations, count);
    }

    /**
     * The codes of some images, and how each went.
     *
     * @param codes (images, height, width, filters), (volumes, depth, height, width, filters) or (recordings, time, filters)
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
        try (Encoder encoder = prepare(filters, options)) {
            if (encoder instanceof RecordingEncoder recordings) {
                Shape whole = encoder.codeShape(images.shape()).times(images.count());
                List<Convergence> reports = new ArrayList<>();
                Tensor codes = Tensor.build(
                        options.backend().dtype(),
                        whole,
                        values -> recordings.solve(images, (rows, found) -> {
                            Buffers.copy(
                                    rows.toDense().values(),
                                    0,
                                    values,
                                    reports.size() * rows.columns(),
                                    rows.rows() * rows.columns());
                            reports.addAll(found);
                        }));
                return new Solution(codes, reports);
            }
            return ((ConvLassoEncoder) encoder).solveAll(images);
        }
    }

    /** Hands out the solutions in order, a batch at a time, for more images than fit in memory. */
    public void solve(Dictionary filters, Samples images, Options options, Consumer<Solution> consumer) {
        try (Encoder encoder = prepare(filters, options)) {
            if (encoder instanceof RecordingEncoder recordings) {
                Shape code = encoder.codeShape(images.shape());
                recordings.solve(
                        images,
                        (rows, reports) -> consumer.accept(new Solution(RecordingEncoder.dense(rows, code), reports)));
            } else {
                ((ConvLassoEncoder) encoder).solve(images, consumer);
            }
        }
    }

    /**
     * Codes one recording of any length, along one axis. It reads the recording in pieces, and hands out the codes in order, with
     * a row for each step and a column for each filter.
     */
    public Convergence solve(
            Dictionary filters, Recording recording, Options options, Consumer<SparseMatrix> consumer) {
        try (RecordingEncoder encoder =
                options.backend().handOver(workspace -> alongOneAxis(workspace, filters, options.progress()))) {
            return encoder.solve(recording, consumer);
        }
    }

    /**
     * Codes recordings along one axis, and hands out a sparse row and a report for each, a batch at a time.
     *
     * @hidden
     */
    public void solveSparse(
            Dictionary filters,
            Samples recordings,
            Options options,
            BiConsumer<SparseMatrix, List<Convergence>> consumer) {
        try (RecordingEncoder encoder =
                options.backend().handOver(workspace -> alongOneAxis(workspace, filters, options.progress()))) {
            encoder.solve(recordings, consumer);
        }
    }

    /** The recording that codes of (time, filters) stand for, under this coder's borders. It is computed as it is read. */
    public Recording reconstruct(Dictionary filters, Recording codes) {
        return new Waveforms(filters.atoms(), boundary).synthesis(codes);
    }

    @Override
    Encoder open(Workspace workspace, Dictionary filters, long expectedSignals, Progress progress) {
        return axes == 1
                ? alongOneAxis(workspace, filters, progress)
                : new ConvLassoEncoder(this, workspace, filters, progress);
    }

    private RecordingEncoder alongOneAxis(Workspace workspace, Dictionary filters, Progress progress) {
        return new RecordingEncoder(
                workspace,
                filters,
                new Waveforms(filters.atoms(), boundary),
                new RecordingLasso.Setting(lambda, signed, tolerance(workspace.dtype()), mostIterations),
                progress);
    }

    private double tolerance(DType dtype) {
        return tolerance.orElse(dtype == DType.FLOAT32 ? 1e-3 : 1e-8);
    }

    /** Whether float32 would round away what decides the codes of an image of this norm, as it does under a large offset. */
    static boolean needsFloat64(DType dtype, Setting setting, double norm, int values) {
        return dtype == DType.FLOAT32 && norm > FLOAT32_RANGE * setting.penaltyNorm(values);
    }

    /** @param dtype that of the results, which decides the default tolerance */
    Setting setting(double filterNorm, DType dtype) {
        return new Setting(lambda, filterNorm, tolerance(dtype), mostIterations);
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
