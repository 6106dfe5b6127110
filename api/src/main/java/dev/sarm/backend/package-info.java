/** Backend lookup, and the checked operations on values that stay resident in a backend's memory. */
@NullMarked
package dev.sarm.backend;

import org.jspecify.annotations.NullMarked;
