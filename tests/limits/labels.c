/* Sets more labels than a process may have, and then records a zone. */
#include <stdio.h>
#include <stint/stint.h>

int main(void) {
    for (int index = 0; index < 100000; index++) {
        char key[16];
        snprintf(key, sizeof key, "key%d", index);
        stint_label(key, "value");
    }
    STINT_ZONE("work");
    return 0;
}
