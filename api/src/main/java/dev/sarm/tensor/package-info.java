/** Immutable heap values: tensors, their shapes and their precisions. */
@NullMarked
package dev.sarm.tensor;

import org.jspecify.annotations.NullMarked;
