/* Built twice, with the same code but for the name and the size of the frame. */
#include "program.h"

FRAME void WORK(double ms) {
    volatile char frame[FRAME_BYTES];
    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = 0;
    burn(ms);
}

__attribute__((visibility("default"))) void enter(double ms) {
    WORK(ms);
}
