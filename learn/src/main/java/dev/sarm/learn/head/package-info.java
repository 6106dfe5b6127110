/** Linear classifiers, fitted in a few passes over blocks of features. Not part of the API. */
@NullMarked
package dev.sarm.learn.head;

import org.jspecify.annotations.NullMarked;
