/* The size of a call's send buffer, or of its receive buffer where it sends nothing. */
#ifndef STINT_MPI_BYTES_H
#define STINT_MPI_BYTES_H

#include "taps/mpi/call.h"

/* For before a call of LAYOUT_START, since Open MPI may put other requests in their places. */
void call_note_requests(const struct mpi_call *call);

/*
 * Only for a call that has succeeded. It asks MPI only about the arguments that the standard calls significant on this
 * rank, which are then valid, so no error handler runs.
 */
uint64_t call_bytes(const struct mpi_call *call);
/* For such a call that made a persistent request. */
void call_keep_bytes(const struct mpi_call *call);

#endif
