#include "bench/child.h"

#include "base/memory.h"
#include "bench/protocol.h"
#include "os/control/self.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct bench_child_command {
    struct text line;
    ARRAY(char *) arguments, environment;
    char channel[sizeof BENCH_CHANNEL_VARIABLE + 24];
};

/* From the kernel, because `main` may have taken options of its own out of what it passed on. */
static int bench_child_read_arguments(struct bench_child_command *command) {
    FILE *file = self_open_arguments();
    if (!file)
        return errno;
    char block[4096];
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        text_add_bytes(&command->line, block, length);
    fclose(file);
    bool whole = !command->line.failure;
    for (size_t at = 0; at < command->line.length && whole; at += strlen(text_string(&command->line) + at) + 1)
        whole = ARRAY_PUSH(&command->arguments, command->line.bytes + at);
    return whole && ARRAY_PUSH(&command->arguments, NULL) ? 0 : ENOMEM;
}

static int bench_child_copy_environment(struct bench_child_command *command, int channel, bool quiet_zones) {
    static char no_table[] = "STINT_OUTPUT=none";
    snprintf(command->channel, sizeof command->channel, BENCH_CHANNEL_VARIABLE "=fd:%d", channel);
    bool whole = ARRAY_PUSH(&command->environment, command->channel);
    if (quiet_zones && !getenv("STINT_OUTPUT"))
        whole = whole && ARRAY_PUSH(&command->environment, no_table);
    for (char **entry = environ; entry && *entry; entry++)
        whole = whole && ARRAY_PUSH(&command->environment, *entry);
    return whole && ARRAY_PUSH(&command->environment, NULL) ? 0 : ENOMEM;
}

/* What benchmarks print goes to standard error, so that standard output has only the results. */
static int bench_child_spawn(pid_t *pid, const struct bench_child_command *command) {
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code != 0)
        return code;
    code = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (code == 0)
        code = posix_spawn(pid, self_executable, &actions, NULL, command->arguments.items, command->environment.items);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

int bench_child_start(struct bench_child *child, bool quiet_zones, struct error *error) {
    int ends[2];
    if (channel_pair(ends) < 0)
        return error_system(error, errno, "cannot make a channel to a fresh process");
    fcntl(ends[1], F_SETFD, 0);
    struct bench_child_command command = {0};
    pid_t pid = 0;
    int code = bench_child_read_arguments(&command);
    code = code ? code : bench_child_copy_environment(&command, ends[1], quiet_zones);
    code = code ? code : bench_child_spawn(&pid, &command);
    text_finish(&command.line);
    free(command.arguments.items);
    free(command.environment.items);
    close(ends[1]);
    if (code != 0) {
        close(ends[0]);
        return error_system(error, code, "cannot start this program again (--processes 1 does without)");
    }
    *child = (struct bench_child){pid, ends[0]};
    return 0;
}

bool bench_child_finish(struct bench_child *child, struct text *how) {
    if (child->channel >= 0)
        close(child->channel);
    int status = 0;
    pid_t waited;
    do
        waited = waitpid(child->pid, &status, 0);
    while (waited < 0 && errno == EINTR);
    *child = (struct bench_child){0, -1};
    if (WIFSIGNALED(status))
        text_printf(how, "was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        text_printf(how, "exited with status %d", WEXITSTATUS(status));
    return status == 0;
}
