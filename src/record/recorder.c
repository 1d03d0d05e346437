/* The recorder's life: its start, its variables, fork and exit. */
#include "record/recorder.h"

#include "arena/handover_format.h"
#include "base/random.h"
#include "base/rank.h"
#include "record/line.h"
#include "record/names.h"
#include "record/threads.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define OWNER_VARIABLE "STINT_OUTPUT_OWNER" /* PID:STINT_OUTPUT, by which a child knows that the name is taken */
#define WHOLE_VARIABLE "STINT_OUTPUT_RUN"   /* the id of the owner's run */

struct recorder *recorder;

uint64_t recorder_ticks(void) {
    if (recorder->clock_kind == CLOCK_KIND_COUNTER)
        return counter_read();
    return recorder->clock_kind == CLOCK_KIND_MONOTONIC ? clock_read_ns(CLOCK_MONOTONIC) : recorder->replaced_clock();
}

double recorder_tick_ns(void) {
    return recorder->clock_kind == CLOCK_KIND_COUNTER ? counter_tick_ns(recorder->origin) : 1;
}

/* NULL if it is unset or empty, and in a setuid program. */
static const char *variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool variable_is(const char *name, const char *wanted) {
    const char *value = variable(name);
    return value && strcasecmp(value, wanted) == 0;
}

/* A copy, because the program may change its environment. */
static const char *kept_text(const char *value) {
    const struct name *copy = value ? name_add_locked(&(struct name_key){.text = value}) : NULL;
    return copy ? copy->text : NULL;
}

static bool join_reader(void) {
    uint64_t token;
    const char *path = arena_parse_variable(variable(ARENA_VARIABLE), &token);
    if (!path || arena_open(&recorder->arena, path, true) < 0)
        return false;
    if (recorder->arena.header->token == token)
        return true;
    arena_close(&recorder->arena);
    return false;
}

static bool open_arena(void) {
    recorder->has_reader = join_reader();
    if (recorder->has_reader)
        return true;
    if (variable_is("STINT", "live")) {
        int left_open = -1, result = arena_create_shared(&recorder->arena, 0, &left_open);
        if (result == 0)
            return true;
        line_complain(strerror(-result), "there is no shared memory, so `stint top` cannot attach");
    }
    int result = arena_create_private(&recorder->arena);
    if (result < 0)
        line_complain(strerror(-result), "nothing is recorded");
    return result == 0;
}

/* The command hears of the process at once, in case that later drops the privileges which the path needs. */
static void offer_handover(void) {
    uint64_t token;
    const char *path = kept_text(arena_parse_variable(variable(HANDOVER_VARIABLE), &token));
    if (path)
        handover_open(&recorder->handover, token, path);
    handover_start(&recorder->handover);
}

/* The time leads, as in the id of any run. */
static void name_whole(void) {
    snprintf(recorder->whole, sizeof recorder->whole, "%" PRIu64 "-%08" PRIx32, clock_read_ns(CLOCK_REALTIME) / 1000,
             (uint32_t)random_seed());
}

static void claim_output(void) {
    recorder->output_owner = getpid();
    const char *claim = variable(OWNER_VARIABLE);
    char *claimed = NULL;
    long owner = claim ? strtol(claim, &claimed, 10) : 0;
    if (claim && *claimed == ':' && strcmp(claimed + 1, recorder->output) == 0) {
        recorder->output_owner = (pid_t)owner;
        const char *whole = variable(WHOLE_VARIABLE);
        snprintf(recorder->whole, sizeof recorder->whole, "%s", whole ? whole : "");
        return;
    }
    char ours[NAME_LENGTH_LIMIT + 32];
    snprintf(ours, sizeof ours, "%ld:%s", (long)getpid(), recorder->output);
    setenv(OWNER_VARIABLE, ours, 1);
    setenv(WHOLE_VARIABLE, recorder->whole, 1);
}

static void read_variables(void) {
    bool counter = !variable_is("STINT_CLOCK", "monotonic") && counter_is_trusted();
    recorder->clock_kind = counter ? CLOCK_KIND_COUNTER : CLOCK_KIND_MONOTONIC;

    const char *skip = variable("STINT_SKIP");
    if (skip && skip[strspn(skip, "0123456789")] == '\0')
        recorder->skip = strtoull(skip, NULL, 10);
    else if (skip)
        line_complain("STINT_SKIP is not a whole number", "no call is left out");

    if (variable("STINT_LOG") && !variable_is("STINT_LOG", "0"))
        recorder->log = stderr;
    if (variable_is("STINT_LOG", "all"))
        recorder->thread_state |= STATE_LOG_ALL;

    recorder->view = kept_text(variable("STINT_VIEW"));
    recorder->output = kept_text(variable("STINT_OUTPUT"));
    if (recorder->output)
        claim_output();
    char folder[NAME_LENGTH_LIMIT];
    recorder->folder = kept_text(getcwd(folder, sizeof folder));

    recorder->rank = host_rank();
}

static void start_clocks(void) {
    recorder->start_cpu_ns = recorder->mark_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    recorder->start_ticks = recorder->mark_ticks = recorder_ticks();
}

static bool locked_for_fork;

static void before_fork(void) {
    if (lock_take(&recorder->lock))
        locked_for_fork = true;
    threads_prepare_fork();
    lock_take(&recorder->arena.growth.lock);
}

static void after_fork(void) {
    lock_release(&recorder->arena.growth.lock);
    if (locked_for_fork) {
        locked_for_fork = false;
        lock_release(&recorder->lock);
    }
}

/* The child keeps the names, which its call sites know, and starts a process record of its own. */
static void after_fork_in_child(void) {
    after_fork();
    recorder->marks_lock = recorder->index_lock = (struct lock){0};
    recorder->reset_ticks = 0;
    start_clocks();
    threads_forget_parent();
}

static bool set_up(void) {
    standard_error_note();
    if (variable_is("STINT", "off") || variable_is("STINT", "0") || !open_arena())
        return false;
    recorder->origin = clock_point_now();
    thread_read_name(getpid(), recorder->inherited_name);
    name_whole();
    read_variables();
    start_clocks();
    if (pthread_key_create(&recorder->thread_key, thread_retire) != 0 ||
        pthread_atfork(before_fork, after_fork, after_fork_in_child) != 0) {
        line_complain("the process has no room for one more thread key or fork handler", "nothing is recorded");
        return false;
    }
    if (!recorder->has_reader)
        offer_handover();
    /* A rank takes part in its job even if it never records. */
    if (recorder->rank >= 0)
        threads_add_process_locked();
    return true;
}

/* `entered` stops a zone inside malloc, which the loader and libc call from here, from starting again. */
static bool start_this_copy(void) {
    static pthread_once_t found = PTHREAD_ONCE_INIT;
    static STINT_THREAD_LOCAL_ volatile bool entered;
    if (entered)
        return false;
    entered = true;
    GUARDED_IO;
    pthread_once(&found, copies_find_recorder);
    bool locked = lock_take(&recorder->lock);
    if (locked) {
        if (!recorder->started)
            recorder->off = !set_up();
        recorder->started = true;
        lock_release(&recorder->lock);
    }
    entered = false;
    return locked;
}

bool recorder_start(void) {
    static bool started;
    if (UNLIKELY(!LOAD(started))) {
        if (!start_this_copy())
            return false;
        STORE(started, true);
    }
    if (recorder->off)
        thread_turn_off();
    return !recorder->off;
}

int stint_set_clock(uint64_t (*nanoseconds)(void)) {
    if (!nanoseconds)
        return -EINVAL;
    if (!recorder_start())
        return 0;
    /* A sampler gives the first thread a record before it has recorded anything. */
    struct thread *first = LOAD(recorder->newest_thread);
    if (first && (!recorder->thread_begins || first != recorder_at(recorder->process->first_thread) ||
                  first->newest_node->kind > KIND_TAP))
        return -EBUSY;
    if (first) {
        first->clock_kind = CLOCK_KIND_REPLACED;
        STORE(first->start_ticks, nanoseconds());
    }
    recorder->replaced_clock = nanoseconds;
    recorder->clock_kind = CLOCK_KIND_REPLACED;
    if (recorder->process)
        STORE(recorder->process->clock_kind, CLOCK_KIND_REPLACED);
    start_clocks();
    return 0;
}
