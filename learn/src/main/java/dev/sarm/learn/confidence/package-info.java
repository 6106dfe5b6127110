/** How far a model can be trusted on a sample: its probabilities, and whether it has seen the like. Not part of the API. */
@NullMarked
package dev.sarm.learn.confidence;

import org.jspecify.annotations.NullMarked;
