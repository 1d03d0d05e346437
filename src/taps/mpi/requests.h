/* The bytes of each persistent request, which count whenever it is started. Any thread may call these. */
#ifndef STINT_MPI_REQUESTS_H
#define STINT_MPI_REQUESTS_H

#include "taps/mpi/library.h"

/* A handle that is used again forgets its earlier request. */
void request_set_bytes(mpi_handle request, uint64_t bytes);
/* 0 for one that was never set. */
uint64_t request_bytes(mpi_handle request);

#endif
