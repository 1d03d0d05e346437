/* phases NAME MILLISECONDS...: sleeps in a zone of each name, inside the zone `all`. */
#include <stint/stint.h>

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    STINT_ZONE("all");
    for (int i = 1; i + 1 < argc; i += 2) {
        stint_begin(argv[i]);
        usleep((useconds_t)atoi(argv[i + 1]) * 1000);
        stint_end();
    }
    return 0;
}
