/** The writing of ONNX's messages. */
@NullMarked
package dev.sarm.io.onnx;

import org.jspecify.annotations.NullMarked;
