/* Records the same figures each time. With an argument, it then waits for its input to end. */
#include <stint/stint.h>

#include <unistd.h>

static uint64_t now = 1;

static uint64_t fake_clock(void) {
    return now;
}

int main(int argc, char **argv) {
    (void)argv;
    stint_set_clock(fake_clock);
    stint_label("size", "8");
    for (uint64_t call = 1; call <= 20; call++) {
        STINT_ZONE("outer");
        STINT_COUNT("cells", 12);
        STINT_VALUE("queue", (double)call);
        now += 1000;
        STINT_ZONE("inner");
        STINT_ITEMS(3);
        now += 1000 * call;
    }
    char byte;
    return argc > 1 && (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &byte, 1) != 0);
}
