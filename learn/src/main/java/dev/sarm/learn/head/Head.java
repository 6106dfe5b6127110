package dev.sarm.learn.head;

import dev.sarm.learn.confidence.HeldOut;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** The last step of a recipe, which turns features into one score for each class. */
public interface Head {
    /** The kinds of head that a recipe can name. */
    enum Type {
        LINEAR,
        SDSN,
        NEAREST,
        LC_KSVD,
        SRC,
        KERNEL,
        SVM
    }

    static Head read(Settings settings) {
        return switch (settings.withDefault("type", "linear").choice("type", Type.class)) {
            case LINEAR -> LinearHead.read(settings);
            case SDSN -> SdsnHead.read(settings);
            case NEAREST -> NearestHead.read(settings);
            case LC_KSVD -> LcKSvdHead.read(settings);
            case SRC -> SrcHead.read(settings);
            case KERNEL -> KernelHead.read(settings);
            case SVM -> SvmHead.read(settings);
        };
    }

    /** What a head learned, and any scores that it gave to training samples before it learned from them. */
    record Fit(Map<String, Tensor> arrays, Optional<HeldOut> heldOut) {
        Fit(Map<String, Tensor> arrays) {
            this(arrays, Optional.empty());
        }
    }

    Fit fit(Features features, Labels labels, Random random);

    /** Whether its fit gives held-out scores. Otherwise they take a second fit, on fewer samples. */
    default boolean holdsOut() {
        return false;
    }

    Layer build(Shape input, int classes, Weights stored);

    /** Hoyer's sparseness of each module's hidden units on the training samples, for a head that has them. */
    default List<Double> sparseness(Weights stored) {
        return List.of();
    }
}
