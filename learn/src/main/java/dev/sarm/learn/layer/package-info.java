/** Layers, and the pipeline that passes blocks of samples through them. */
@NullMarked
package dev.sarm.learn.layer;

import org.jspecify.annotations.NullMarked;
