/* The C library's ways to start a program. They call each other directly, so each needs a stand-in. */
#include "os/loader/interpose.h"
#include "os/loader/newer_system.h"
#include "os/loader/program.h"
#include "taps/starts/misses.h"

#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* dlsym takes a lock, which a child of fork or vfork must not. So these are looked up at the start. */
#define DEFINE_REAL(name)                                          \
    static __typeof__(&(name)) real_##name(void) {                 \
        return NEXT(name);                                         \
    }                                                              \
    __attribute__((constructor)) static void find_##name(void) {   \
        if (!real_##name())                                        \
            dlerror(); /* or the program would find the message */ \
    }
DEFINE_REAL(execve)
DEFINE_REAL(execvpe)
DEFINE_REAL(fexecve)

/* An exec that returns has failed. */
#define TRY_EXEC(check, call)  \
    struct miss *miss = check; \
    int result = call;         \
    misses_withdraw(miss);     \
    return result

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones

EXPORT int execve(const char *path, char *const arguments[], char *const environment[]) {
    TRY_EXEC(misses_check_file(path, environment), real_execve()(path, arguments, environment));
}

EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    TRY_EXEC(misses_check_name(name, environment), real_execvpe()(name, arguments, environment));
}

static struct miss *check_at(int folder, const char *name, char *const environment[]) {
    char room[PATH_MAX];
    return misses_check_file(program_path_at(folder, name, room), environment);
}

EXPORT int fexecve(int file, char *const arguments[], char *const environment[]) {
    TRY_EXEC(check_at(file, "", environment), real_fexecve()(file, arguments, environment));
}

DEFINE_REAL(execveat)

EXPORT int execveat(int folder, const char *name, char *const arguments[], char *const environment[], int flags) {
    if (!real_execveat()) { /* before glibc 2.34 */
        errno = ENOSYS;
        return -1;
    }
    TRY_EXEC(check_at(folder, name, environment), real_execveat()(folder, name, arguments, environment, flags));
}

/* Another preloaded library may stand in for these too, so each is passed on under its own name. */
DEFINE_REAL(execv)
DEFINE_REAL(execvp)

EXPORT int execv(const char *path, char *const arguments[]) {
    TRY_EXEC(misses_check_file(path, environ), real_execv()(path, arguments));
}

EXPORT int execvp(const char *name, char *const arguments[]) {
    TRY_EXEC(misses_check_name(name, environ), real_execvp()(name, arguments));
}

enum list_form { LIST_PATH, LIST_NAME, LIST_ENVIRONMENT };

static int execute_list(enum list_form form, const char *program, const char *first, va_list rest) {
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    if (form == LIST_ENVIRONMENT)
        return execve(program, arguments, va_arg(rest, char *const *));
    return form == LIST_NAME ? execvp(program, arguments) : execv(program, arguments);
}

#define DEFINE_LIST_FORM(name, form)                               \
    EXPORT int name(const char *program, const char *first, ...) { \
        va_list rest;                                              \
        va_start(rest, first);                                     \
        int result = execute_list(form, program, first, rest);     \
        va_end(rest);                                              \
        return result;                                             \
    }
DEFINE_LIST_FORM(execl, LIST_PATH)
DEFINE_LIST_FORM(execlp, LIST_NAME)
DEFINE_LIST_FORM(execle, LIST_ENVIRONMENT)

#define DEFINE_SPAWN(name, check)                                                                              \
    EXPORT int name(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,              \
                    const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) { \
        struct miss *miss = check(program, environment);                                                       \
        int failure = NEXT(name)(child, program, actions, attributes, arguments, environment);                 \
        misses_withdraw(failure ? miss : NULL);                                                                \
        return failure;                                                                                        \
    }
DEFINE_SPAWN(posix_spawn, misses_check_file)
DEFINE_SPAWN(posix_spawnp, misses_check_name)

/* These leave no frame of their own in the stacks of what they allocate, or of their wait. */
FORWARD(system, misses_check_line(a1); return NEXT_ADDRESS(system));
FORWARD(popen, misses_check_line(a1); return NEXT_ADDRESS(popen));

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
