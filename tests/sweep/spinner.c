/* One zone that uses 0.2 s of CPU time, or with the argument `sleep` sleeps for 2 s. */
#include <stint/stint.h>

#include <string.h>
#include <time.h>
#include <unistd.h>

int main(int count, char **arguments) {
    STINT_ZONE("work");
    if (count > 1 && strcmp(arguments[1], "sleep") == 0)
        return (int)sleep(2);
    while (clock() < CLOCKS_PER_SEC / 5)
        continue;
    return 0;
}
