/** Picture files and folders of them. */
@NullMarked
package dev.sarm.io.picture;

import org.jspecify.annotations.NullMarked;
