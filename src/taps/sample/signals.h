/*
 * The sampler takes one real-time signal, and keeps it handled and unblocked. The program still sees the action and
 * the mask that it has set, and gets that signal when anyone else sends it.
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

/* Whether the thread has left the signal to the program, which blocks it and has one waiting. It is not sampled then.
 */
bool signals_have_yielded(void);
/*
 * Removes the samples that were on their way when the thread's clock stopped, while the signal is really blocked.
 * `taken` is NULL, or one of the program's that goes back to the head of the queue.
 */
void signals_discard_samples(const siginfo_t *taken);

/* Until the block ends, the signal is really blocked. */
#define SAMPLES_HELD struct held_samples held __attribute__((cleanup(signals_release), unused)) = signals_hold()

struct held_samples {
    bool was_blocked, was_in_sampler;
};

struct held_samples signals_hold(void);
void signals_release(const struct held_samples *held);

#endif
