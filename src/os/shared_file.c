#include "os/shared_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a standard stream is closed, what the program prints must not end up in the file. */
static int beyond_standard_streams(int file) {
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

/* A memfd takes no room in /dev/shm and leaves nothing behind. */
int shared_file_create(const char *name, size_t size) {
    int file = beyond_standard_streams(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (file < 0)
        return -errno;
    if (fchmod(file, S_IRUSR | S_IWUSR) == 0 && ftruncate(file, (off_t)size) == 0 &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        return file;
    int cause = errno;
    close(file);
    return -cause;
}

int shared_file_open(const char *path, int flags) {
    int file = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0)
        return -errno;
    int seals = fcntl(file, F_GET_SEALS);
    if (seals >= 0 && seals & F_SEAL_SHRINK)
        return file;
    close(file);
    return -EPROTO;
}

void shared_file_stop_growth(int file) {
    fcntl(file, F_ADD_SEALS, F_SEAL_GROW);
}

void shared_file_path(char path[SHARED_FILE_PATH_SIZE], int file) {
    snprintf(path, SHARED_FILE_PATH_SIZE, "/proc/%ld/fd/%d", (long)getpid(), file);
}

pid_t shared_file_holder(const char *path) {
    return strncmp(path, "/proc/", 6) == 0 ? (pid_t)strtol(path + 6, NULL, 10) : 0;
}

int shared_file_find(char path[SHARED_FILE_PATH_SIZE], pid_t holder, const char *name) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, "/memfd:%s (deleted)", name);
    snprintf(path, SHARED_FILE_PATH_SIZE, "/proc/%d/fd", holder);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return -errno;
    int status = -ENODATA;
    for (const struct dirent *entry; status < 0 && (entry = readdir(descriptors));) {
        char link[sizeof wanted + 1] = "";
        snprintf(path, SHARED_FILE_PATH_SIZE, "/proc/%d/fd/%.12s", holder, entry->d_name);
        if (readlink(path, link, sizeof link - 1) > 0 && strcmp(link, wanted) == 0)
            status = 0;
    }
    closedir(descriptors);
    return status;
}

void *shared_file_reserve(int file, size_t size) {
    void *start =
        mmap(NULL, size, PROT_NONE, MAP_NORESERVE | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), file, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, size, MADV_DONTDUMP);
    return start;
}
