/** The steps that convolutional coders, learners and layers share. Not part of the API. */
@NullMarked
package dev.sarm.learn.admm;

import org.jspecify.annotations.NullMarked;
