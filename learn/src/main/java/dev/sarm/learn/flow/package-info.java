/** The pipeline that passes blocks of samples through fitted layers. */
@NullMarked
package dev.sarm.learn.flow;

import org.jspecify.annotations.NullMarked;
