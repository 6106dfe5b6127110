package dev.sarm.io.picture;

import dev.sarm.tensor.Shape;

/**
 * What a page contributes to the common form of a set of pictures.
 *
 * @param shape upright, without alpha
 * @param measured whether its samples are measurements, with no white
 */
public record PictureKind(Shape shape, boolean measured) {
    double aspectRatio() {
        return (double) shape.extent(1) / shape.extent(0);
    }
}
