#include "base/rank.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct host_launcher {
    const char *rank;
    const char *job; /* the variables that all ranks of one job have alike, each ended by a NUL */
};

/*
 * mpirun comes before Slurm, which may have started its daemons, whose numbers the ranks then inherit. Slurm's pmi2,
 * Flux and PALS all set PMI_RANK as MPICH does, so that entry has the names that each of them gives a job.
 */
static const struct host_launcher host_launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE\0"},
    {"PMI_RANK", "PMI_SIZE\0SLURM_JOB_ID\0PMI_JOBID\0PMI_SPAWNED\0FLUX_JOB_ID\0FLUX_JOB_ID_PATH\0PALS_APID\0"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE\0SLURM_JOB_ID\0MPIRUN_ID\0"},
    {"PMI_ID", "SLURM_JOB_ID\0"},
    {"PMIX_RANK", "PMIX_NAMESPACE\0"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE\0FLUX_JOB_ID\0FLUX_JOB_ID_PATH\0"},
    {"PALS_RANKID", "PALS_APID\0"},
    {"ALPS_APP_PE", "ALPS_APP_ID\0"},
    {"SLURM_PROCID", "SLURM_JOB_ID\0SLURM_STEP_ID\0SLURM_RESTART_COUNT\0"},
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
    for (const char *name = launcher ? launcher->job : ""; *name; name += strlen(name) + 1) {
        const char *value = getenv(name);
        if (value)
            job = hash_combine(job, hash_bytes(value, strlen(value)));
    }
    return job;
}

bool host_is_spawned(void) {
    return getenv("OMPI_PARENT_PORT") || host_number("PMI_SPAWNED") > 0;
}
