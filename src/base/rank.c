#include "base/rank.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct host_launcher {
    const char *rank;
    const char *job[3]; /* variables that all ranks of one job have alike */
};

/* mpirun comes before Slurm, which may have started its daemons, whose numbers the ranks then inherit. */
static const struct host_launcher host_launchers[] = {
    {"OMPI_COMM_WORLD_RANK", {"PMIX_NAMESPACE"}},
    {"PMI_RANK", {"PMI_SIZE", "SLURM_JOB_ID"}},
    {"PMI_ID", {"SLURM_JOB_ID"}},
    {"PMIX_RANK", {"PMIX_NAMESPACE"}},
    {"SLURM_PROCID", {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
};

static long host_number(const char *variable) {
    const char *value = getenv(variable);
    size_t digits = value ? strspn(value, "0123456789") : 0;
    return digits > 0 && digits < 10 && value[digits] == '\0' ? strtol(value, NULL, 10) : -1;
}

/* Slurm also numbers a batch script, which is in no step of srun's, and the shell of `srun --pty`. */
static bool host_is_slurm_task(void) {
    return host_number("SLURM_STEP_NUM_TASKS") > (getenv("SLURM_PTY_PORT") ? 1 : 0);
}

static const struct host_launcher *host_launcher(void) {
    for (size_t index = 0; index < COUNT_OF(host_launchers); index++) {
        const char *rank = host_launchers[index].rank;
        if (host_number(rank) >= 0 && (strcmp(rank, "SLURM_PROCID") != 0 || host_is_slurm_task()))
            return &host_launchers[index];
    }
    return NULL;
}

long host_rank(void) {
    const struct host_launcher *launcher = host_launcher();
    return launcher ? host_number(launcher->rank) : -1;
}

uint64_t host_job(void) {
    const struct host_launcher *launcher = host_launcher();
    uint64_t job = 0;
    for (size_t index = 0; launcher && index < COUNT_OF(launcher->job) && launcher->job[index]; index++) {
        const char *value = getenv(launcher->job[index]);
        if (value)
            job = hash_combine(job, hash_bytes(value, strlen(value)));
    }
    return job;
}
