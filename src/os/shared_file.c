#include "os/shared_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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
    if (seals < 0 || !(seals & F_SEAL_SHRINK)) {
        close(file);
        return -EPROTO;
    }
    /* A mapping keeps the lock after the descriptor is closed, and a forked child shares it. */
    if ((flags & O_ACCMODE) == O_RDWR)
        flock(file, LOCK_SH | LOCK_NB);
    return file;
}

bool shared_file_has_other_writer(int file) {
    return flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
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

/*
 * Linux puts each new mapping beside the earlier ones, so the space stays free above a place far below them. A
 * sanitizer allows only nearer places. Places are 2 GiB apart, so that no two such mappings grow into each other.
 */
static void *map_far_away(int file, int protection, int flags) {
    const uintptr_t spacing = UINT64_C(1) << 31;
    char *usual = mmap(NULL, MAPPING_STEP, PROT_NONE, flags, file, 0);
    if (usual == MAP_FAILED)
        return usual;
    munmap(usual, MAPPING_STEP);
    for (uintptr_t distance = (uintptr_t)usual / 8; distance / 2 > spacing; distance /= 2) {
        char *wanted = usual - distance - ((uintptr_t)usual - distance) % spacing;
        void *start = mmap(wanted, MAPPING_STEP, protection, flags, file, 0);
        if (start == wanted || start == MAP_FAILED)
            return start;
        munmap(start, MAPPING_STEP);
    }
    return MAP_FAILED;
}

void *shared_file_map(struct mapping_growth *growth, int file, size_t largest, int protection) {
    int flags = MAP_NORESERVE | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    void *start = map_far_away(file, protection, flags);
    *growth = (struct mapping_growth){MAPPING_STEP, protection, .is_reserved = start == MAP_FAILED};
    if (growth->is_reserved && (start = mmap(NULL, largest, PROT_NONE, flags, file, 0)) == MAP_FAILED)
        return NULL;
    madvise(start, growth->is_reserved ? largest : MAPPING_STEP, MADV_DONTDUMP);
    if (!growth->is_reserved || mprotect(start, MAPPING_STEP, protection) == 0)
        return start;
    munmap(start, largest);
    return NULL;
}

/* A thread that holds the lock already is forking, and not growing. */
bool shared_file_grow_mapping(void *start, struct mapping_growth *growth, size_t size) {
    int saved_errno = errno;
    UNINTERRUPTED;
    bool locked = lock_take(&growth->lock), is_reached = size <= growth->reached;
    /* After mlockall, the new part would use up what the program may lock. */
    if (!is_reached && !growth->is_reserved)
        munlock(start, growth->reached);
    if (!is_reached && (is_reached = growth->is_reserved ? mprotect(start, size, growth->protection) == 0
                                                         : mremap(start, growth->reached, size, 0) != MAP_FAILED))
        __atomic_store_n(&growth->reached, size, __ATOMIC_RELEASE);
    if (locked)
        lock_release(&growth->lock);
    errno = saved_errno;
    return is_reached;
}
