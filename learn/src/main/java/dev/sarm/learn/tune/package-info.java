/** Joint tuning of a fitted stack and its head, by back-propagation. */
@NullMarked
package dev.sarm.learn.tune;

import org.jspecify.annotations.NullMarked;
