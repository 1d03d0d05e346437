/*
 * The timeline. While the program runs, its threads' rings are emptied into a file with no name, as they are: turning
 * events into text is several times slower than making them. Afterwards that file becomes Chrome trace JSON.
 */
#ifndef STINT_RECORDING_TRACE_H
#define STINT_RECORDING_TRACE_H

#include "arena/arena.h"
#include "profile/profile.h"
#include "stacks/stacks.h"

/* In the file, each is followed by its events. */
struct trace_block {
    arena_offset process, thread;
    uint32_t count;
};

struct trace_spool {
    struct arena *arena;
    uint64_t start_unix_ns; /* when the arena was made, which is time 0 */
    int file;
    off_t whole_bytes; /* what a full disk cut off lies beyond this */
    uint64_t unspooled;
    bool lacked_memory; /* so the latest drain left something behind */
    uint64_t counters_due_ns;
    struct hash_set followed; /* threads */
    struct pool pool;
};

/* The file goes into the folder of `path`, which has to have room for the timeline anyway. */
int trace_spool_open(struct trace_spool **spool, struct arena *arena, const char *path, struct error *error);
/* Returns how soon to call it again, in ns. */
double trace_spool_drain(struct trace_spool *spool);
void trace_spool_finish(struct trace_spool *spool);
void trace_spool_close(struct trace_spool *spool);

/* Also fills the timeline of `notes`, if that has one; see query/timeline/timeline.h. */
int trace_write(const char *path, struct trace_spool *spool, double tick_ns, struct function_index *functions,
                struct profile *notes, struct error *error);

#endif
