/** The archive that holds a model or a checkpoint. */
@NullMarked
package dev.sarm.io.model;

import org.jspecify.annotations.NullMarked;
