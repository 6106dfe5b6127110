/** The pipeline that passes blocks of samples through fitted layers. Not part of the API. */
@NullMarked
package dev.sarm.learn.flow;

import org.jspecify.annotations.NullMarked;
