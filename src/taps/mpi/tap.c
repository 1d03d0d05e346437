/* --mpi, in the command. */
#include "taps/tap.h"

static const struct option_spec options[] = {
    {"mpi", 0, NULL, option_set_flag, 0, "time each rank's MPI calls by their sites, and count their bytes"},
    {0},
};

static void prepare(struct tap_launch *launch, const void *settings) {
    (void)settings;
    tap_preload_module(launch);
}

const struct tap tap_mpi = {
    .name = "mpi",
    .options = options,
    .settings_size = sizeof(bool),
    .prepare = prepare,
    .silence = "no process on this machine called a shared MPI library; for ranks on other machines, put `stint run` "
               "after the launcher",
};
