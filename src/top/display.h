/* The terminal while it shows the live view. */
#ifndef STINT_TOP_DISPLAY_H
#define STINT_TOP_DISPLAY_H

#include "top/outline.h"
#include "top/relay.h"

/* Start with `outline`, `relay` and `terminal`. */
struct display {
    struct outline *outline;
    const struct relay *relay; /* NULL where the program has its own terminal */
    struct terminal terminal;
    FILE *stream;
    struct screen *curses; /* NULL while it is closed */
    const struct path *chosen;
    size_t chosen_line, first_line, page_lines;
    bool paused, typing, output_is_large;
    struct text message; /* until the next key */
};

/* Until it is closed, a signal that ends stint first restores the terminal. */
int display_open(struct display *display, FILE *stream, struct error *error);
void display_close(struct display *display);

void display_draw(struct display *display);

enum request { REQUEST_NOTHING, REQUEST_DRAW, REQUEST_SAVE, REQUEST_QUIT };

/* Acts on one waiting key, and says what is left to do; REQUEST_NOTHING if no key waits. */
enum request display_take_key(struct display *display);

#endif
