/* Usage: confined deny|kill|allow COMMAND...  Runs a command under a filter that does that for perf_event_open. */
#include "filter.h"

int main(int argc, char **argv) {
    CHECK(argc > 2);
    unsigned answer = strcmp(argv[1], "deny") == 0   ? SECCOMP_RET_ERRNO | EPERM
                      : strcmp(argv[1], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS
                                                     : SECCOMP_RET_ALLOW;
    filter_calls(&(unsigned){SYS_perf_event_open}, 1, answer, SECCOMP_RET_ALLOW);
    execvp(argv[2], argv + 2);
    return 127;
}
