/** What a backend implements. {@code Workspace} checks every argument before it reaches a {@link dev.sarm.spi.Device}. */
@NullMarked
package dev.sarm.spi;

import org.jspecify.annotations.NullMarked;
