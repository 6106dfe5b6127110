/** JMH benchmarks of the kernels, and the comparison with peers. */
@NullMarked
package dev.sarm.bench;

import org.jspecify.annotations.NullMarked;
