/** Samples that are read in batches, and their labels. */
@NullMarked
package dev.sarm.learn.data;

import org.jspecify.annotations.NullMarked;
