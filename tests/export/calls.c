/* Two threads make so many rounds of short calls, with a long one after each round. The main one never leaves `life`.
 */
#include <stint/stint.h>

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static long rounds;

static void *serve(void *unused) {
    for (long round = 0; round < rounds; round++) {
        for (int i = 0; i < 500; i++) {
            STINT_ZONE("request");
            { STINT_ZONE("parse"); }
        }
        STINT_ZONE("rest");
        STINT_ZONE("nap");
        usleep(2000);
    }
    return unused;
}

int main(int count, char **arguments) {
    rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 1;
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, NULL) != 0)
        return 1;
    STINT_ZONE("life");
    serve(NULL);
    _exit(pthread_join(thread, NULL));
}
