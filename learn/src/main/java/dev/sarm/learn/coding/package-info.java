/** Dictionaries, and the coders that express signals in them. */
@NullMarked
package dev.sarm.learn.coding;

import org.jspecify.annotations.NullMarked;
