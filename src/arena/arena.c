#include "arena/arena.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Distances within an arena must fit an int32_t. */
enum { ARENA_LARGEST_MB = 2047 };
static const char arena_magic[8] = "stint-A";

static size_t within_limit(size_t size, rlim_t limit) {
    return (limit < size ? limit : size) / MAPPING_STEP * MAPPING_STEP;
}

/* Under a limit on address space it takes only a share, and leaves the rest to the program. */
static size_t within_address_space(size_t size) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return within_limit(size, limit.rlim_cur / 8);
}

/* A larger file would raise SIGXFSZ. */
static size_t within_file_size(size_t size) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    return within_limit(size, limit.rlim_cur);
}

static size_t arena_wanted_size(void) {
    const char *setting = secure_getenv("STINT_ARENA_MB");
    long megabytes = setting ? strtol(setting, NULL, 10) : 0;
    return (size_t)(megabytes > 0 && megabytes < ARENA_LARGEST_MB ? megabytes : ARENA_LARGEST_MB) << 20;
}

/* The program may have set its limit since the start. */
static bool arena_reach(struct arena *arena, size_t end) {
    return end <= LOAD(arena->growth.reached) ||
           (end <= arena->size && end <= within_address_space(arena->size) &&
            shared_file_grow_mapping(arena->header, &arena->growth,
                                     (end + MAPPING_STEP - 1) / MAPPING_STEP * MAPPING_STEP));
}

static int arena_map(struct arena *arena, size_t size, int file, int protection) {
    *arena = (struct arena){.size = within_address_space(size)};
    if (!arena->size)
        return -ENOMEM;
    arena->header = shared_file_map(&arena->growth, file, arena->size, protection);
    return arena->header ? 0 : -ENOMEM;
}

static size_t record_size(size_t size) {
    return (size + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
}

static int arena_create(struct arena *arena, size_t size, int file, uint64_t token) {
    int result = arena_map(arena, size, file, PROT_READ | PROT_WRITE);
    if (result < 0)
        return result;
    *arena->header = (struct arena_header){.layout = ARENA_LAYOUT,
                                           .token = token,
                                           .used = record_size(sizeof *arena->header),
                                           .origin = clock_point_now()};
    memcpy(arena->header->magic, arena_magic, sizeof arena_magic);
    return 0;
}

int arena_create_private(struct arena *arena) {
    return arena_create(arena, arena_wanted_size(), -1, 0);
}

int arena_create_shared(struct arena *arena, uint64_t token, int *file) {
    size_t size = within_file_size(within_address_space(arena_wanted_size()));
    int result = size ? shared_file_create(ARENA_FILE_NAME, size) : -EFBIG;
    if (result < 0)
        return result;
    *file = result;
    result = arena_create(arena, size, *file, token);
    if (result < 0) {
        close(*file);
        *file = -1;
    }
    return result;
}

int arena_open(struct arena *arena, const char *path, bool writable) {
    int file = shared_file_open(path, writable ? O_RDWR : O_RDONLY), result = -EPROTO;
    if (file < 0)
        return file;
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_size <= INT32_MAX)
        result = arena_map(arena, (size_t)status.st_size, file, writable ? PROT_READ | PROT_WRITE : PROT_READ);
    close(file);
    if (result < 0)
        return result;
    if (memcmp(arena->header->magic, arena_magic, sizeof arena_magic) == 0 && arena->header->layout == ARENA_LAYOUT)
        return 0;
    arena_close(arena);
    return -EPROTO;
}

const char *arena_parse_variable(const char *value, uint64_t *token) {
    char *rest = NULL;
    *token = value ? strtoull(value, &rest, 16) : 0;
    return rest && *rest == ':' ? rest + 1 : NULL;
}

void arena_close(struct arena *arena) {
    if (arena->header)
        munmap(arena->header, arena->growth.is_reserved ? arena->size : arena->growth.reached);
    *arena = (struct arena){0};
}

void *arena_allocate(struct arena *arena, size_t size) {
    uint64_t start = LOAD(arena->header->used), end = 0;
    do {
        end = start + record_size(size);
        if (end < start || !arena_reach(arena, end)) {
            STORE(arena->header->full, 1);
            return NULL;
        }
    } while (!__atomic_compare_exchange_n(&arena->header->used, &start, end, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    return (char *)arena->header + start;
}

const void *arena_view(struct arena *arena, uint64_t offset, size_t size) {
    uint64_t used = LOAD(arena->header->used);
    if (offset == 0 || offset % RECORD_ALIGNMENT != 0 || offset > used || size > used - offset)
        return NULL;
    bool reached = arena_reach(arena, offset + size);
    return reached ? (const char *)arena->header + offset : NULL;
}
