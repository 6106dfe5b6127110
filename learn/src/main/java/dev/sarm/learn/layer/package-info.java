/** The layers that a recipe can name, and how each is fitted. Not part of the API. */
@NullMarked
package dev.sarm.learn.layer;

import org.jspecify.annotations.NullMarked;
