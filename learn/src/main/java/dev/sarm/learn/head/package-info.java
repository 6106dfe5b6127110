/** Linear classifiers, fitted in a few passes over blocks of features. */
@NullMarked
package dev.sarm.learn.head;

import org.jspecify.annotations.NullMarked;
