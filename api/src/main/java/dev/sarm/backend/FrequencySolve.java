package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.Binary;
import dev.sarm.ops.FilterBank;
import dev.sarm.spi.Lazy;
import dev.sarm.spi.Operation;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Applies (F Fᴴ + ρI)⁻¹ or (FᴴF + ρI)⁻¹, which the DFT turns into a small system at each frequency. Only the smaller of
 * the two is inverted, once for each ρ; the other follows from Woodbury's identity,
 * (M Mᴴ + ρI)⁻¹ = (I − M (MᴴM + ρI)⁻¹ Mᴴ) / ρ. It lives as long as its workspace, and many threads may use it.
 */
public final class FrequencySolve {
    /** The spectra of filters that are made at once when they need not be kept. */
    private static final int GROUP = 8;

    /** The working memory of all the groups that are made at once. */
    private static final long LANE_VALUES = 1 << 22;

    private final Workspace workspace;
    private final ConvolutionalOperations operations;
    private final Spectra spectra;

    /** Whether the channels are the smaller side, so that the inverted matrix is F Fᴴ + ρI. */
    private final boolean channelsAreFewer;

    private final int small;
    private final int maps;

    /** For Woodbury's identity: a row for each entry of the smaller side, for each entry of the larger. */
    private final Optional<Matrix> filters;

    private final Tensor gram;
    private final Map<Double, Lazy<Matrix>> inverses = new ConcurrentHashMap<>();
    private final BlockPool scratch;

    FrequencySolve(Workspace workspace, FilterBank bank, boolean onCodes) {
        this.workspace = workspace;
        operations = workspace.convolutional();
        spectra = new Spectra(workspace, bank);
        channelsAreFewer = bank.channels() < bank.count() || (bank.channels() == bank.count() && !onCodes);
        small = Math.min(bank.channels(), bank.count());
        maps = onCodes ? bank.count() : bank.channels();
        int large = Math.max(bank.channels(), bank.count());
        boolean woodbury = maps > small;
        spectra.requireRoom((long) small * (2 * small + (woodbury ? large : 0)));
        filters = woodbury ? Optional.of(workspace.zeros(large * small, spectra.length())) : Optional.empty();
        gram = gram(large);
        require(
                gram.firstNonFinite() < 0,
                "the filters are so large that their squares overflow %s",
                workspace.dtype());
        scratch = new BlockPool(workspace, spectra.pixels(), spectra.length(), spectra.length());
    }

    /** F Fᴴ, or the conjugate of FᴴF, with a row for each entry. */
    private Tensor gram(int large) {
        try (Workspace scope = workspace.scope()) {
            Supplier<Matrix> newSums = () -> scope.zeros(small * small, spectra.length());
            int group = filters.isPresent() ? large : Math.min(large, Math.ceilDiv(GROUP, small));
            long laneValues = (long) (group + small) * small * spectra.length();
            int lanes = Math.clamp(LANE_VALUES / laneValues, 1, Math.ceilDiv(large, group));
            Matrix total = newSums.get();
            BlockPool room = new BlockPool(scope, spectra.length());
            scope.treeSum(newSums, (part, sum) -> scope.addScaled(1, part, 1, sum))
                    .run(
                            lanes,
                            (sums, lane) -> {
                                scope.fill(0, sums);
                                for (int first = lane * group; first < large; first += lanes * group) {
                                    int from = first;
                                    filters.ifPresentOrElse(
                                            kept -> addToGram(from, kept, sums),
                                            () -> room.use(
                                                    Math.min(group, large - from) * small,
                                                    made -> addToGram(from, made[0], sums)));
                                }
                            },
                            total);
            return scope.download(total);
        }
    }

    /** Makes the spectra of some entries of the larger side, and adds their products. */
    private void addToGram(int first, Matrix made, Matrix sums) {
        spectra.ofFilters(channelsAreFewer, first * small, made);
        for (int index = 0; index < made.rows(); index++) {
            Matrix neighbours = made.rows(index / small * small, small);
            operations.addSpectralProduct(true, neighbours, made.row(index), sums.rows(index % small * small, small));
        }
    }

    private Matrix inverse(double rho) {
        require(rho > 0 && Double.isFinite(rho), "rho must be a finite number above 0, not %s", rho);
        return inverses.computeIfAbsent(
                        rho,
                        key -> new Lazy<>(
                                () -> workspace.upload(HermitianInverse.ofEach(gram, small, rho, !channelsAreFewer))))
                .get();
    }

    /** ADMM's solve and its update, for each row: drive ← the solution for u + r, and then u ← u − ρ · drive. */
    public void advance(double rho, Matrix residuals, Matrix multipliers, Matrix drive) {
        Shape canvas = spectra.shape(maps);
        List.of(residuals, multipliers, drive).forEach(matrix -> matrix.requireShape(drive.rows(), canvas.size()));
        multipliers.requireApartFrom(residuals);
        drive.requireApartFrom(residuals);
        drive.requireApartFrom(multipliers);
        Runnable composed = () -> {
            workspace.zip(Binary.ADD, multipliers, residuals, drive);
            apply(rho, drive, drive);
            workspace.addScaled(-rho, drive, 1, multipliers);
        };
        if (filters.isPresent()) {
            composed.run();
        } else {
            Matrix inverse = inverse(rho);
            operations.advanceSolve(
                    new Operation.AdvanceSolve(canvas, inverse.view, rho, residuals.view, multipliers.view, drive.view),
                    composed,
                    inverse,
                    residuals,
                    multipliers,
                    drive);
        }
    }

    /** Solves for each row, whose channels are interleaved. The output may be the input. */
    public void apply(double rho, Matrix in, Matrix out) {
        in.requireShape(out.rows(), Shape.of(maps, spectra.pixels()).size());
        out.requireShape(in.rows(), in.columns());
        Matrix inverse = inverse(rho);
        scratch.use(maps + small, buffers -> {
            Matrix planes = buffers[0].rows(0, maps);
            Matrix given = buffers[1].rows(0, maps);
            Matrix solved = buffers[2].rows(0, small);
            for (int row = 0; row < in.rows(); row++) {
                spectra.forward(in.row(row), planes, given);
                if (filters.isPresent()) {
                    woodbury(rho, inverse, filters.get(), given, buffers[1].rows(maps, small), solved);
                } else {
                    multiply(inverse, given, solved);
                }
                spectra.inverse(filters.isPresent() ? given : solved, planes, out.row(row));
            }
        });
    }

    private void multiply(Matrix inverse, Matrix in, Matrix out) {
        workspace.fill(0, out);
        for (int i = 0; i < small; i++) {
            operations.addSpectralProduct(false, inverse.rows(i * small, small), in, out.row(i));
        }
    }

    private void woodbury(double rho, Matrix inverse, Matrix kept, Matrix given, Matrix projected, Matrix solved) {
        workspace.fill(0, projected);
        for (int map = 0; map < maps; map++) {
            operations.addSpectralProduct(!channelsAreFewer, kept.rows(map * small, small), given.row(map), projected);
        }
        workspace.addScaled(-1, projected, 0, projected);
        multiply(inverse, projected, solved);
        for (int map = 0; map < maps; map++) {
            operations.addSpectralProduct(channelsAreFewer, kept.rows(map * small, small), solved, given.row(map));
        }
        workspace.addScaled(1 / rho, given, 0, given);
    }
}
