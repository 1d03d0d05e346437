/*
 * The records in an arena. Each thread's nodes are written by that thread alone, and read by anyone at any moment,
 * also after the writer was killed. A reader follows only offsets; the pointers are the writer's own.
 */
#ifndef STINT_ARENA_LAYOUT_H
#define STINT_ARENA_LAYOUT_H

#include "os/counter.h"
#include "profile/distribution.h"

#include <stint/stint.h>

/* Plain moves on x86-64. They order a record's fields before the word that publishes it. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef uint64_t __attribute__((may_alias)) shared_word;

/* memcpy for figures that another thread may be reading or writing. */
static inline void copy_words(void *into, const void *from, size_t size) {
    for (size_t i = 0; i < size / sizeof(shared_word); i++)
        STORE(((shared_word *)into)[i], LOAD(((const shared_word *)from)[i]));
}

/* Bytes from the start of the arena; 0 is none. */
typedef uint32_t arena_offset;

enum {
    RECORD_ALIGNMENT = 64,
    NAME_LENGTH_LIMIT = 4096,
    PROCESS_LABEL_LIMIT = 64,
    KEPT_THREAD_LIMIT = 256,
    ZONE_DEPTH_LIMIT = 1000
};

enum name_kind {
    KIND_TEXT, /* not a node: a label, a file or a thread's name */
    KIND_ROOT,
    KIND_SINK,    /* stands for all open zones that were dropped */
    KIND_ADOPTED, /* stands for another thread's zone */
    KIND_WARNING, /* its text is for the user */
    KIND_REMARK,  /* the same, where nothing is wrong */
    KIND_TAP,     /* its text names a tap that has had something to record */
    KIND_COUNTER,
    KIND_WINDOW, /* what all threads add to a counter during a phase or between marks */
    KIND_VALUE,
    KIND_ZONE,
    KIND_PHASE,
    KIND_HOT,
    KIND_HOT_SAMPLE, /* the calls of its parent that were timed by chance */
    KIND_SPAN,
    KIND_MARK,
};

static inline bool kind_is_zone(uint32_t kind) {
    return kind >= KIND_ZONE && kind <= KIND_MARK;
}

/* Those that hold only a text, and so outlast a reset. */
static inline bool kind_is_message(uint32_t kind) {
    return kind >= KIND_WARNING && kind <= KIND_TAP;
}

/* Only `members` changes once it is published. Its kind, text, detail and address identify it. */
struct name {
    uint64_t hash;
    uint64_t address; /* see places.h; for a zone, a counter or a value, see meaning.h */
    uint32_t id;      /* 1, 2, 3… so that siblings fall into different slots */
    uint32_t kind;
    arena_offset detail, file; /* other names */
    uint32_t line;
    uint32_t length;
    /*
     * The C++ functions of one short name are a family: a name with that text, whose detail is their plain name. A
     * member's own detail is shown only once there are several.
     */
    arena_offset family;
    uint32_t members;
    char text[];
};

/* Why a zone's end cannot take the fast path. */
enum {
    ATTEND_FIRST = STINT_FIRST_PASS_, /* the open call is a first pass */
    ATTEND_SKIP = 2,                  /* STINT_SKIP leaves it out */
    ATTEND_IGNORED = 4,               /* the next end is that of a zone that was not recorded */
    ATTEND_EMPTY = 8,                 /* it has no duration parked */
    ATTEND_KIND = 16,                 /* it is not a plain zone */
    ATTEND_TAP = 32,                  /* its parent is at FRAME_STATE_OVER, or it has a `shown_start` or a `scope` */
    /* These say that the open call has a tag, and which kind. The fast path just clears them. */
    ATTEND_TAG_NUMBER = STINT_TAGGED_,
    ATTEND_TAG_TEXT = 128,
    ATTEND_TAG = ATTEND_TAG_NUMBER | ATTEND_TAG_TEXT,
};

/* The frame of a hot zone, whose inline code does not keep one. */
#define FRAME_UNKNOWN UINT64_MAX

/*
 * The frames from here up to FRAME_UNKNOWN are those of a tap's states, which need not nest with the user's zones: a
 * state ends with any zone around it. The first is that of one which is over, and ends with the zone inside it.
 */
#define FRAME_STATE_OVER (UINT64_MAX - 255)

/* That of a block zone after stint_resume, whose function may have moved. It lies above every stack. */
#define FRAME_RESUMED (FRAME_STATE_OVER - 1)

static inline bool frame_is_state(uint64_t frame) {
    return frame >= FRAME_STATE_OVER && frame != FRAME_UNKNOWN;
}

struct node {
    struct stint_node head;
    struct node *parent;
    uint64_t frame; /* frame_token of a block zone's open call; 0 for one that ends by hand */
    uint64_t inner; /* ticks of all its children's finished calls */
    uint64_t tag_number;
    uint32_t ignored; /* zones open inside it that were not recorded */
    struct stint_slot first_slots[2];
    uint32_t child_count, depth, kind;
    arena_offset name, parent_offset, next; /* `next` lists a thread's nodes, oldest first */
    arena_offset original;                  /* of an adopted node */
    arena_offset repeats;                   /* an ancestor that the very same call began; it may lack its end */
    bool is_given;                          /* it, or a zone inside it, has been given out as a context */
    bool has_crossed; /* an end may have met another call's begin, so its times mean nothing; any thread may set it */
    bool may_lack_block; /* STINT_NEXT has ended its block's zone and begun none */
    uint32_t suspended;  /* calls that wait for stint_resume; any thread may lower it */
    uint64_t origin;     /* which call made it, as a hash of its frame and place */
    uint64_t path_hash;
    uint64_t abandoned; /* calls that never ended */
    int64_t discarded;  /* the part of head.tally that a reset or STINT_SKIP left out */
};

_Static_assert(offsetof(struct node, tag_number) == STINT_TAG_WORD_ * sizeof(uint64_t), "inline code writes it there");

/* A tap has entered the zone as one, so it has self totals, and its items are the tap's own. */
static inline bool node_is_state(const struct node *zone) {
    return LOAD(zone->head.tally) < 0;
}

struct adoption {
    struct node node;
    uint64_t kept_items; /* from before it began */
    uint32_t is_skipped; /* the zone that it stands for was being skipped then */
};

struct counter {
    struct node node;
    struct counter *next; /* among those that are awake, or those that are to sleep; see record/counters.h */
    struct thread *thread;
    int64_t seen; /* its tally at the latest look */
    uint64_t changed_epoch, slept_epoch;
    const struct name *window_name;
    int64_t kept; /* what counted before its zone's calls began to be skipped */
};

/*
 * What a zone's counter has beyond the sum up the tree: head.tally has what other threads counted during a phase, and
 * `discarded` what the zones below counted in calls that STINT_SKIP left out.
 */
struct window {
    struct node node;
    int64_t all;   /* what all threads counted in the call that is being logged */
    int64_t below; /* what the zones below had counted at the end of this one's latest skipped call */
};

/*
 * Figures that change together have two copies. A writer fills the spare one and then raises the count, whose low bit
 * picks the valid copy. So a kill at any instruction leaves a whole set.
 */
struct tick_sums {
    uint64_t sum, squares_low, squares_high;
};

struct zone_totals {
    struct tick_sums folded;
    uint64_t parked; /* the latest duration, which is in no other figure yet */
    uint64_t inner, items;
};

/* Of each call's duration without its children. Until one has had a child, they are the zone's own totals. */
struct self_totals {
    struct tick_sums folded;
    uint64_t min, max;
    uint64_t parked; /* may be below 0, if the clock has stepped back */
};

/* Durations below 128 ticks have a bucket each; above, each doubling has a page of 64. */
enum { PAGE_BUCKETS = 64, ZONE_PAGES = 59, BUCKET_FULL = UINT16_MAX };

/* How many times each bucket of a page has filled up. */
struct carry_page {
    arena_offset next;
    uint32_t page;
    uint32_t fills[PAGE_BUCKETS];
};

/* One more slot than a profile has calls, since a call takes its slot before it is counted. */
enum { KEPT_CALL_SLOTS = SLOW_CALL_LIMIT + 1, TAG_TEXT_LIMIT = 55 };
enum { KEPT_OF_RUN, KEPT_OF_INTERVAL, KEPT_LISTS };

struct tag {
    uint64_t number;
    uint8_t kind;              /* its bit of ATTEND_TAG, or 0 for none */
    char text[TAG_TEXT_LIMIT]; /* with no NUL if it is full */
};

struct kept_call {
    uint64_t ticks, start;
    uint32_t thread_id, was_suspended;
    struct tag tag;
    uint64_t number; /* among its zone's calls, from 1. It is 0 while the rest is written, so no kill tears it */
};

struct kept_calls {
    uint64_t taken;             /* the reader of intervals says here up to which number it has read */
    uint64_t seen_taken, floor; /* the writer's: the ticks of the shortest call past that number */
    struct kept_call slots[KEPT_CALL_SLOTS];
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of cache lines
struct zone {
    struct node node;
    /* The fast path keeps to these two cache lines, the node's first, and one each of `pages` and of a page. */
    _Alignas(RECORD_ALIGNMENT) uint64_t start;
    uint64_t count;
    uint64_t min, max;
    struct zone_totals totals[2];
    uint64_t slow_floor;       /* a longer call takes the slow path, since it may be among the slowest */
    int32_t pages[ZONE_PAGES]; /* bytes from the zone to each page of uint16_t counts; 0 for none */
    arena_offset carries;
    uint64_t first_count;
    struct tick_sums first[2];
    struct self_totals self[2]; /* of a tap's state; `count` picks the valid one */
    uint64_t skips_left, skipped;
    uint64_t shown_start;     /* for the timeline, where a tap has moved `start` past a time of suspension; else 0 */
    uint64_t first_start;     /* of a call that stint_resume has put back; else 0 */
    uint64_t start_cpu_ns;    /* of a phase */
    const struct node *scope; /* the node that the end of the open call's block names, if that is another */
    const struct node *stray; /* a zone that took an end which was made in this one's frame */
    arena_offset sample;      /* of a hot zone: its KIND_HOT_SAMPLE child */
    arena_offset cost;        /* a struct call_cost; 0 if unknown */
    struct zone *timed_into;  /* of a hot zone: where the open call's duration goes; NULL if it is not timed */
    uint64_t overhead_ticks;  /* of a hot zone: the sum of what the clock itself added to its timed calls */
    uint64_t slow_ticks;      /* what the recorder's rare work took inside it */
    arena_offset slowest[KEPT_LISTS]; /* each a struct kept_calls, or 0 */
    char tag_text[TAG_TEXT_LIMIT];
};

/* What so many empty calls take, in ticks, as a mean of all measurements. See record/calibration.h. */
enum { COST_CALLS = 48 };

struct call_cost {
    int64_t measurements;
    int64_t timed, inside;     /* `inside` is the part that is in their own durations */
    int64_t screened, untimed; /* of a hot zone's other calls */
};

/* A hot zone's gaps whose lengths have the same power of two. See record/gaps.h. */
enum { GAP_CLASSES = 30, GAP_CLASS_SHIFT = 8 };

struct gap_class {
    uint64_t unseen_ticks, unseen; /* of those that came while no call was screened */
    uint32_t inside, outside;      /* how many of the others were a long call, and how many were not */
    uint64_t beside_ticks; /* of long calls in the same stretches as the latter, as the first after a pause may be */
    int64_t faint;         /* stretches that were late by this much, but made no gap, less those that were as early */
};

/* For `head.due`, where 0 makes the next call a timed one for certain. */
enum { DUE_SCREENING = 1 };

struct hot_zone {
    struct zone zone;
    int64_t next_sample;      /* the next call that is timed by chance */
    uint64_t recent_ticks;    /* a running mean of its timed calls */
    uint64_t overhead_sample; /* what the clock added to a recent call */
    uint64_t screened_calls;
    int64_t tagged_call;  /* since its inline end clears no tag */
    int64_t latest_first; /* the latest call in which stint_first came */
    uint64_t first_lead;  /* how far into a timed call it last came, plus 1; 0 if unknown */
    /* A stretch is the calls between two that are timed. */
    uint64_t stretch_start, elsewhere[2], located_ticks;
    uint64_t untimed_ticks; /* what its untimed calls are known to have lasted, by the zones inside them */
    uint64_t long_ticks;    /* of its screened calls that were long */
    int64_t stretch_tally, located_call, spell_end;
    const struct gap_class *spell_class;
    float period;      /* the usual ticks from one call to the next */
    arena_offset gaps; /* GAP_CLASSES of them, or 0 */
};

/* Follows the counters that change during a phase, or between two marks. */
struct watch {
    struct watch *next;
    struct watched *counters;
    uint64_t epoch; /* how many watches had begun, with this one */
};

struct phase {
    struct zone zone;
    struct watch watch;
    uint64_t lead_ticks;    /* from before the reading of `start_cpu_ns` until `start` */
    int64_t start_resident; /* bytes */
};

/* The values of one sign and power of two, rounded to 7 significant bits. */
struct value_page {
    arena_offset next;
    uint32_t key; /* the top 12 bits of the double */
    uint64_t counts[PAGE_BUCKETS];
};

struct value_totals {
    struct wide sum, squares;
    double min, max;
};

struct value {
    struct node node;
    uint64_t count;
    struct value_totals totals[2];
    struct value_page *latest_page;
    arena_offset pages;
    uint16_t rounded;  /* some value did not lie on a bucket */
    uint16_t has_tiny; /* so the sums may hold subnormal numbers */
};

static inline size_t node_size(uint32_t kind) {
    /* With an even number of cache lines, zones that follow each other would meet in a few of the cache's sets. */
    if (kind_is_zone(kind))
        return (kind == KIND_PHASE ? sizeof(struct phase)
                : kind == KIND_HOT ? sizeof(struct hot_zone)
                                   : sizeof(struct zone)) |
               RECORD_ALIGNMENT;
    if (kind == KIND_VALUE)
        return sizeof(struct value);
    return kind == KIND_COUNTER   ? sizeof(struct counter)
           : kind == KIND_ADOPTED ? sizeof(struct adoption)
           : kind == KIND_WINDOW  ? sizeof(struct window)
                                  : sizeof(struct node);
}

struct trace_event {
    uint64_t start, end; /* for a counter or a value, `end` holds the number */
    arena_offset node;
    uint32_t thread_id; /* pooled threads share a ring */
};

enum { TRACE_RING_EVENTS = 1 << 17 }; /* in the largest */

/* The thread writes events, and `stint run` takes them out. */
struct trace_ring {
    uint64_t written, limit; /* `limit` is how far it may write without a new look at `taken` */
    uint64_t mask;           /* one less than its events */
    _Alignas(RECORD_ALIGNMENT) uint64_t taken;
    _Alignas(RECORD_ALIGNMENT) struct trace_event events[];
};

enum {
    STATE_PAUSED = 2,
    STATE_UNSTARTED = 4,
    STATE_RESET_DUE = 8, /* it has yet to clear its nodes, so they count as empty */
    STATE_LOG_ALL = 16,
    STATE_ADOPTION_DUE = 32, /* STINT_SKIP is through with a zone that it may have adopted */
    STATE_SLEEP_DUE = 64,    /* it has counters in `idle_counters` */
    STATES_DUE = STATE_RESET_DUE | STATE_ADOPTION_DUE | STATE_SLEEP_DUE,
};

enum clock_kind { CLOCK_KIND_COUNTER, CLOCK_KIND_MONOTONIC, CLOCK_KIND_REPLACED };

enum thread_role { THREAD_OTHER, THREAD_MAIN, THREAD_POOLED, THREAD_MARKS };

struct thread {
    struct stint_thread head;
    uint32_t clock_kind;
    uint32_t traces;
    struct trace_ring *ring;
    uint64_t trace_least_ticks; /* of the calls on the timeline */
    struct node *root, *sink, *newest_node;
    struct thread_slot *slots;         /* each library copy's pointer to this record */
    struct thread *next_free, *spares; /* the second are finished records that have this one as their `first` */
    struct counter *idle_counters;
    uint64_t random;
    uint64_t screened_calls, located_at, located_ticks, gap_ticks; /* see record/gaps.c */
    uint64_t slow_paths, overhead;                                 /* see record/calibration.c */
    uint32_t exit_rounds;
    arena_offset root_offset, ring_offset, name, next;
    arena_offset system_name; /* the kernel's, unless that is just the program's; `name` goes before it */
    uint32_t id;              /* the kernel's; 0 for a record that belongs to no thread */
    arena_offset first;       /* 0, or the first of the records that are shown as one thread */
    uint32_t number, role, finished;
    uint32_t resets;
    arena_offset samples; /* see stacks.h */
    arena_offset heap;    /* see heap.h */
    uint64_t too_deep, clock_steps, untraced;
    uint64_t start_ticks, end_ticks; /* of its life; the end is known once it has `finished` */
};

struct process_labels {
    struct {
        arena_offset key, value;
    } items[PROCESS_LABEL_LIMIT];
};

struct process_record {
    uint64_t base;        /* where it mapped the arena, to read its `current` pointers by */
    uint64_t reset_ticks; /* of the latest stint_reset; 0 for none */
    uint64_t exit_ticks;  /* known once it has `exited` */
    int64_t rank;         /* as the launcher gave it; -1 for none */
    arena_offset older, first_thread, program;
    uint32_t pid, clock_kind;
    uint32_t exited;
    uint32_t unloads;  /* changes with each dlclose, if its stacks are followed */
    arena_offset heap; /* see heap.h */
    struct process_labels labels;
};

#endif
