#include "os/unnamed_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int unnamed_file_open(const char *folder, mode_t mode) {
    return access("/proc/thread-self/fd", X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode) : -1;
}

int unnamed_file_link(int descriptor, const char *path) {
    char link[48];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}
