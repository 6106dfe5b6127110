/** The suite that every backend passes. To run it on your own, extend {@link dev.sarm.conformance.BackendConformance}. */
@NullMarked
package dev.sarm.conformance;

import org.jspecify.annotations.NullMarked;
