/* A thread of the command that looks at the sampled threads now and then, and records where they wait. */
#ifndef STINT_STACKS_WATCHER_H
#define STINT_STACKS_WATCHER_H

#include "arena/arena.h"

struct watcher;

/* The arena must stay as it is until the watcher has stopped. NULL if there is no room for a thread. */
struct watcher *watcher_start(struct arena *arena);
/* Accepts NULL. Returns false if the system has kept some thread's waits from it. */
bool watcher_stop(struct watcher *watcher);

#endif
