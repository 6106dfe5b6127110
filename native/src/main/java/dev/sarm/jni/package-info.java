/** The native backend: OpenBLAS, FFTW and our own C++ kernels, through JavaCPP. */
@NullMarked
package dev.sarm.jni;

import org.jspecify.annotations.NullMarked;
