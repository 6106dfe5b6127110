package dev.sarm.learn.admm;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.CodeStep;
import dev.sarm.backend.FrequencySolve;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Region;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * ADMM for ½ ‖x − F Z‖² + λ ‖Z‖₁ on images or volumes of one size. The multipliers U are needed only as u = F U, a canvas:
 *
 * <pre>
 * r = x − y + u      e = (F Fᴴ + ρI)⁻¹ r      Z ← shrink(Z + Fᴴ e, λ / ρ)      u ← r − ρ e + y − F Z      y ← F Z
 * </pre>
 *
 * A stretch γ gives Z ← shrink(Z + γ Fᴴ e, γ λ / ρ), which has the same fixed point. ADMM's own step suits codes that are all
 * in use. Sparse ones bear a longer step, and swing to and fro if it is too long.
 */
public final class ConvAdmm {
    private final Workspace workspace;
    private final Region imagePart;
    private final boolean signed;
    private final FrequencySolve solve;
    private final CodeStep step;

    private final BlockPool scratch;
    private final BlockPool recent;
    private final BlockPool saved;
    private final int blockRows;

    /** Makes the filters resident in the workspace. */
    public ConvAdmm(Workspace workspace, FilterBank bank, boolean signed) {
        this.workspace = workspace;
        imagePart = Region.image(bank);
        this.signed = signed;
        int canvas = bank.canvas().size();
        solve = workspace.convolutional().prepareImageSolve(bank);
        step = workspace.convolutional().prepareStep(bank);
        scratch = new BlockPool(workspace, canvas, canvas, canvas, canvas, 2);
        recent = new BlockPool(workspace, canvas, canvas);
        saved = new BlockPool(workspace, bank.codes().size(), canvas, canvas);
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
            advance(lambda, rho, 1, steps);
        }

        private void advance(double lambda, double rho, double stretch, int steps) {
            for (int done = 0; done < steps; done++) {
                solve.advance(rho, residuals, multipliers, drive);
                if (stretch != 1) {
                    workspace.addScaled(stretch, drive, 0, drive);
                }
                step.apply(drive, stretch * lambda / rho, signed, codes, residuals, measures);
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
         * Takes so many steps, and gives each image's distances from optimality. The last shrinkage makes ρ (Fᴴ e − ΔZ / γ) a
         * subgradient of the penalty, and at the minimum Fᴴ (x − F Z) is one; so ΔZ and x − F Z − ρ e must vanish. An image that
         * swings under a stretch, which takes at least two steps to tell, is put back where it was.
         */
        public List<Residuals> advanceAndMeasure(double lambda, double rho, double stretch, int steps) {
            BitSet undone = new BitSet();
            if (stretch == 1) {
                advance(lambda, rho, steps);
                return measure(lambda, rho, stretch, undone);
            }
            List<Matrix> variables = List.of(codes, residuals, multipliers);
            saved.use(codes.rows(), copies -> {
                IntStream.range(0, copies.length).forEach(i -> workspace.copy(variables.get(i), copies[i]));
                advanceAndWatch(lambda, rho, stretch, steps, undone);
                for (int row : undone.stream().toArray()) {
                    IntStream.range(0, copies.length)
                            .forEach(i -> workspace.copy(
                                    copies[i].row(row), variables.get(i).row(row)));
                }
            });
            return measure(lambda, rho, stretch, undone);
        }

        /** Marks the images whose last step moved F Z further than their last two together. */
        private void advanceAndWatch(double lambda, double rho, double stretch, int steps, BitSet swinging) {
            recent.use(codes.rows(), before -> {
                advance(lambda, rho, stretch, steps - 2);
                workspace.copy(residuals, before[1]);
                advance(lambda, rho, stretch, 1);
                workspace.copy(residuals, before[0]);
                advance(lambda, rho, stretch, 1);
                Stream.of(before).forEach(earlier -> workspace.addScaled(-1, residuals, 1, earlier));
                double[] inOne = Rows.norms(workspace, before[0]);
                double[] inTwo = Rows.norms(workspace, before[1]);
                IntStream.range(0, inOne.length).forEach(row -> swinging.set(row, !(inOne[row] <= inTwo[row])));
            });
        }

        private List<Residuals> measure(double lambda, double rho, double stretch, BitSet undone) {
            Tensor sums = workspace.download(measures);
            double[] misfits = Rows.norms(workspace, residuals);
            workspace.addScaled(1, residuals, -rho / stretch, drive);
            double[] primals = Rows.norms(workspace, drive);
            return IntStream.range(0, misfits.length)
                    .mapToObj(row -> new Residuals(
                            misfits[row],
                            primals[row],
                            rho / stretch * Math.sqrt(sums.get(row, 0)),
                            0.5 * misfits[row] * misfits[row] + lambda * sums.get(row, 1),
                            undone.get(row)))
                    .toList();
        }
    }

    /**
     * How far a step is from the minimum.
     *
     * @param misfit ‖x − F Z‖
     * @param primal ‖x − F Z − ρ e‖
     * @param dual ρ ‖ΔZ‖ / γ
     * @param undone whether the steps were taken back, which voids the other measures
     */
    public record Residuals(double misfit, double primal, double dual, double objective, boolean undone) {}
}
