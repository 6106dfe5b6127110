/** Joint tuning of a fitted stack and its head, by back-propagation. Not part of the API. */
@NullMarked
package dev.sarm.learn.tune;

import org.jspecify.annotations.NullMarked;
