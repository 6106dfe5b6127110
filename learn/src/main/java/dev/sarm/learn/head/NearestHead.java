package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Rows;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Product;
import dev.sarm.ops.Reduction;
import dev.sarm.tensor.Shape;
import java.util.Random;

/** Scores each class by its nearest training sample: the cosine, or minus the chi-square distance Σ (a − b)² / (a + b). */
record NearestHead(Distance distance) implements Head {
    enum Distance {
        CHI_SQUARE,
        COSINE
    }

    static NearestHead read(Settings settings) {
        return new NearestHead(settings.withDefault("distance", "cosine").choice("distance", Distance.class));
    }

    @Override
    public Fit fit(Features features, Labels labels, Random random) {
        return new Fit(Gallery.fit(features, labels, distance == Distance.COSINE, random));
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        Gallery gallery = Gallery.read(input, classes, stored);
        if (distance == Distance.CHI_SQUARE) {
            ChiSquare measure = new ChiSquare(gallery.rows());
            return Layer.inBlocks(
                    Shape.of(classes),
                    Math.max(input.size(), gallery.count()),
                    workspace -> (scope, features) ->
                            gallery.bestOfEachClass(scope, scope.upload(measure.negated(scope.download(features)))));
        }
        return Layer.inBlocks(Shape.of(classes), gallery.count() / 8, workspace -> {
            Matrix resident = workspace.upload(gallery.rows());
            return (scope, features) -> {
                Matrix unit = scope.zeros(features.rows(), features.columns());
                Rows.divideBy(scope, Reduction.NORM, features, unit);
                return gallery.bestOfEachClass(scope, scope.multiply(Product.A_BT, unit, resident));
            };
        });
    }
}
