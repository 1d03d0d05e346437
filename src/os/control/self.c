#include "os/control/self.h"

#include "os/this_thread.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

const char self_executable[] = "/proc/self/exe";

FILE *self_open_arguments(void) {
    return fopen(SELF_FILE("cmdline"), "re");
}

void self_restore_name(void) {
    prctl(PR_SET_NAME, program_invocation_short_name);
}

/* The folder has two links, and one more for each thread. */
bool self_has_threads(void) {
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3;
}

void self_die_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void self_disable_core_dump(void) {
    prctl(PR_SET_DUMPABLE, 0);
}

void self_close_private_descriptors(int kept) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int descriptor = atoi(entry->d_name);
        if (descriptor > STDERR_FILENO && descriptor != kept && descriptor != dirfd(folder) &&
            fcntl(descriptor, F_GETFD) == FD_CLOEXEC)
            close(descriptor);
    }
    closedir(folder);
}
