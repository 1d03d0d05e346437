/*
 * The sampler takes one real-time signal, and keeps it handled and unblocked. The program still sees the action, the
 * mask and the stack for signals that it has set, and gets that signal when anyone else sends it.
 */
#ifndef STINT_TAPS_SAMPLE_SIGNALS_H
#define STINT_TAPS_SAMPLE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Until then, every call goes straight through. */
void signals_take_own(void);
int signals_own(void);
void signals_note_fork(void);

/* Whether the program takes the signal to be blocked in this thread. A new thread begins with its creator's answer. */
bool signals_program_blocks(void);
void signals_begin_thread(bool program_blocks);

/* Gives the thread the sampler's stack for signals, unless it has one. */
void signals_lend_stack(void);
/* False if the thread is running on it. */
bool signals_take_back_stack(void);

/* Until the block ends, the signal is really blocked. */
#define SAMPLES_HELD struct held_samples held __attribute__((cleanup(signals_release), unused)) = signals_hold()

struct held_samples {
    bool was_blocked, was_in_sampler;
};

struct held_samples signals_hold(void);
void signals_release(const struct held_samples *held);

#endif
