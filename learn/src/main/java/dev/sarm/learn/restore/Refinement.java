package dev.sarm.learn.restore;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.ops.Binary;
import dev.sarm.ops.GroupFilter;
import dev.sarm.ops.PatchSearch;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** An estimate of a region's components, which each {@link Pass} improves. The first component decides the groups. */
final class Refinement {
    /** The least side of a tile of references. */
    private static final int TILE = 56;

    /** The least share of the noise's deviation that a group is taken to have left. */
    private static final double LEAST_LEFT = 0.05;

    private final Workspace workspace;
    private final List<NoiseSpectrum> noise;
    private final List<Matrix> noisy;
    private final List<Matrix> estimate;
    private final int height;
    private final int width;

    /** What the next pass filters: the noisy components, and later a blend of those and the estimates. */
    private List<Matrix> input;

    private int passes;

    Refinement(Workspace workspace, List<Matrix> noisy, List<NoiseSpectrum> noise) {
        this.workspace = workspace;
        this.noise = noise;
        this.noisy = noisy;
        height = noisy.get(0).rows();
        width = noisy.get(0).columns();
        estimate = copies(noisy);
        input = noisy;
    }

    List<Matrix> estimate() {
        return estimate;
    }

    private List<Matrix> blanks(Workspace scope) {
        return noisy.stream().map(plane -> scope.zeros(height, width)).toList();
    }

    private List<Matrix> copies(List<Matrix> planes) {
        List<Matrix> copies = blanks(workspace);
        for (int component = 0; component < planes.size(); component++) {
            workspace.copy(planes.get(component), copies.get(component));
        }
        return copies;
    }

    void run(Pass pass) {
        if (pass.kept() < 1) {
            input = input.equals(noisy) ? copies(noisy) : input;
            for (int component = 0; component < noisy.size(); component++) {
                workspace.addScaled(1 - pass.kept(), estimate.get(component), pass.kept(), input.get(component));
            }
        }
        try (Workspace scope = workspace.scope()) {
            new Sweep(scope, pass.within(height, width)).run();
        }
        passes++;
    }

    /** One pass, tile by tile. */
    private final class Sweep {
        private final Workspace scope;
        private final Pass pass;
        private final PatchSearch search;
        private final List<GroupFilter> filters;
        private final List<Matrix> sums;

        /** How many groups hold the patch at each corner. */
        private final float[] uses = new float[height * width];

        /** For each component, the mean square of what its input has lost in the patch that ends at each pixel. */
        private final List<Matrix> losses;

        Sweep(Workspace scope, Pass pass) {
            this.scope = scope;
            this.pass = pass;
            search = pass.search();
            filters = noise.stream().map(pass::filter).toList();
            sums = blanks(scope);
            losses = input.equals(noisy) ? List.of() : losses();
        }

        private List<Matrix> losses() {
            double[] box = new double[search.side()];
            Arrays.fill(box, 1.0 / box.length);
            List<Matrix> squares = blanks(scope);
            for (int component = 0; component < squares.size(); component++) {
                Matrix square = squares.get(component);
                scope.zip(Binary.SUBTRACT, noisy.get(component), input.get(component), square);
                scope.zip(Binary.MULTIPLY, square, square, square);
                convolve(box, square);
            }
            return squares;
        }

        void run() {
            int down = height - search.side() + 1;
            int across = width - search.side() + 1;
            // Tiles with one between them must not reach the same pixels.
            int least = Math.max(TILE, 2 * search.reach() + search.side());
            int rows = Math.max(1, down / least);
            int columns = Math.max(1, across / least);
            Chessboard.run(
                    scope,
                    rows,
                    columns,
                    (row, column) -> run(Span.piece(row, rows, down), Span.piece(column, columns, across)));

            Matrix weights = scope.zeros(height, width);
            scope.upload(FloatBuffer.wrap(uses), weights);
            convolve(pass.taper(), weights);
            for (int component = 0; component < sums.size(); component++) {
                scope.zip(Binary.DIVIDE, sums.get(component), weights, estimate.get(component));
            }
        }

        /** The groups of the references whose corners lie in a tile. */
        private void run(Span down, Span across) {
            int after = search.reach() + search.side() - 1;
            Span rows = down.widened(search.reach(), after, height);
            Span columns = across.widened(search.reach(), after, width);
            UnaryOperator<Matrix> part =
                    plane -> plane.rows(rows.first(), rows.count()).columns(columns.first(), columns.count());

            int[] ys = references(down, height, passes);
            int[] xs = references(across, width, 2 * passes);
            int[] references = new int[ys.length * xs.length];
            Arrays.setAll(
                    references,
                    i -> (ys[i / xs.length] - rows.first()) * columns.count() + xs[i % xs.length] - columns.first());
            Matrix guide = (losses.isEmpty() ? estimate : input).get(0);
            int[] groups = scope.groups().match(search, part.apply(guide), references);
            count(groups, rows.first() * width + columns.first(), columns.count());

            for (int component = 0; component < sums.size(); component++) {
                double variance = noise.get(component).assumedVariance(component > 0);
                double[] variances = new double[references.length];
                Arrays.fill(variances, pass.strength() * variance);
                if (!losses.isEmpty()) {
                    discount(variances, groups, part.apply(losses.get(component)), variance);
                }
                scope.groups()
                        .filter(
                                filters.get(component),
                                groups,
                                variances,
                                part.apply(estimate.get(component)),
                                part.apply(input.get(component)),
                                part.apply(sums.get(component)));
            }
        }

        /** A stride apart and at both ends. The grid moves from pass to pass, so that its errors differ. */
        private int[] references(Span tile, int length, int shift) {
            return IntStream.range(tile.first(), tile.end())
                    .filter(at -> (at + shift) % pass.stride() == 0 || at == 0 || at == length - search.side())
                    .toArray();
        }

        private void count(int[] groups, int origin, int tileWidth) {
            for (int corner : groups) {
                uses[origin + corner + corner / tileWidth * (width - tileWidth)]++;
            }
        }

        /** The deviation that is left in a group is the noise's, less that of what the group has lost. */
        private void discount(double[] variances, int[] groups, Matrix loss, double variance) {
            float[] squares = new float[loss.rows() * loss.columns()];
            scope.download(loss, FloatBuffer.wrap(squares), 0);
            int toEnd = (search.side() - 1) * (loss.columns() + 1);
            for (int group = 0; group < variances.length; group++) {
                double sum = 0;
                for (int at = group * search.count(); at < (group + 1) * search.count(); at++) {
                    sum += squares[groups[at] + toEnd];
                }
                double left = 1 - Math.sqrt(sum / search.count() / variance);
                variances[group] *= left > LEAST_LEFT ? left * left : LEAST_LEFT * LEAST_LEFT;
            }
        }

        /** Spreads each value down and to the right, in place. */
        private void convolve(double[] taps, Matrix plane) {
            try (Workspace inner = scope.scope()) {
                Matrix half = inner.zeros(height, width);
                for (int i = 0; i < taps.length; i++) {
                    inner.addScaled(taps[i], plane.rows(0, height - i), 1, half.rows(i, height - i));
                }
                for (int i = 0; i < taps.length; i++) {
                    inner.addScaled(taps[i], half.columns(0, width - i), i == 0 ? 0 : 1, plane.columns(i, width - i));
                }
            }
        }
    }
}
