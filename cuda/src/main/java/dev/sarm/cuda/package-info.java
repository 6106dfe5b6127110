/** The backend for NVIDIA GPUs: cuBLAS, cuFFT, cuSOLVER and our own kernels. */
@NullMarked
package dev.sarm.cuda;

import org.jspecify.annotations.NullMarked;
