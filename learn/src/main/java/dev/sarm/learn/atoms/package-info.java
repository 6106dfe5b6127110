/** The steps that dictionary learners share. Not part of the API. */
@NullMarked
package dev.sarm.learn.atoms;

import org.jspecify.annotations.NullMarked;
