/* starter WAY ENVIRONMENT PROGRAM starts the program in one of the C library's ways, with `own` variables or `none`. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAY(name, call)         \
    if (strcmp(way, name) == 0) \
    return call

static int status_of(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0 ? 0 : -1;
}

static int after_vfork(char **arguments) {
    pid_t child = vfork(); // NOLINT: it is what is tested
    if (child == 0) {
        execv(arguments[0], arguments);
        _exit(1);
    }
    return status_of(child);
}

static int kill_at_once(char **arguments) {
    pid_t child = 0;
    for (int i = 0; i < 20; i++) {
        if (posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) != 0)
            return -1;
        kill(child, SIGKILL);
        status_of(child);
    }
    return 0;
}

static int start(const char *way, char *program) {
    char *arguments[] = {program, "word", NULL};
    pid_t child = 0;
    WAY("execv", execv(program, arguments));
    WAY("execvp", execvp(program, arguments));
    WAY("execve", execve(program, arguments, environ));
    WAY("execvpe", execvpe(program, arguments, environ));
    WAY("execl", execl(program, program, "word", NULL));
    WAY("execlp", execlp(program, program, "word", NULL));
    WAY("execle", execle(program, program, "word", NULL, environ));
    WAY("fexecve", fexecve(open(program, O_RDONLY), arguments, environ));
    WAY("vfork", after_vfork(arguments));
    WAY("kill", kill_at_once(arguments));
    WAY("posix_spawn", posix_spawn(&child, program, NULL, NULL, arguments, environ) ? -1 : status_of(child));
    WAY("posix_spawnp", posix_spawnp(&child, program, NULL, NULL, arguments, environ) ? -1 : status_of(child));
    WAY("system", system(program));            // NOLINT: as above
    WAY("popen", pclose(popen(program, "w"))); // NOLINT: as above
    abort();
}

int main(int argc, char **argv) {
    static char *none[] = {NULL};
    if (argc != 4)
        return 2;
    if (strcmp(argv[2], "none") == 0)
        environ = none;
    return start(argv[1], argv[3]) != 0;
}
