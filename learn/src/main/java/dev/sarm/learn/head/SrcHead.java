package dev.sarm.learn.head;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Sparse-representation classification. The lasso codes a unit sample in the unit training samples, and each class
 * scores minus the norm of what its own part of the code leaves unexplained.
 */
record SrcHead(double lambda) implements Head {
    static SrcHead read(Settings settings) {
        return new SrcHead(settings.withDefault("lambda", 0.001).number("lambda", 1e-6, 1));
    }

    @Override
    public Fit fit(Features features, Labels labels, Random random) {
        require(
                features.count() <= Dictionary.MOST_ATOMS,
                "src takes at most %s training samples, not %s",
                Dictionary.MOST_ATOMS,
                features.count());
        return new Fit(Gallery.fit(features, labels, true, random));
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        Gallery gallery = Gallery.read(input, classes, stored);
        require(
                gallery.count() <= Dictionary.MOST_ATOMS,
                "the gallery has more than %s samples",
                Dictionary.MOST_ATOMS);
        return Layer.inBlocks(Shape.of(classes), (long) classes * input.size(), workspace -> {
            Matrix atoms = workspace.upload(gallery.rows());
            PreparedCoder coder =
                    workspace.sparse().prepare(Lasso.withLambda(lambda).problem(), atoms, Long.MAX_VALUE);
            return (scope, features) -> {
                Matrix unit = scope.zeros(features.rows(), features.columns());
                Rows.divideBy(scope, Reduction.NORM, features, unit);
                SparseMatrix codes = coder.encode(unit, Optional.empty()).coefficients();
                Matrix residuals = scope.select(
                        unit,
                        IntStream.range(0, unit.rows() * classes)
                                .map(row -> row / classes)
                                .toArray());
                scope.sparse().addProduct(-1, byClass(codes, gallery), atoms, residuals);
                Matrix scores = scope.zeros(residuals.rows(), 1);
                scope.reduceRows(Reduction.NORM, residuals, scores);
                scope.addScaled(-1, scores, 0, scores);
                return scores.reshape(unit.rows(), classes);
            };
        });
    }

    /** One row for each sample and class. The gallery is sorted by class, so only the starts of the rows change. */
    private static SparseMatrix byClass(SparseMatrix codes, Gallery gallery) {
        int[] indices = new int[codes.nonZeros()];
        codes.indices().get(indices);
        int[] starts = new int[codes.rows() * gallery.classes() + 1];
        for (int row = 0; row < codes.rows(); row++) {
            for (int at = codes.start(row); at < codes.start(row + 1); at++) {
                starts[row * gallery.classes() + gallery.classOf(indices[at]) + 1]++;
            }
        }
        for (int row = 1; row < starts.length; row++) {
            starts[row] += starts[row - 1];
        }
        return SparseMatrix.of(codes.columns(), starts, indices, codes.values());
    }
}
