package dev.sarm.learn.head;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The training features themselves, sorted by class.
 *
 * @param starts the first row of each class, and last the number of rows
 */
record Gallery(Tensor rows, List<Integer> starts) {
    static Map<String, Tensor> fit(Features features, Labels labels, boolean unit, Random random) {
        int size = features.shape().size();
        try (Workspace scope = features.workspace().scope()) {
            Budget.reserve(
                    scope,
                    4L * features.count() * size,
                    "a head that keeps " + features.count() + " samples of " + size + " features");
            Matrix rows = features.select(scope, labels.drawByClass(features.count(), random));
            if (unit) {
                Rows.divideBy(scope, Reduction.NORM, rows, rows);
            }
            double[] sizes = Arrays.stream(labels.classSizes()).asDoubleStream().toArray();
            return Map.of("gallery", scope.download(rows), "class_sizes", Tensor.of(sizes, sizes.length));
        }
    }

    static Gallery read(Shape input, int classes, Weights stored) {
        int count = stored.rows("gallery");
        List<Integer> starts = new ArrayList<>(List.of(0));
        for (double size : stored.get("class_sizes", classes).toDoubleArray()) {
            int start = starts.getLast();
            require(
                    size >= 1 && size <= count - start && size == (int) size,
                    "the sizes of the classes do not fit a gallery of %s",
                    count);
            starts.add(start + (int) size);
        }
        require(starts.get(classes) == count, "the sizes of the classes do not add up to a gallery of %s", count);
        return new Gallery(stored.get("gallery", count, input.size()), starts);
    }

    int count() {
        return rows.shape().extent(0);
    }

    int classes() {
        return starts.size() - 1;
    }

    int classOf(int row) {
        int found = Collections.binarySearch(starts, row);
        return found >= 0 ? found : -found - 2;
    }

    /** A new matrix with the largest of each class's columns. */
    Matrix bestOfEachClass(Workspace scope, Matrix similarities) {
        Matrix best = scope.zeros(similarities.rows(), classes());
        for (int label = 0; label < classes(); label++) {
            int first = starts.get(label);
            scope.reduceRows(
                    Reduction.MAX, similarities.columns(first, starts.get(label + 1) - first), best.columns(label, 1));
        }
        return best;
    }
}
