/* The live view, from its first interval to its end. */
#ifndef STINT_TOP_TOP_H
#define STINT_TOP_TOP_H

#include "top/display.h"

/* Start with `interval_ns`, and fill `target`. It must stay at its address. */
struct top {
    double interval_ns; /* 0 for a second, or as much longer as keeps the cost small */
    struct target target;
    struct interval interval;
    struct outline outline;
    struct display display;
    double due_ns;
};

/* Begins the first interval. Call top_close whether or not this succeeds. */
int top_open(struct top *top, const struct view *view, struct error *error);
void top_close(struct top *top);

/* Ends the interval, and arranges the outline. */
int top_refresh(struct top *top, struct error *error);

/* The two below need supervise_begin. */

/* Shows the view until a key, a signal or the target's end. Returns that signal, 0, or a negative errno. */
int top_watch(struct top *top, bool *has_ended, struct error *error);

/* Shows the view of our own child until a key closes it, and relays its streams until it ends. */
int top_supervise(struct top *top, struct process *process, struct relay *relay, struct process_result *result,
                  struct error *error);

#endif
