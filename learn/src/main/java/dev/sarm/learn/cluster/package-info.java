/** What a fit sends to other machines. Not part of the API. */
@NullMarked
package dev.sarm.learn.cluster;

import org.jspecify.annotations.NullMarked;
