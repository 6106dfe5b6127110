/** Recipes, and the classifiers that they fit. */
@NullMarked
package dev.sarm.learn;

import org.jspecify.annotations.NullMarked;
