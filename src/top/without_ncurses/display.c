/* Takes the place of display.c and draw.c in a build without ncurses. The display never opens. */
#include "top/display.h"

#include "libraries.h"

#include <errno.h>

int display_open(struct display *display, FILE *stream, struct error *error) {
    (void)display, (void)stream;
    return error_set(error, ENOTSUP, LACKS_NCURSES);
}

void display_close(struct display *display) {
    (void)display;
}

void display_draw(struct display *display) {
    (void)display;
}

enum request display_take_key(struct display *display) {
    (void)display;
    return REQUEST_NOTHING;
}
