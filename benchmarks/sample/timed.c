/* Usage: timed FILE PROGRAM [ARGUMENT]...  Writes the program's seconds to FILE. The rest of a profiler's are its own.
 */
#include "common.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    pid_t child = 0;
    int status = 0;
    int64_t start = now();
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
        return 1;
    double seconds = (double)(now() - start) / 1e9;
    FILE *file = fopen(argv[1], "w");
    if (!file)
        return 1;
    fprintf(file, "%.9f\n", seconds);
    return fclose(file) != 0;
}
