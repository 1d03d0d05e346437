/* Going through an arena's records without trusting any of them. */
#ifndef STINT_SNAPSHOT_WALK_H
#define STINT_SNAPSHOT_WALK_H

#include "arena/arena.h"
#include "arena/places.h"
#include "profile/profile.h"

#define MARKS_PATH "(marks)"

/* Of C++ functions, as in `io::Parser::run (int)`, `io::Parser::run`, `Parser::run` and `run`. */
enum function_naming { NAMING_FULL, NAMING_SHORT, NAMING_AS_ASKED, NAMING_PLAIN };

/* Some nodes of a process, for a reader within it. Every thread's root counts as one of them. */
struct node_selection {
    ARRAY(uint64_t) keys; /* ascending: the offset of a thread times 2^32, plus that of its node */
    enum function_naming naming;
    const char *asked; /* a name or a path */
};

/* Start with `arena`, and `profile` if paths are wanted. Each function gives NULL at the end, and after a failure. */
struct walk {
    struct arena *arena;
    struct profile *profile;
    int status;                             /* the first failure: -ENOMEM, or -EBADMSG where a record makes no sense */
    const struct node_selection *selection; /* NULL for all */
    size_t processes;
    const char *pooled_name; /* of the process that is being walked */
    struct hash_set paths, thread_names, first_threads;
    struct hash_set functions; /* by short name: the full one, or "" where several have it. See survey_functions */
    struct pool pool;
};

void walk_free(struct walk *walk);
/* Keeps a negative `status` unless there is an earlier one. */
void walk_fail(struct walk *walk, int status);

/* Each takes NULL to give the first. */
const struct process_record *walk_next_process(struct walk *walk, const struct process_record *process);
const struct thread *walk_next_thread(struct walk *walk, const struct process_record *process,
                                      const struct thread *thread);
const struct node *walk_next_node(struct walk *walk, const struct thread *thread, const struct node *node);

/* NULL for offset 0. The second also requires the record to lie after `from`, which may be NULL. */
const void *walk_record(struct walk *walk, uint64_t offset, size_t size);
const void *walk_onward(struct walk *walk, const void *from, arena_offset offset, size_t size);
const struct node *walk_node(struct walk *walk, arena_offset offset);
/* NULL if `node` is NULL, or no zone. */
const struct zone *walk_zone(struct walk *walk, const struct node *node);
const struct node *walk_parent(struct walk *walk, const struct node *node);
/* The thread's innermost open node. */
const struct node *walk_current(struct walk *walk, const struct process_record *process, const struct thread *thread);

/* A name's text, as the profile's own copy. NULL for offset 0. */
const char *walk_text(struct walk *walk, arena_offset name);
/* Call it once for each thread of a process. Two threads of one name stay two, or `wall` would add them up. Only
 * records with the same `first` share a name. */
void walk_write_thread_name(struct walk *walk, const struct thread *thread, struct text *out);
/* The path of a zone, or of the zone that a counter or value belongs to. NULL for the root. */
const struct path *walk_path(struct walk *walk, const struct node *node);

/* Puts what the node's name declares, if anything, into `metric`, and says whether it did. */
bool walk_declared_metric(struct walk *walk, const struct node *node, struct metric *metric);

struct place_name {
    struct text text;                      /* left empty, the place is named by its module and address */
    struct text distinction;               /* what tells its function from others of that name */
    const char *function, *short_function; /* the profile's texts, where `text` starts with the first; else NULL */
    size_t function_length;                /* in `text` */
    const char *file;                      /* NULL if unknown; it has to hold until the next call */
    uint32_t line;
};

/* Returns 0 or -ENOMEM. It may add notes to `profile`. */
typedef int place_namer(struct place_name *name, const struct place *place, struct profile *profile);

/* For all walks from now on. The library has none, since reading symbols takes more than libc. */
void walk_name_places_with(place_namer *namer);

#endif
