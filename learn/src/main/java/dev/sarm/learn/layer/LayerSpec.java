package dev.sarm.learn.layer;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One step of a recipe. Fitting yields only named arrays, so a new model and a loaded one are built the same way. */
public interface LayerSpec {
    /** The kinds of layer that a recipe can name. */
    enum Type {
        PATCH_ARM,
        DENSE_ARM,
        CONV_ARM,
        PCANET,
        VLAD,
        SIFT,
        JOIN,
        FRAME,
        SERIES,
        SHRINK,
        COLOUR,
        CONTRAST,
        PCA,
        POOL,
        SQUEEZE,
        ILLUMINATION,
        ALIGN,
        PROJECT,
        NORMALIZE,
        STANDARDIZE,
        WHITEN
    }

    /** What joint tuning can do with a layer. */
    enum Role {
        /** Refine its weights. */
        TUNABLE,
        /** Pass the gradient through it. */
        TRANSPARENT,
        /** Leave it as it is, if it comes before every tunable layer. */
        FIXED,
        /** Nothing: it is a coder with no gradient. */
        UNTUNABLE
    }

    static LayerSpec read(Settings settings) {
        return switch (settings.choice("type", Type.class)) {
            case PATCH_ARM -> PatchArm.read(settings);
            case DENSE_ARM -> DenseArm.read(settings);
            case CONV_ARM -> ConvArmSpec.read(settings);
            case PCANET -> PcaNet.read(settings);
            case VLAD -> Vlad.read(settings);
            case SIFT -> DenseSift.read(settings);
            case FRAME -> Frame.read(settings);
            case SERIES -> new SeriesInput();
            case JOIN -> Join.read(settings);
            case SHRINK -> Shrink.read(settings);
            case COLOUR -> Colour.read(settings);
            case CONTRAST -> Contrast.read(settings);
            case PCA -> Pca.read(settings);
            case POOL -> PoolSpec.read(settings);
            case SQUEEZE -> Squeeze.read(settings);
            case ILLUMINATION -> Illumination.read(settings);
            case ALIGN -> Align.read(settings);
            case PROJECT -> Projection.read(settings);
            case WHITEN -> Whiten.read(settings);
            case NORMALIZE -> Normalize.read(settings);
            case STANDARDIZE -> Standardize.read(settings);
        };
    }

    /** The least height and width of the images that the layer works on, or 0 if it treats each value alike. */
    default int leastSide() {
        return 0;
    }

    /** That of the first of some layers that works on images, or 0 if none does. Those after a series layer do not. */
    static int leastSide(List<LayerSpec> layers) {
        return layers.stream()
                .takeWhile(layer -> !(layer instanceof SeriesInput))
                .mapToInt(LayerSpec::leastSide)
                .filter(side -> side > 0)
                .findFirst()
                .orElse(0);
    }

    /** Whether fitting reads so many samples that their features are worth keeping for the layers after it. */
    default boolean readsManySamples() {
        return false;
    }

    /** Refuses samples that filters of this side cannot work on. */
    static void requireImages(Shape samples, int size) {
        require(
                samples.rank() == 3,
                "the recipe needs images, (height, width) or (height, width, channels), but each sample is %s",
                samples);
        require(
                samples.extent(2) <= 4 || (samples.extent(0) != 1 && samples.extent(0) != 3),
                "images of %s seem to have their channels first; store them as (height, width, channels)",
                samples);
        require(
                samples.extent(0) >= size && samples.extent(1) >= size,
                "images of %s are smaller than the filters of (%s, %s)",
                samples,
                size,
                size);
    }

    /** Learns from the output of the layers before this one. Only supervised filters and atoms use the labels. */
    default Map<String, Tensor> fit(Features input, Labels labels, Random random) {
        return Map.of();
    }

    Layer build(Shape input, Weights weights);

    default Role role() {
        return Role.FIXED;
    }
}
