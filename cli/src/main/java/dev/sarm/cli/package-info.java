/** The {@code sarm} command. */
@NullMarked
package dev.sarm.cli;

import org.jspecify.annotations.NullMarked;
