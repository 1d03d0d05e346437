/* The parallel job that this process is part of, from the variables that its launcher sets. */
#ifndef STINT_BASE_RANK_H
#define STINT_BASE_RANK_H

#include <stdbool.h>
#include <stdint.h>

/* The rank, or -1. */
long host_rank(void);
/* The same for all ranks of one job, and different for most other jobs; 0 if unknown. */
uint64_t host_job(void);
/* Whether MPI_Comm_spawn started the job, whose ranks then have the same numbers as their parents. */
bool host_is_spawned(void);

#endif
