package dev.sarm.learn.flow;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Sampling;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** What a {@link Pipeline} makes of some samples. Nothing is stored: each request computes its samples anew. */
public final class Features {
    /** Bounds the tensors that {@link #stream} hands out. */
    private static final int BATCH_VALUES = 1 << 22;

    private final Pipeline pipeline;
    private final Workspace workspace;
    private final Samples samples;
    private final Progress progress;
    private final boolean partial;

    Features(Pipeline pipeline, Samples samples, Progress progress, boolean partial) {
        this.partial = partial;
        this.pipeline = pipeline;
        this.samples = samples;
        this.progress = progress;
        workspace = pipeline.workspace();
    }

    /** The rows of a tensor as they are. */
    public static Features of(Workspace workspace, Tensor rows, Progress progress) {
        return new Pipeline(workspace, rows.shape().rowShape(), List.of()).over(Samples.of(rows), progress);
    }

    /** These features after one more layer, which is resident in the given scope. */
    public Features through(Workspace scope, Layer next) {
        return new Features(pipeline.followedBy(scope, next), samples, progress, partial);
    }

    /** The same features, marked as those of only some of the training samples. */
    public Features asPartial() {
        return new Features(pipeline, samples, progress, true);
    }

    /** Whether there are other training samples, in which a feature that is constant here may vary. */
    public boolean isPartial() {
        return partial;
    }

    /** Takes blocks of features, on several threads at once. The matrix is reused after the call. */
    public interface BlockConsumer {
        /** Takes the block that starts at {@code first} among the requested positions. */
        void accept(int first, Matrix block);
    }

    public Workspace workspace() {
        return workspace;
    }

    public Progress progress() {
        return progress;
    }

    public int count() {
        return samples.count();
    }

    /** The shape of one sample's features. */
    public Shape shape() {
        return pipeline.output();
    }

    /** Whether computing them again would cost more than reading them from a file. Layers that keep the shape are cheap. */
    public boolean isCostly() {
        return pipeline.changesShape();
    }

    /** Writes one row for each position. */
    public void compute(int[] positions, Matrix out) {
        workspace.forEachBlock(
                positions.length,
                pipeline.blockRows(),
                (first, rows) -> pipeline.apply(
                        samples, Arrays.copyOfRange(positions, first, first + rows), out.rows(first, rows)));
    }

    /** Whether these are the samples themselves, before any layer. */
    public boolean areStored() {
        return pipeline.isEmpty();
    }

    /** The features at some positions, on the heap. Before any layer they have the precision in which they are stored. */
    public Tensor read(int[] positions) {
        if (areStored()) {
            return samples.readFinite(positions);
        }
        try (Workspace scope = workspace.scope()) {
            return scope.download(select(scope, positions));
        }
    }

    /** The non-zero features of all samples. Before any layer, sparse samples are never made dense. */
    public SparseMatrix toSparse() {
        if (areStored()) {
            return samples.readSparse(IntStream.range(0, count()).toArray());
        }
        List<SparseMatrix> parts = new ArrayList<>();
        stream("features", batch -> parts.add(SparseMatrix.of(batch)));
        return SparseMatrix.concat(parts);
    }

    /** A new matrix with the features of at most so many samples, drawn at random. */
    public Matrix sample(Workspace owner, int most, Random random) {
        return select(owner, Sampling.distinct(count(), Math.min(most, count()), random));
    }

    /** A new matrix with a row for each position. */
    public Matrix select(Workspace owner, int[] positions) {
        Matrix rows = owner.zeros(positions.length, shape().size());
        compute(positions, rows);
        return rows;
    }

    public void forEachBlock(int[] positions, BlockConsumer consumer) {
        pipeline.outputs().forEachBlock(positions.length, pipeline.blockRows(), (first, blocks) -> {
            compute(Arrays.copyOfRange(positions, first, first + blocks[0].rows()), blocks[0]);
            consumer.accept(first, blocks[0]);
        });
    }

    /** The features of all samples, on the heap. */
    public Tensor toTensor(String stage) {
        return toTensor(0, count(), progress.begin(stage, count()));
    }

    /** Hands out the features of all samples in order, a batch at a time. */
    public void stream(String stage, Consumer<Tensor> consumer) {
        LongConsumer done = progress.begin(stage, count());
        int wanted = Math.max(ThreadBudget.CORES, BATCH_VALUES / shape().size());
        int batch = Counts.roundUp(wanted, Math.min(wanted, pipeline.blockRows()));
        for (int first = 0, rows; first < count(); first += rows) {
            rows = Math.min(batch, count() - first);
            consumer.accept(toTensor(first, rows, done));
        }
    }

    private Tensor toTensor(int from, int rows, LongConsumer done) {
        return Tensor.build(
                workspace.dtype(),
                shape().times(rows),
                values -> forEachBlock(IntStream.range(from, from + rows).toArray(), (first, block) -> {
                    int start = first * block.columns();
                    workspace.download(block, values, start);
                    int bad = Buffers.firstNonFinite(values, start, block.rows() * block.columns());
                    if (bad >= 0) {
                        throw new InvalidInputException("the result for sample "
                                + (from + first + bad / block.columns()) + " overflows " + workspace.dtype());
                    }
                    done.accept(block.rows());
                }));
    }
}
