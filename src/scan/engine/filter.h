/* Finds the lines that hold any of a few literal texts, without looking at the others one by one. */
#ifndef STINT_SCAN_ENGINE_FILTER_H
#define STINT_SCAN_ENGINE_FILTER_H

#include "scan/span.h"

#include <stdint.h>

enum { FILTER_LITERAL_LIMIT = 16, FILTER_WINDOW = 4 };

/* A literal, and where in it stand the few bytes that the vector code looks for. */
struct literal {
    struct span text;
    size_t window;
};

/* All zeros lets no line through. Any number of threads may search with one. */
struct filter {
    struct literal literals[FILTER_LITERAL_LIMIT];
    size_t count;
    /* For each place in the window and each half of a byte: a bit for the literals that have it. Two share a bit. */
    uint8_t low_halves[FILTER_WINDOW][16], high_halves[FILTER_WINDOW][16];
    uint8_t seven_bits[FILTER_WINDOW][128]; /* the same by the low seven bits, for a CPU that looks up so many */
    bool passes_all;
    bool passes_many; /* so many that marking all lines at once beats searching for each */
};

/* The text must outlive the filter. An empty one, or one too many, lets every line through. */
void filter_add(struct filter *filter, struct span text);

/* Picks the part of each literal that is rarest in `sample`, or lets all through where most would pass. */
void filter_tune(struct filter *filter, struct span sample);

/* Takes the next line that passes, without its LF or CRLF. `rest` starts at the start of a line. False at the end. */
bool filter_take_line(const struct filter *filter, struct span *rest, struct span *line);

#endif
