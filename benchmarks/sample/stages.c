/* Usage: stages PERCENT  `transform` has 30% of the time at 100, and does that percentage of its work. */
#include "common.h"

#include <stdlib.h>

/* Each has other work, so that the compiler does not merge them. */
#define STAGE(name, share)                        \
    static OWN_FRAME void name(int64_t percent) { \
        spin(percent *(share)*100);               \
    }

STAGE(parse, 35)
STAGE(transform, 30)
STAGE(check, 20)
STAGE(print, 10)
STAGE(load, 3)
STAGE(store, 2)

int main(int argc, char **argv) {
    if (argc != 2)
        return 1;
    int64_t percent = strtol(argv[1], NULL, 10);
    for (int i = 0; i < 50; i++) {
        load(100);
        parse(100);
        transform(percent);
        check(100);
        print(100);
        store(100);
    }
    return 0;
}
