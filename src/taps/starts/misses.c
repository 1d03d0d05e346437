#include "taps/starts/misses.h"

#include "os/loader/imports.h"
#include "os/loader/modules.h"
#include "os/loader/program.h"
#include "os/shared_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct starts *page;

/* The loader takes the last of several entries. */
static const char *value_in(char *const *environment, const char *name) {
    const char *value = NULL;
    for (size_t length = strlen(name); environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            value = *environment + length + 1;
    return value;
}

static bool is_turned_off(char *const *environment) {
    const char *value = value_in(environment, "STINT");
    return value && (strcasecmp(value, "off") == 0 || strcmp(value, "0") == 0);
}

static enum miss_cause environment_obstacle(char *const *environment) {
    const char *arena = value_in(environment, page->arena_variable), *preloaded = value_in(environment, "LD_PRELOAD");
    if (!arena || !(arena = strchr(arena, ':')))
        return MISS_CLEARED;
    for (const char *module = page->modules, *end; (end = strchr(module, ':')); module = end + 1)
        if (!preloaded || !memmem(preloaded, strlen(preloaded), module, (size_t)(end - module)))
            return MISS_REPLACED;
    if (is_turned_off(environment))
        return MISS_OFF;
    return access(arena + 1, W_OK) == 0 && access(module_self().name, R_OK) == 0 ? MISS_NONE : MISS_CONFINED;
}

/* A full page already says that the counts are incomplete. */
static struct miss *report(enum miss_cause cause, const char *program, size_t length) {
    for (struct miss *miss = page->misses; cause != MISS_NONE && miss < page->misses + MISS_LIMIT; miss++) {
        uint32_t free_place = MISS_NONE;
        if (!__atomic_compare_exchange_n(&miss->cause, &free_place, MISS_CLAIMED, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        size_t kept = length < sizeof miss->program ? length : sizeof miss->program - 1;
        *(char *)mempcpy(miss->program, program + length - kept, kept) = '\0';
        __atomic_store_n(&miss->cause, cause, __ATOMIC_RELEASE);
        return miss;
    }
    return NULL;
}

static struct miss *check(const char *path, char *const *environment, const char *shown, size_t length) {
    int saved_errno = errno;
    enum miss_cause cause = program_file_obstacle(path);
    struct miss *miss = report(cause != MISS_NONE ? cause : environment_obstacle(environment), shown, length);
    errno = saved_errno;
    return miss;
}

/* A function that the program itself defines is the tap's to warn of. */
static void check_order(void) {
    struct loaded_module first;
    if (*page->first_symbol && module_at((uintptr_t)dlsym(RTLD_DEFAULT, page->first_symbol), &first) && *first.name &&
        !strstr(page->modules, first.name))
        report(MISS_SHADOWED, program_invocation_name, strlen(program_invocation_name));
}

static struct starts *map_page(void) {
    char *path = NULL;
    const char *value = secure_getenv(STARTS_VARIABLE);
    uint64_t token = value ? strtoull(value, &path, 16) : 0;
    int file = path && *path == ':' && !is_turned_off(environ) ? shared_file_open(path + 1, O_RDWR) : -1;
    if (file < 0)
        return NULL;
    struct starts *mapped = lseek(file, 0, SEEK_END) == sizeof *mapped
                                ? mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                                : MAP_FAILED;
    close(file);
    if (mapped != MAP_FAILED && mapped->token != token) {
        munmap(mapped, sizeof *mapped);
        return NULL;
    }
    return mapped == MAP_FAILED ? NULL : mapped;
}

/* Before the program can clear its environment or drop its privileges. Another constructor may ask earlier still. */
__attribute__((constructor)) static void join_command(void) {
    static bool has_tried;
    if (__atomic_exchange_n(&has_tried, true, __ATOMIC_ACQ_REL))
        return;
    int saved_errno = errno;
    imports_bypass_program();
    if ((page = map_page()))
        check_order();
    errno = saved_errno;
}

struct miss *misses_check_file(const char *path, char *const *environment) {
    join_command();
    return page && path ? check(path, environment, path, strlen(path)) : NULL;
}

struct miss *misses_check_name(const char *name, char *const *environment) {
    int saved_errno = errno;
    char path[PATH_MAX];
    join_command();
    bool is_found = page && name && program_find(name, strlen(name), path);
    errno = saved_errno;
    return is_found ? check(path, environment, name, strlen(name)) : NULL;
}

/* Only its first word is told, since arguments may hold secrets. The shell checks what it starts, if it can. */
void misses_check_line(const char *line) {
    join_command();
    if (!page || !line)
        return;
    line += strspn(line, " \t\n");
    check(_PATH_BSHELL, environ, line, strcspn(line, " \t\n="));
}

void misses_withdraw(struct miss *miss) {
    if (miss)
        __atomic_store_n(&miss->cause, MISS_NONE, __ATOMIC_RELEASE);
}
