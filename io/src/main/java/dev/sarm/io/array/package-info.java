/** Arrays of numbers: NumPy, IDX, SciPy, MATLAB and CIFAR files. */
@NullMarked
package dev.sarm.io.array;

import org.jspecify.annotations.NullMarked;
