/** Descriptions of the operations that a backend runs. */
@NullMarked
package dev.sarm.ops;

import org.jspecify.annotations.NullMarked;
