/* Facts about the machine and the job that this process runs in. */
#ifndef STINT_BASE_HOST_H
#define STINT_BASE_HOST_H

#include <stdint.h>

struct host {
    char name[256];
    char cpu[128];  /* the brand string; empty if unknown */
    unsigned cores; /* those that this process may use */
};

void host_describe(struct host *host);

/* The rank under Open MPI, MPICH or Slurm, or -1. */
long host_rank(void);
/* The same for all ranks of one job, and different for most other jobs; 0 if unknown. */
uint64_t host_job(void);

#endif
