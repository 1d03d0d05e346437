/* zones CALLS: a zone that is entered so often, beside one that is entered once. */
#include <stint/stint.h>

#include <stdlib.h>

int main(int argc, char **argv) {
    STINT_ZONE("outer");
    for (long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0; calls > 0; calls--) {
        STINT_ZONE("inner");
    }
    return 0;
}
