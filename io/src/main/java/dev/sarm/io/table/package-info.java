/** Text: tables, files of labels and LIBSVM files. */
@NullMarked
package dev.sarm.io.table;

import org.jspecify.annotations.NullMarked;
