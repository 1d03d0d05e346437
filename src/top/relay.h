/*
 * Stands in for the terminal while the live view has it. A pseudo-terminal and not a pipe, so that the program
 * buffers and colours its output as it would have, and loses none in a crash.
 */
#ifndef STINT_TOP_RELAY_H
#define STINT_TOP_RELAY_H

#include "process/process.h"

enum { RELAY_TAIL_SIZE = 16384 };

struct relay {
    int ours, theirs; /* the two ends */
    int terminal;     /* where the output belongs */
    FILE *held;       /* the output so far; NULL once it is passed straight on */
    bool takes_input; /* the program's input is the terminal too */
    char tail[RELAY_TAIL_SIZE];
    size_t tail_length;
    size_t unheld; /* so many of the tail's last bytes found no room in the file */
};

/* Takes over those of the program's three streams that are terminals. Close it either way. */
int relay_open(struct relay *relay, int terminal, struct process_spec *spec, struct error *error);
/* Takes some of what the program has written; false if there was none. If `unheld` is then set, release it. */
bool relay_take_output(struct relay *relay);
/* Writes out what was held back, and from now on passes all straight on. */
void relay_release(struct relay *relay);
/* After that, gives the program what has been typed. */
void relay_give_input(struct relay *relay);
/* Releases the rest. */
void relay_close(struct relay *relay);

#endif
