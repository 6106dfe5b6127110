/** The convolutional lasso along one axis, where filters are long and codes are very sparse. */
@NullMarked
package dev.sarm.learn.signal;

import org.jspecify.annotations.NullMarked;
