#include "process/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

bool guardian_start(struct guardian *guardian) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t pid = fork();
    close(ends[pid == 0]);
    if (pid != 0) {
        *guardian = (struct guardian){pid > 0 ? pid : 0, ends[1]};
        if (pid < 0)
            close(ends[1]);
        return false;
    }
    setsid();
    /* A launcher waits until nobody holds its pipes. */
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    TEMP_FAILURE_RETRY(read(ends[0], &(char){0}, 1));
    return true;
}

void guardian_dismiss(struct guardian *guardian) {
    if (!guardian->pid)
        return;
    kill(guardian->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(guardian->pid, NULL, 0));
    close(guardian->lifeline);
    guardian->pid = 0;
}
