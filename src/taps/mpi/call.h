/* One call of the program's, whatever its function and its language. */
#ifndef STINT_MPI_CALL_H
#define STINT_MPI_CALL_H

#include "base/memory.h"
#include "taps/mpi/library.h"

/* Every argument is an integer or a pointer. Fortran's MPI_Rget_accumulate has the most. */
enum { MOST_ARGUMENTS = 14 };

/* How a binding differs from plain C. */
enum {
    FORTRAN = 1,      /* arguments come by address, handles are integers, and the error code follows the arguments */
    LARGE_COUNTS = 2, /* counts have 64 bits */
    DESCRIPTORS = 4,  /* a buffer comes as a descriptor, which starts with its address */
};

enum function_kind { FUNCTION_LIFETIME, FUNCTION_COMMUNICATION, FUNCTION_PERSISTENT, FUNCTION_FILE, FUNCTION_UNTIMED };

/* Which arguments describe the data. bytes.c has a line for each. */
enum layout {
    LAYOUT_NONE,
    LAYOUT_EMPTY,
    LAYOUT_SECOND,
    LAYOUT_THIRD,
    LAYOUT_FOURTH,
    LAYOUT_MESSAGE,
    LAYOUT_EXCHANGE,
    LAYOUT_REPLACE,
    LAYOUT_PARTITIONS,
    LAYOUT_START,
    LAYOUT_FETCH,
    LAYOUT_FETCH_ONE,
    LAYOUT_SWAP_ONE,
    LAYOUT_BCAST,
    LAYOUT_REDUCE,
    LAYOUT_REDUCE_SCATTER,
    LAYOUT_REDUCE_BLOCKS,
    LAYOUT_GATHER,
    LAYOUT_GATHERV,
    LAYOUT_SCATTER,
    LAYOUT_SCATTERV,
    LAYOUT_ALLGATHER,
    LAYOUT_ALLGATHERV,
    LAYOUT_ALLTOALL,
    LAYOUT_ALLTOALLV,
    LAYOUT_ALLTOALLW,
    LAYOUT_NEIGHBORS,
    LAYOUT_NEIGHBORSV,
    LAYOUT_NEIGHBORSW,
};

/* A function in one binding. */
struct entry_point {
    uint8_t kind, layout, parameters, binding;
};

typedef ARRAY(mpi_handle) handle_list;

struct mpi_call {
    const struct entry_point *entry;
    struct library *library;
    handle_list *requests; /* those that it is about to start */
    void *arguments[MOST_ARGUMENTS];
};

#endif
