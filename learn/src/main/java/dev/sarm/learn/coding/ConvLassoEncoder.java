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
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Feeds images to a {@link ConvLasso} one at a time, since each stops by itself. */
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
        setting = new ConvLasso.Setting(
                Rows.largestNorm(workspace, filters.upload(workspace)), solver.share(workspace.dtype()));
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
        return FilterBank.of(dictionary.atoms(), image, solver.boundary);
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
        int batch = Math.max(
                ThreadBudget.CORES, BATCH_VALUES / codeShape(images.shape()).size());
        LongConsumer done = progress.begin(STAGE, images.count());
        prepared.use(images.shape(), admm -> {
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
                    values -> scratch.forEachBlock(count, 1, (index, buffers) -> {
                        scope.upload(images.readFinite(new int[] {first + index}, scope.dtype()), buffers[0]);
                        reports[index] = solver.needsFloat64(scope, setting.filterNorm(), buffers[0])
                                ? solveInFloat64(images.shape(), buffers[0], buffers[1])
                                : solver.solve(scope, admm, setting, buffers[0], buffers[1]);
                        scope.download(buffers[1], values, index * shape.size());
                        require(
                                Buffers.firstNonFinite(values, index * shape.size(), shape.size()) < 0,
                                "the result for sample %s overflows %s",
                                first + index,
                                scope.dtype());
                        done.accept(1);
                    }));
            return new ConvLasso.Solution(codes, List.of(reports));
        }
    }

    private Convergence solveInFloat64(Shape shape, Matrix image, Matrix codes) {
        try (Workspace wide = precise.get().workspace().scope()) {
            Matrix found = wide.zeros(1, codes.columns());
            Convergence report = precise.get()
                    .prepared()
                    .use(
                            shape,
                            admm -> solver.solve(wide, admm, setting, wide.upload(workspace.download(image)), found));
            workspace.upload(wide.download(found), codes);
            return report;
        }
    }
}
