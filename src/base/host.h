/* Facts about the machine and the job that this process runs in. */
#ifndef STINT_BASE_HOST_H
#define STINT_BASE_HOST_H

struct host {
    char name[256];
    char cpu[128];  /* the brand string; empty if unknown */
    unsigned cores; /* those that this process may use */
};

void host_describe(struct host *host);

/* The rank under Open MPI, MPICH or Slurm, or -1. */
long host_rank(void);

#endif
