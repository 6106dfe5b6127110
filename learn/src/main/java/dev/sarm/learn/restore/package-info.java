/** Denoising and inpainting, from what the picture itself shows. */
@NullMarked
package dev.sarm.learn.restore;

import org.jspecify.annotations.NullMarked;
