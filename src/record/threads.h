/* A thread's record: its making, its end, and the controls that reach all threads. */
#ifndef STINT_RECORD_THREADS_H
#define STINT_RECORD_THREADS_H

#include "record/recorder.h"

/* Never NULL: before its first zone, and under STINT=off, a thread has a stand-in whose state is not 0. */
static inline struct thread *thread_unchecked(void) {
    return (struct thread *)stint_thread_v1;
}

struct thread *thread_prepare(void);

/* This thread's record, made if need be; NULL if nothing can be recorded. */
static inline struct thread *thread_self(void) {
    return UNLIKELY(STINT_LOAD_(stint_thread_v1->state)) ? thread_prepare() : thread_unchecked();
}

static inline bool thread_is_paused(const struct thread *thread) {
    return STINT_LOAD_(thread->head.state) & STATE_PAUSED;
}

/* As thread_self, but also NULL while stint_enable has turned recording off. */
static inline struct thread *thread_recording(void) {
    struct thread *thread = thread_self();
    return thread && !thread_is_paused(thread) ? thread : NULL;
}

static inline uint64_t thread_ticks(const struct thread *thread) {
    return UNLIKELY(thread->clock_kind != CLOCK_KIND_COUNTER) ? recorder_ticks() : counter_read();
}

/* The ticks in a microsecond, roughly. */
static inline uint64_t thread_microsecond(const struct thread *thread) {
    static uint64_t counter_ticks;
    if (thread->clock_kind != CLOCK_KIND_COUNTER)
        return 1000;
    if (UNLIKELY(!STINT_LOAD_(counter_ticks)))
        STINT_STORE_(counter_ticks, (uint64_t)(1000 / recorder_tick_ns()) + 1);
    return STINT_LOAD_(counter_ticks);
}

/* A record that belongs to no thread; whoever writes it must keep others out. NULL if there is no room. */
struct thread *thread_create_detached(enum thread_role role);
/* See probe_succeed. */
struct thread *thread_succeed(struct thread *first);
/* Each looks up the kernel's name, since nothing tells of a call of pthread_setname_np. The second needs a process. */
void thread_note_name(struct thread *thread);
void threads_note_names(void);
/* Sets and clears bits of every thread's state. */
void threads_change_state(uint32_t set, uint32_t clear);
/* Carries out what its state says is due. */
void thread_catch_up(struct thread *thread);

/* For the recorder's own start, fork and exit. */
bool threads_add_process_locked(void);
void thread_turn_off(void);
void thread_retire(void *record);
void thread_end_at_exit(void);
void threads_prepare_fork(void);
void threads_forget_parent(void);

#endif
