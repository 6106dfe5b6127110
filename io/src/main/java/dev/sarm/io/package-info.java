/** Data files, model files and result files. */
@NullMarked
package dev.sarm.io;

import org.jspecify.annotations.NullMarked;
