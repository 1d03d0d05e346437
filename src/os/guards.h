/* What keeps the recorder from harming the program that it runs in. */
#ifndef STINT_OS_GUARDS_H
#define STINT_OS_GUARDS_H

#include <fenv.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is free. It knows its holder, so a zone in a signal handler or in malloc is refused, not deadlocked. */
struct lock {
    uintptr_t holder;
    uint32_t has_sleepers;
};

/* False if this thread holds it already. */
bool lock_take(struct lock *lock);
/* Never waits. False if any thread holds it. */
bool lock_try(struct lock *lock);
void lock_release(struct lock *lock);

/* Between these, a closed pipe or `ulimit -f` fails this thread's writes instead of ending the process. */
void output_signals_hold(sigset_t *previous);
void output_signals_release(const sigset_t *previous);

/* Until the block ends, arithmetic rounds to nearest and traps nothing. The program's flags come back as they were. */
#define GUARDED_FLOATS fenv_t float_guard __attribute__((cleanup(float_guard_end), unused)) = float_guard_begin()

fenv_t float_guard_begin(void);
void float_guard_end(const fenv_t *saved);

struct io_guard {
    int saved_errno, cancel_state;
    sigset_t mask;
    fenv_t floats;
};

/* Until the block ends, I/O cannot change errno, cancel the thread, or raise SIGPIPE or SIGXFSZ. Floats are guarded
 * too. */
#define GUARDED_IO struct io_guard io_guard __attribute__((cleanup(io_guard_end), unused)) = io_guard_begin()

struct io_guard io_guard_begin(void);
void io_guard_end(struct io_guard *guard);

/* Tells MemorySanitizer, if the program has it, that these bytes have values. GUARDED_IO needs none of this. */
void sanitizer_note_written(const void *start, size_t size);

/* Until the block ends, no signal handler runs on this thread. */
#define UNINTERRUPTED sigset_t signal_mask __attribute__((cleanup(signals_restore), unused)) = signals_block()

sigset_t signals_block(void);
void signals_restore(const sigset_t *mask);

#endif
