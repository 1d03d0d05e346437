/* Facts about the machine that this process runs on. */
#ifndef STINT_OS_HOST_H
#define STINT_OS_HOST_H

struct host {
    char name[256];
    char cpu[128];  /* the brand string; empty if unknown */
    unsigned cores; /* those that this process may use */
};

void host_describe(struct host *host);

/* The number of cores that this process may use; at least 1. */
unsigned host_cores(void);

#endif
