/** Dictionary learners. */
@NullMarked
package dev.sarm.learn.dictionary;

import org.jspecify.annotations.NullMarked;
