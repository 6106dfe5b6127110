/** A fitted model as an expression in ONNX's standard operators, from which it is exported. */
@NullMarked
package dev.sarm.learn.formula;

import org.jspecify.annotations.NullMarked;
