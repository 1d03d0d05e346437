/* All taps, in the order of their options in the help and of their modules in LD_PRELOAD. */
#ifndef STINT_TAPS_LIST_H
#define STINT_TAPS_LIST_H

// clang-format off
#define TAPS(X) \
    X(sample) \
    X(openmp) \
    X(opencl) \
    X(functions) \
    X(heap) \
    X(mpi) \
    X(calls) \
    /* end */
// clang-format on

#endif
