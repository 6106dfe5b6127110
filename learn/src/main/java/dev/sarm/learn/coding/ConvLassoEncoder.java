package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.admm.ConvAdmm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.FilterBank;
import dev.sarm.spi.Lazy;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Feeds images to a {@link ConvLasso} in blocks. */
final class ConvLassoEncoder extends Encoder {
    private static final int BATCH_VALUES = 1 << 22;

    private final ConvLasso solver;
    private final ConvLasso.Setting setting;
    private final ByShape<ConvAdmm> prepared;
    private final Lazy<Precise> precise;

    /** For the images that float32 cannot resolve. */
    private record Precise(Workspace workspace, ByShape<ConvAdmm> prepared) {}

    ConvLassoEncoder(ConvLasso solver, Workspace workspace, Dictionary filters, Progress progress) {
        super(workspace, filters, progress);
        this.solver = solver;
        setting = solver.setting(Rows.largestNorm(workspace, filters.upload(workspace)), workspace.dtype());
        prepared = prepareIn(workspace);
        precise = new Lazy<>(() -> {
            Workspace wide = workspace.inFloat64();
            return new Precise(wide, prepareIn(wide));
        });
    }

    private ByShape<ConvAdmm> prepareIn(Workspace owner) {
        return new ByShape<>(owner, (scope, image) -> new ConvAdmm(scope, bank(image), solver.signed));
    }

    private FilterBank bank(Shape image) {
        return solver.bank(dictionary, image);
    }

    @Override
    public Shape codeShape(Shape signal) {
        return bank(signal).codes();
    }

    @Override
    public void encode(Samples images, Consumer<SparseCodes> consumer) {
        solve(images, solution -> consumer.accept(solution.toSparse()));
    }

    @Override
    public void encodeDense(Samples images, Consumer<Tensor> consumer) {
        solve(images, solution -> consumer.accept(solution.codes()));
    }

    @Override
    public Tensor encodeDense(Samples images) {
        return solveAll(images).codes();
    }

    ConvLasso.Solution solveAll(Samples images) {
        return prepared.use(
                images.shape(), admm -> solve(admm, images, 0, images.count(), progress.begin(STAGE, images.count())));
    }

    void solve(Samples images, Consumer<ConvLasso.Solution> consumer) {
        LongConsumer done = progress.begin(STAGE, images.count());
        prepared.use(images.shape(), admm -> {
            int batch = Math.max(
                    Math.max(ThreadBudget.CORES, admm.blockRows()),
                    BATCH_VALUES / codeShape(images.shape()).size());
            for (int first = 0, count; first < images.count(); first += count) {
                count = Math.min(batch, images.count() - first);
                consumer.accept(solve(admm, images, first, count, done));
            }
            return images;
        });
    }

    private ConvLasso.Solution solve(ConvAdmm admm, Samples images, int first, int count, LongConsumer done) {
        MaskedSamples.requireNone(images);
        Shape shape = codeShape(images.shape());
        Convergence[] reports = new Convergence[count];
        try (Workspace scope = workspace.scope()) {
            BlockPool scratch = new BlockPool(scope, images.shape().size(), shape.size());
            Tensor codes = Tensor.build(
                    scope.dtype(),
                    shape.times(count),
                    values -> scratch.forEachBlock(count, admm.blockRows(), (index, buffers) -> {
                        int rows = buffers[0].rows();
                        int[] positions = IntStream.range(first + index, first + index + rows)
                                .toArray();
                        scope.upload(images.readFinite(positions, scope.dtype()), buffers[0]);
                        System.arraycopy(
                                solveBlock(admm, images.shape(), buffers[0], buffers[1]), 0, reports, index, rows);
                        scope.download(buffers[1], values, index * shape.size());
                        int bad = Buffers.firstNonFinite(values, index * shape.size(), rows * shape.size());
                        require(
                                bad < 0,
                                "the result for sample %s overflows %s",
                                first + index + bad / shape.size(),
                                scope.dtype());
                        done.accept(rows);
                    }));
            return new ConvLasso.Solution(codes, List.of(reports));
        }
    }

    /** Those images that need float64 are left blank for the first solve. */
    private Convergence[] solveBlock(ConvAdmm admm, Shape shape, Matrix images, Matrix codes) {
        double[] norms = Rows.norms(workspace, images);
        int[] hard = IntStream.range(0, norms.length)
                .filter(row -> ConvLasso.needsFloat64(workspace.dtype(), setting, norms[row], images.columns()))
                .toArray();
        if (hard.length == 0) {
            return AdaptiveAdmm.solve(workspace, admm, setting, images, codes).toArray(Convergence[]::new);
        }
        try (Workspace scope = workspace.scope();
                Workspace wide = precise.get().workspace().scope()) {
            Matrix widened = wide.upload(scope.download(scope.select(images, hard)));
            Arrays.stream(hard).forEach(row -> scope.fill(0, images.row(row)));
            Convergence[] reports =
                    AdaptiveAdmm.solve(scope, admm, setting, images, codes).toArray(Convergence[]::new);
            Matrix found = wide.zeros(hard.length, codes.columns());
            List<Convergence> exact = precise.get()
                    .prepared()
                    .use(shape, wideAdmm -> AdaptiveAdmm.solve(wide, wideAdmm, setting, widened, found));
            scope.scatterAdd(scope.upload(wide.download(found)), hard, codes);
            IntStream.range(0, hard.length).forEach(index -> reports[hard[index]] = exact.get(index));
            return reports;
        }
    }
}
