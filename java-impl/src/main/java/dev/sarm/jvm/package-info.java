/** The pure-Java backend. The build derives a {@code Double} twin from each class whose name starts with {@code Float}. */
@NullMarked
package dev.sarm.jvm;

import org.jspecify.annotations.NullMarked;
