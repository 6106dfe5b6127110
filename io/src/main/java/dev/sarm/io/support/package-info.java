/** Files, bytes and messages, which all the readers and writers share. */
@NullMarked
package dev.sarm.io.support;

import org.jspecify.annotations.NullMarked;
