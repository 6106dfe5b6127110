/** Predictions, evaluations and dictionaries, written for people to read. */
@NullMarked
package dev.sarm.io.report;

import org.jspecify.annotations.NullMarked;
