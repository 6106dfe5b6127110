// The kernels of the cuda backend, compiled once for each SARM_REAL. dev.sarm.cuda checks all arguments, and passes
// each struct field by field. No kernel adds floating-point values atomically, so every run gives the same bits.
#include "atoms.cuh"
#include "code_step.cuh"
#include "codes.cuh"
#include "convolution.cuh"
#include "elements.cuh"
#include "factors.cuh"
#include "lasso.cuh"
#include "pursuit.cuh"
#include "reductions.cuh"
#include "spectra.cuh"
