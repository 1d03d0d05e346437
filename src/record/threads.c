#include "record/threads.h"

#include "os/resident.h"
#include "record/names.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/phases.h"
#include "record/ring.h"
#include "record/skipping.h"

#include <unistd.h>

static struct thread unstarted_thread = {.head.state = STATE_UNSTARTED};
static struct thread off_thread = {.head.state = STINT_OFF_};

STINT_THREAD_LOCAL_ struct stint_thread *stint_thread_v1 = &unstarted_thread.head;

/* Each copy of the library may have its own stint_thread_v1, and all must let go of a record together. */
struct thread_slot {
    struct stint_thread **variable;
    struct thread_slot *next;
};

static STINT_THREAD_LOCAL_ struct thread_slot own_slot;

/* After fork, and after a thread's end, the stand-in may be that of another copy of the library. */
static bool is_unstarted(const struct thread *thread) {
    return STINT_LOAD_(thread->head.state) & STATE_UNSTARTED;
}

void thread_turn_off(void) {
    stint_thread_v1 = &off_thread.head;
}

/*
 * glibc calls free after a thread's last destructor. A zone there sets the key again, and the next thread on that stack
 * inherits it, with the variables cleared. That thread simply goes on with the record.
 */
static struct thread_slot *living_slots(const struct thread *thread) {
    return thread && thread->slots && thread->slots->variable ? thread->slots : NULL;
}

static void thread_let_go(struct thread_slot *slots) {
    for (; slots; slots = slots->next)
        *slots->variable = &unstarted_thread.head;
}

bool threads_add_process_locked(void) {
    handover_start(&recorder->handover);
    struct process_record *process = arena_allocate(&recorder->arena, sizeof *process);
    if (!process)
        return false;
    *process = (struct process_record){
        .base = (uintptr_t)recorder->arena.header,
        .program = recorder_offset(name_add_locked(&(struct name_key){.text = program_invocation_short_name})),
        .rank = recorder->rank,
        .pid = (uint32_t)getpid(),
        .clock_kind = recorder->clock_kind,
        .labels = recorder->labels,
    };
    arena_offset *newest = &recorder->arena.header->newest_process;
    process->older = LOAD(*newest);
    while (!__atomic_compare_exchange_n(newest, &process->older, recorder_offset(process), true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    STORE(recorder->process, process);
    return true;
}

static struct thread *thread_create_locked(enum thread_role role) {
    if (!recorder->process && !threads_add_process_locked())
        return NULL;
    struct thread *thread = arena_allocate(&recorder->arena, sizeof *thread);
    if (!thread || !(thread->root = node_create_locked(thread, KIND_ROOT)) ||
        !(thread->sink = node_create_locked(thread, KIND_SINK)))
        return NULL;
    thread->head = (struct stint_thread){.current = &thread->root->head, .state = recorder->thread_state};
    thread->clock_kind = recorder->clock_kind;
    thread->root_offset = recorder_offset(thread->root);
    thread->role = role;
    thread->number = role == THREAD_OTHER ? ++recorder->thread_count : 0;
    thread->random = recorder->clock_kind == CLOCK_KIND_REPLACED ? thread->number : counter_read();
    ring_create(thread);
    STORE(*(recorder->newest_thread ? &recorder->newest_thread->next : &recorder->process->first_thread),
          recorder_offset(thread));
    return recorder->newest_thread = thread;
}

struct thread *thread_create_detached(enum thread_role role) {
    if (!lock_take(&recorder->lock))
        return NULL;
    struct thread *thread = thread_create_locked(role);
    lock_release(&recorder->lock);
    return thread;
}

static struct thread *thread_revive_locked(struct thread **list) {
    struct thread *thread = *list;
    *list = thread->next_free;
    thread->exit_rounds = 0;
    STORE(thread->finished, 0);
    return thread;
}

/* A new thread adds to a finished one's tree, so pooling takes no merge and memory stays flat. */
static struct thread *thread_reuse_locked(void) {
    struct thread *thread = thread_revive_locked(&recorder->free_threads);
    STORE(thread->role, THREAD_POOLED);
    for (struct node *node = thread->root; node; node = recorder_at(node->next))
        node_arm(node);
    return thread;
}

void thread_note_name(struct thread *thread) {
    char name[THREAD_NAME_SIZE] = "";
    sanitizer_note_written(name, sizeof name);
    if (LOAD(thread->id) && thread_read_name((pid_t)LOAD(thread->id), name))
        STORE(thread->system_name,
              *name && strcmp(name, recorder->inherited_name) != 0 ? recorder_offset(name_of(KIND_TEXT, name)) : 0);
}

void threads_note_names(void) {
    GUARDED_IO;
    for (struct thread *thread = recorder_at(LOAD(recorder->process->first_thread)); thread;
         thread = recorder_at(LOAD(thread->next)))
        if (!LOAD(thread->finished))
            thread_note_name(thread);
}

static struct thread *thread_attach(void) {
    if (!recorder_start())
        return NULL;
    /* A zone in a signal handler may have attached it since the caller looked, and twice would tie the slots in a loop.
     */
    UNINTERRUPTED;
    if (!is_unstarted(thread_unchecked()))
        return thread_unchecked();
    struct thread *thread = pthread_getspecific(recorder->thread_key);
    bool is_reused = false;
    if (!thread && lock_take(&recorder->lock)) {
        int saved_errno = errno;
        pid_t id = this_thread_id();
        bool is_main = id == getpid();
        is_reused = recorder->free_threads && !is_main;
        thread = is_reused ? thread_reuse_locked() : thread_create_locked(is_main ? THREAD_MAIN : THREAD_OTHER);
        pthread_setspecific(recorder->thread_key, thread);
        lock_release(&recorder->lock);
        if (thread) {
            STORE(thread->id, (uint32_t)id);
            thread_note_name(thread);
        }
        if (thread && !is_reused)
            STORE(thread->start_ticks, recorder_ticks());
        errno = saved_errno;
    }
    if (!thread) {
        recorder_count_drop();
        return NULL;
    }
    own_slot = (struct thread_slot){.variable = &stint_thread_v1, .next = living_slots(thread)};
    thread->slots = &own_slot;
    stint_thread_v1 = &thread->head;
    if (is_reused && recorder->skip)
        skip_anew(thread);
    if (LOAD(recorder->thread_begins))
        recorder->thread_begins();
    return thread;
}

static void thread_reset(struct thread *thread) {
    for (struct node *node = thread->root; node; node = recorder_at(node->next))
        node_clear(node);
    for (struct node *open = current_node(thread); open; open = open->parent)
        if (kind_is_zone(open->kind))
            zone_restart((struct zone *)open);
    STORE(thread->too_deep, 0);
    STORE(thread->resets, thread->resets + 1);
    __atomic_fetch_and(&thread->head.state, ~(uint32_t)STATE_RESET_DUE, __ATOMIC_RELEASE);
}

/* The flag goes first, so that it stays for a zone that gets through meanwhile. */
static void thread_renew_adoptions(struct thread *thread) {
    __atomic_fetch_and(&thread->head.state, ~(uint32_t)STATE_ADOPTION_DUE, __ATOMIC_ACQ_REL);
    for (struct node *open = current_node(thread); open; open = open->parent) {
        skip_end_adoption(thread, open);
        skip_begin_adoption(thread, open);
    }
}

void thread_catch_up(struct thread *thread) {
    uint32_t state = LOAD(thread->head.state);
    if (state & STATE_RESET_DUE)
        thread_reset(thread);
    if (state & STATE_ADOPTION_DUE)
        thread_renew_adoptions(thread);
    if (state & STATE_SLEEP_DUE)
        counters_put_to_sleep(thread);
}

struct thread *thread_prepare(void) {
    struct thread *thread = thread_unchecked();
    if (is_unstarted(thread))
        thread = thread_attach();
    if (!thread || thread == &off_thread)
        return NULL;
    thread_catch_up(thread);
    return thread;
}

void thread_retire(void *record) {
    struct thread *thread = record;
    /* Waiting a round lets zones in the thread's other destructors count. */
    if (thread->exit_rounds++ == 0 && pthread_setspecific(recorder->thread_key, thread) == 0)
        return;
    if (LOAD(recorder->thread_ends))
        recorder->thread_ends();
    thread_catch_up(thread);
    nesting_close_all(thread, false);
    thread_note_name(thread);
    thread_let_go(living_slots(thread));
    thread->slots = NULL;
    STORE(thread->end_ticks, thread_ticks(thread));
    STORE(thread->finished, 1);
    if (!lock_take(&recorder->lock))
        return;
    struct thread *first = recorder_at(thread->first);
    if (first) {
        thread->next_free = first->spares;
        first->spares = thread;
    } else if (thread->role == THREAD_POOLED || ++recorder->finished_count > KEPT_THREAD_LIMIT) {
        thread->next_free = recorder->free_threads;
        recorder->free_threads = thread;
    }
    lock_release(&recorder->lock);
}

/* The predecessor may yet record in its destructors, so its record is taken over only once it has finished. */
struct thread *thread_succeed(struct thread *first) {
    if (!recorder_start() || thread_unchecked() == &off_thread)
        return NULL;
    UNINTERRUPTED;
    int saved_errno = errno;
    struct thread *thread = pthread_getspecific(recorder->thread_key);
    if (thread) {
        thread->exit_rounds = 1;
        thread_retire(thread);
    }
    thread = NULL;
    if (lock_take(&recorder->lock)) {
        thread = first && first->spares ? thread_revive_locked(&first->spares) : thread_create_locked(THREAD_OTHER);
        lock_release(&recorder->lock);
    }
    if (thread && !thread->first) {
        STORE(thread->first, recorder_offset(first ? first : thread));
        STORE(thread->start_ticks, recorder_ticks());
    }
    if (thread)
        STORE(thread->id, (uint32_t)this_thread_id());
    pthread_setspecific(recorder->thread_key, thread);
    errno = saved_errno;
    return thread_prepare();
}

void thread_end_at_exit(void) {
    struct thread *thread = pthread_getspecific(recorder->thread_key);
    if (thread) {
        thread_catch_up(thread);
        nesting_close_all(thread, true);
    }
    threads_note_names();
}

/*
 * In a shared arena the parent goes on writing its record while the child starts, so the child does not read it. It
 * need only know the copies' variables, which it has from before the fork.
 */
static struct thread_slot *slots_at_fork;

void threads_prepare_fork(void) {
    slots_at_fork = living_slots(pthread_getspecific(recorder->thread_key));
}

void threads_forget_parent(void) {
    thread_let_go(slots_at_fork);
    pthread_setspecific(recorder->thread_key, NULL);
    recorder->forked = true;
    recorder->process = NULL;
    recorder->handover.id = 0;
    recorder->newest_thread = recorder->free_threads = recorder->marks = NULL;
    recorder->watches = (struct watches){0};
    recorder->has_counters = false;
    recorder->thread_count = recorder->finished_count = 0;
}

void threads_change_state(uint32_t set, uint32_t clear) {
    if (!lock_take(&recorder->lock))
        return;
    recorder->thread_state = (recorder->thread_state | (set & ~(uint32_t)STATES_DUE)) & ~clear;
    struct thread *thread = recorder->process ? recorder_at(recorder->process->first_thread) : NULL;
    for (; thread; thread = recorder_at(thread->next)) {
        __atomic_fetch_or(&thread->head.state, set, __ATOMIC_RELEASE);
        __atomic_fetch_and(&thread->head.state, ~clear, __ATOMIC_RELEASE);
    }
    lock_release(&recorder->lock);
}

void stint_enable(int on) {
    if (recorder_start())
        threads_change_state(on ? 0 : STATE_PAUSED, on ? STATE_PAUSED : 0);
}

/* Only a thread itself may write its nodes, so each clears them at its next call. */
void stint_reset(void) {
    if (!recorder_start())
        return;
    if (LOAD(recorder->has_phases))
        STORE(recorder->reset_resident, resident_read().bytes);
    STORE(recorder->reset_cpu_ns, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
    STORE(recorder->reset_ticks, recorder_ticks());
    if (LOAD(recorder->process))
        STORE(recorder->process->reset_ticks, LOAD(recorder->reset_ticks));
    threads_change_state(STATE_RESET_DUE, 0);
    if (!is_unstarted(thread_unchecked()))
        thread_catch_up(thread_unchecked());
    marks_restart();
}

void stint_thread_name(const char *name) {
    struct thread *thread = thread_self();
    if (thread)
        STORE(thread->name, recorder_offset(name_of(KIND_TEXT, name)));
}
