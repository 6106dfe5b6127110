package dev.sarm.learn.layer;

import dev.sarm.backend.BlockPool;
import dev.sarm.backend.Matrix;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.flow.Node;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.ops.Unary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Sums, for each atom and each window w of a pyramid, the residuals of a map of descriptors q from that atom's centre:
 *
 * <pre>
 * u = q / (‖q‖ + floor)      z ∝ relu(q Dᵀ)⁸, with Σ z = 1      v[cell, atom] = Σ w · z[atom] · (u − centre[atom])
 * </pre>
 *
 * So that repeated patterns do not drown the rest, v then gets a signed square root, each atom's part is scaled to unit
 * norm, and each cell to its share of a unit norm.
 *
 * @param dictionary D, with a unit atom in each row
 */
record ResidualPooling(Pyramid pyramid, Tensor dictionary, Tensor centres, double floor) implements Node {
    private static final int SQUARINGS = 3;

    /** The cosine that stands for all smaller ones. Its eighth power is far from the subnormal numbers, which are slow. */
    private static final double LEAST_COSINE = 1e-3;

    @Override
    public Shape output() {
        return Shape.of(Shape.of(pyramid.cells(), centres.shape().size()).size());
    }

    /** For each atom, the mean u of some descriptors under the weights z. It overwrites the descriptors. */
    static Tensor centres(Workspace scope, Matrix descriptors, Matrix dictionary, double floor) {
        int count = descriptors.rows();
        Matrix codes = scope.zeros(count, dictionary.rows());
        new Assignment(scope, dictionary, floor).apply(descriptors, codes, scope.zeros(2, count));
        Matrix shares = scope.zeros(dictionary.rows(), count);
        scope.transpose(codes, shares);
        Rows.divideBy(scope, Reduction.SUM, shares, shares);
        return scope.download(scope.multiply(Product.A_B, shares, descriptors));
    }

    private record Assignment(Workspace workspace, Matrix dictionary, Matrix floor, Matrix least) {
        Assignment(Workspace workspace, Matrix dictionary, double floor) {
            this(workspace, dictionary, workspace.row(floor), workspace.row(LEAST_COSINE));
        }

        /** Turns each q into u, and writes its z. The scratch has two rows, with an entry for each descriptor. */
        void apply(Matrix descriptors, Matrix codes, Matrix scratch) {
            Matrix norms = scratch.row(0);
            Matrix factors = scratch.row(1);
            Matrix column = factors.reshape(codes.rows(), 1);
            Matrix all = codes.reshape(1, codes.rows() * codes.columns());
            workspace.reduceRows(Reduction.NORM, descriptors, norms.reshape(codes.rows(), 1));
            workspace.gemm(Product.A_BT, 1, descriptors, dictionary, 0, codes);
            workspace.map(Unary.RECIPROCAL_OR_ZERO, norms, factors);
            workspace.zip(Binary.MULTIPLY, codes, column, codes);
            workspace.zip(Binary.MAX, all, least, all);
            for (int done = 0; done < SQUARINGS; done++) {
                workspace.zip(Binary.MULTIPLY, all, all, all);
            }
            workspace.reduceRows(Reduction.SUM, codes, column);
            workspace.map(Unary.RECIPROCAL_OR_ZERO, factors, factors);
            workspace.zip(Binary.MULTIPLY, codes, column, codes);

            workspace.zip(Binary.ADD, norms, floor, norms);
            workspace.map(Unary.RECIPROCAL_OR_ZERO, norms, factors);
            workspace.zip(Binary.MULTIPLY, descriptors, column, descriptors);
        }
    }

    @Override
    public Term formula(Term rows) {
        int atoms = centres.shape().extent(0);
        int dimension = centres.shape().extent(1);
        // Tiles are filled up to one length with their first pixel, which then has no weight.
        List<int[]> tiles =
                IntStream.range(0, pyramid.tiles()).mapToObj(pyramid::pixels).toList();
        int longest = tiles.stream().mapToInt(tile -> tile.length).max().orElseThrow();
        int[] pixels = tiles.stream()
                .flatMapToInt(tile -> IntStream.range(0, longest).map(at -> tile[at < tile.length ? at : 0]))
                .toArray();
        Tensor present = Tensor.table(tiles.size(), longest, (tile, at) -> at < tiles.get(tile).length ? 1 : 0);
        Term q = rows.reshape(Term.ANY, pyramid.height() * pyramid.width(), dimension)
                .pick(1, Term.indices(pixels))
                .rows(dimension);
        Term norms = q.reduce("ReduceL2", 1);
        Term powers = q.project(dictionary).dividedBy(norms).apply("Max", Term.of(LEAST_COSINE));
        for (int done = 0; done < SQUARINGS; done++) {
            powers = powers.times(powers);
        }
        Term z = powers.dividedBy(powers.reduce("ReduceSum", 1))
                .reshape(Term.ANY, tiles.size(), longest, atoms)
                .times(Term.of(present.reshape(tiles.size(), longest, 1)))
                .transpose(0, 1, 3, 2);
        Term u = q.dividedBy(norms.plus(Term.of(floor))).reshape(Term.ANY, tiles.size(), longest, dimension);
        Term ofTiles = z.matMul(u).minus(z.reduce("ReduceSum", 3).times(Term.of(centres)));
        // With the batch on the left, since onnxruntime 1.24 cannot broadcast a matrix against an empty one on its
        // right.
        Term ofCells = ofTiles.reshape(Term.ANY, tiles.size(), atoms * dimension)
                .transpose(0, 2, 1)
                .rows(tiles.size())
                .project(pyramid.windows());
        return ofCells.reshape(Term.ANY, atoms * dimension, pyramid.cells())
                .transpose(0, 2, 1)
                .signedRoot()
                .rows(dimension)
                .unit(1)
                .reshape(Term.ANY, pyramid.cells(), atoms * dimension)
                .unit(2)
                .times(Term.of(pyramid.shares()))
                .rows(output().size());
    }

    @Override
    public Transform prepare(Workspace workspace) {
        return new Resident(workspace);
    }

    private final class Resident implements Transform {
        private final int atoms = centres.shape().extent(0);
        private final int dimension = centres.shape().extent(1);
        private final int pixels = pyramid.height() * pyramid.width();
        private final int cells = pyramid.cells();
        private final List<int[]> tiles =
                IntStream.range(0, pyramid.tiles()).mapToObj(pyramid::pixels).toList();
        private final int[] tileByTile =
                tiles.stream().flatMapToInt(Arrays::stream).toArray();
        private final Workspace workspace;
        private final Assignment assignment;
        private final Matrix windows;
        private final Matrix shares;
        private final Matrix centresOfCells;
        private final BlockPool scratch;

        Resident(Workspace workspace) {
            this.workspace = workspace;
            assignment = new Assignment(workspace, workspace.upload(dictionary), floor);
            windows = workspace.upload(pyramid.windows()).reshape(1, cells * tiles.size());
            int size = output().size();
            double[] cellShares = pyramid.shares().toDoubleArray();
            double[] values = centres.toDoubleArray();
            shares = workspace.upload(Tensor.table(1, size, (row, at) -> cellShares[at / values.length]));
            centresOfCells = workspace.upload(Tensor.table(1, size, (row, at) -> values[at % values.length]));
            scratch = new BlockPool(
                    workspace,
                    Shape.of(pixels, dimension + 1).size(),
                    Shape.of(pixels, atoms).size(),
                    2 * pixels,
                    Shape.of(tiles.size(), atoms, dimension + 1).size(),
                    Shape.of(cells, atoms, dimension + 1).size(),
                    size);
        }

        @Override
        public void apply(Matrix maps, Matrix out) {
            long widest = (long) Math.max(pixels, tiles.size() * atoms) * Math.max(atoms, dimension + 1);
            scratch.forEachBlock(maps.rows(), workspace.blockRows(8 * widest), (first, buffers) -> {
                int images = buffers[0].rows();
                // A last column of ones makes the same products give Σ z too.
                Matrix extended = buffers[0].reshape(images * pixels, dimension + 1);
                Matrix descriptors = extended.columns(0, dimension);
                int[] order = new int[images * pixels];
                Arrays.setAll(order, at -> at / pixels * pixels + tileByTile[at % pixels]);
                workspace.gather(maps.rows(first, images).reshape(order.length, dimension), order, descriptors);
                workspace.fill(1, extended.columns(dimension, 1));
                assignment.apply(
                        descriptors, buffers[1].reshape(order.length, atoms), buffers[2].reshape(2, order.length));
                sum(buffers[1], buffers[0], buffers[3], buffers[4]);
                Matrix features = out.rows(first, images);
                subtractCentres(buffers[4].reshape(images * cells * atoms, dimension + 1), features, buffers[5]);
                normalize(features, buffers[5]);
            });
        }

        /** Each matrix has a row for each image. */
        private void sum(Matrix codes, Matrix descriptors, Matrix ofTiles, Matrix ofCells) {
            int extended = dimension + 1;
            for (int tile = 0, first = 0; tile < tiles.size(); first += tiles.get(tile++).length) {
                int count = tiles.get(tile).length;
                workspace.gemmEach(
                        Product.AT_B,
                        count,
                        codes.columns(first * atoms, count * atoms),
                        descriptors.columns(first * extended, count * extended),
                        ofTiles.columns(tile * atoms * extended, atoms * extended));
            }
            workspace.gemmEach(Product.A_B, tiles.size(), windows, ofTiles, ofCells);
        }

        /** From Σ w z u and Σ w z to Σ w z (u − centre). */
        private void subtractCentres(Matrix sums, Matrix features, Matrix spare) {
            Matrix residuals = features.reshape(sums.rows(), dimension);
            Matrix expected = spare.reshape(sums.rows(), dimension);
            workspace.fill(0, spare);
            workspace.zip(Binary.ADD, spare, centresOfCells, spare);
            workspace.zip(Binary.MULTIPLY, expected, sums.columns(dimension, 1), expected);
            workspace.zip(Binary.SUBTRACT, sums.columns(0, dimension), expected, residuals);
        }

        private void normalize(Matrix features, Matrix spare) {
            Rows.takeSignedRoot(workspace, features, Optional.empty(), spare);
            Matrix ofAtoms = features.reshape(features.rows() * cells * atoms, dimension);
            Rows.divideBy(workspace, Reduction.NORM, ofAtoms, ofAtoms);
            Matrix ofCells = features.reshape(features.rows() * cells, atoms * dimension);
            Rows.divideBy(workspace, Reduction.NORM, ofCells, ofCells);
            workspace.zip(Binary.MULTIPLY, features, shares, features);
        }
    }
}
