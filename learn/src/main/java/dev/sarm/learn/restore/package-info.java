/** Denoising and inpainting with a dictionary that is learned from the picture itself. */
@NullMarked
package dev.sarm.learn.restore;

import org.jspecify.annotations.NullMarked;
