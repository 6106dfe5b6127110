package dev.sarm.learn.admm;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.CodeStep;
import dev.sarm.backend.FrequencySolve;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * ADMM for ½ ‖x − F Z‖² + λ ‖Z‖₁ on images of one size. The multipliers U are needed only as u = F U, a canvas:
 *
 * <pre>
 * r = x − y + u      e = (F Fᴴ + ρI)⁻¹ r      Z ← shrink(Z + Fᴴ e, λ / ρ)      u ← r − ρ e + y − F Z      y ← F Z
 * </pre>
 */
public final class ConvAdmm {
    private final Workspace workspace;
    private final CanvasPart imagePart;
    private final boolean signed;
    private final FrequencySolve solve;
    private final CodeStep step;

    private final BlockPool scratch;
    private final int blockRows;

    /** Makes the filters resident in the workspace. */
    public ConvAdmm(Workspace workspace, FilterBank bank, boolean signed) {
        this.workspace = workspace;
        imagePart = CanvasPart.image(bank);
        this.signed = signed;
        int canvas = bank.canvas().size();
        solve = workspace.convolutional().prepareImageSolve(bank);
        step = workspace.convolutional().prepareStep(bank);
        scratch = new BlockPool(workspace, canvas, canvas, canvas, canvas, 2);
        blockRows = workspace.blockRows(8L * bank.codes().size());
    }

    /** How many images to work on together: as many as stay in cache, or fill a GPU. */
    public int blockRows() {
        return blockRows;
    }

    /** Hands a task the state of some images, with their codes at zero. */
    public void start(Matrix images, Matrix codes, Consumer<State> task) {
        scratch.use(images.rows(), buffers -> {
            State state = new State(codes, buffers);
            state.begin(images);
            task.accept(state);
        });
    }

    /** Runs so many steps from zero, a block of images at a time. */
    public void run(Matrix images, double lambda, double rho, int steps, Matrix codes) {
        workspace.forEachBlock(
                images.rows(),
                blockRows,
                (first, rows) -> start(
                        images.rows(first, rows), codes.rows(first, rows), state -> state.advance(lambda, rho, steps)));
    }

    /** The variables for a block of images. */
    public final class State {
        private final Matrix codes;
        private final Matrix images;
        private final Matrix residuals;
        private final Matrix multipliers;
        private final Matrix drive;
        private final Matrix measures;

        private State(Matrix codes, Matrix... buffers) {
            this.codes = codes;
            images = buffers[0];
            residuals = buffers[1];
            multipliers = buffers[2];
            drive = buffers[3];
            measures = buffers[4];
        }

        private void begin(Matrix given) {
            imagePart.put(workspace, given, images); // The rest of a canvas is never written, so it stays zero.
            workspace.copy(images, residuals);
            workspace.fill(0, multipliers);
            workspace.fill(0, codes);
        }

        /** Some of the images, sharing this state's memory. */
        public State rows(int first, int count) {
            return new State(
                    codes.rows(first, count),
                    Stream.of(images, residuals, multipliers, drive, measures)
                            .map(matrix -> matrix.rows(first, count))
                            .toArray(Matrix[]::new));
        }

        /** Moves image {@code order[i]} to row i. */
        public void reorder(int[] order) {
            int[] moved =
                    IntStream.range(0, order.length).filter(i -> order[i] != i).toArray();
            if (moved.length == 0) {
                return;
            }
            int[] sources = Arrays.copyOfRange(order, moved[0], moved[moved.length - 1] + 1);
            for (Matrix variable : List.of(codes, images, residuals, multipliers)) {
                try (Workspace scope = workspace.scope()) {
                    scope.copy(scope.select(variable, sources), variable.rows(moved[0], sources.length));
                }
            }
        }

        public void advance(double lambda, double rho, int steps) {
            for (int done = 0; done < steps; done++) {
                solve.advance(rho, residuals, multipliers, drive);
                step.apply(drive, lambda / rho, signed, codes, residuals, measures);
                workspace.addScaled(1, images, -1, residuals);
                workspace.addScaled(1, residuals, 1, multipliers);
            }
        }

        /** x − F Z, on the canvas. */
        public Matrix residuals() {
            return residuals;
        }

        /** Keeps the unscaled multipliers ρ U as they are when ρ is multiplied by a factor. */
        public void changeRho(double factor) {
            workspace.addScaled(1 / factor, multipliers, 0, multipliers);
        }

        /**
         * Each image's distances from optimality after a step. That step's shrinkage makes ρ (Fᴴ e − ΔZ) a
         * subgradient of the penalty, and at the minimum Fᴴ (x − F Z) is one; so ΔZ and x − F Z − ρ e must vanish.
         */
        public List<Residuals> measure(double lambda, double rho) {
            Tensor sums = workspace.download(measures);
            double[] misfits = Rows.norms(workspace, residuals);
            workspace.addScaled(1, residuals, -rho, drive);
            double[] primals = Rows.norms(workspace, drive);
            return IntStream.range(0, misfits.length)
                    .mapToObj(row -> new Residuals(
                            misfits[row],
                            primals[row],
                            rho * Math.sqrt(sums.get(row, 0)),
                            0.5 * misfits[row] * misfits[row] + lambda * sums.get(row, 1)))
                    .toList();
        }
    }

    /**
     * How far a step is from the minimum.
     *
     * @param misfit ‖x − F Z‖
     * @param primal ‖x − F Z − ρ e‖
     * @param dual ρ ‖ΔZ‖
     */
    public record Residuals(double misfit, double primal, double dual, double objective) {}
}
