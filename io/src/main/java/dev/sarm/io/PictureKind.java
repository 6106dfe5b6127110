package dev.sarm.io;

import dev.sarm.tensor.Shape;

/**
 * What a page contributes to the common form of a set of pictures.
 *
 * @param shape upright, without alpha
 * @param measured whether its samples are measurements, with no white
 */
record PictureKind(Shape shape, boolean measured) {}
