#include "os/guards.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { YIELDS_BEFORE_SLEEP = 16 };
/* FUTEX_WAIT_PRIVATE and FUTEX_WAKE_PRIVATE. musl comes without the header that has them. */
enum { LOCK_WAIT = 128, LOCK_WAKE = 129 };

/*
 * MemorySanitizer does not see what a library that was built without it writes, and would object when that goes to
 * libc. These are NULL in any other program.
 */
extern void __msan_scoped_disable_interceptor_checks(void) __attribute__((weak, visibility("default"))); // NOLINT
extern void __msan_scoped_enable_interceptor_checks(void) __attribute__((weak, visibility("default")));  // NOLINT
extern void __msan_unpoison(const volatile void *start, size_t size)
    __attribute__((weak, visibility("default"))); // NOLINT

/* Nor does ThreadSanitizer see that library's locks, although it sees what libc does under them. */
extern void __tsan_acquire(void *address) __attribute__((weak, visibility("default"))); // NOLINT
extern void __tsan_release(void *address) __attribute__((weak, visibility("default"))); // NOLINT

static void sanitizer_check_calls(bool checks) {
    if (__msan_scoped_enable_interceptor_checks)
        (checks ? __msan_scoped_enable_interceptor_checks : __msan_scoped_disable_interceptor_checks)();
}

void sanitizer_note_written(const void *start, size_t size) {
    if (__msan_unpoison)
        __msan_unpoison(start, size);
}

/* The bare system call is no cancellation point. The timeout covers a sleeper that was woken and left by siglongjmp. */
static void lock_call_futex(struct lock *lock, int operation) {
    int saved_errno = errno;
    syscall(SYS_futex, &lock->has_sleepers, operation, 1, &(struct timespec){.tv_nsec = 200000000}, NULL, 0);
    errno = saved_errno;
}

/* Waiters that only polled would, in their hundreds, leave the holder no CPU. */
static void lock_sleep(struct lock *lock) {
    __atomic_store_n(&lock->has_sleepers, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&lock->holder, __ATOMIC_SEQ_CST))
        lock_call_futex(lock, LOCK_WAIT);
}

bool lock_take(struct lock *lock) {
    uintptr_t self = (uintptr_t)pthread_self();
    for (unsigned attempt = 0;; attempt++) {
        uintptr_t holder = 0;
        if (__atomic_compare_exchange_n(&lock->holder, &holder, self, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            if (attempt > YIELDS_BEFORE_SLEEP) /* only one is woken, so it wakes the next */
                __atomic_store_n(&lock->has_sleepers, 1, __ATOMIC_SEQ_CST);
            if (__tsan_acquire)
                __tsan_acquire(lock);
            return true;
        }
        if (holder == self)
            return false;
        if (attempt < YIELDS_BEFORE_SLEEP)
            sched_yield();
        else
            lock_sleep(lock);
    }
}

bool lock_try(struct lock *lock) {
    return __atomic_compare_exchange_n(&lock->holder, &(uintptr_t){0}, (uintptr_t)pthread_self(), false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

void lock_release(struct lock *lock) {
    if (__tsan_release)
        __tsan_release(lock);
    __atomic_store_n(&lock->holder, 0, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&lock->has_sleepers, __ATOMIC_SEQ_CST) &&
        __atomic_exchange_n(&lock->has_sleepers, 0, __ATOMIC_SEQ_CST))
        lock_call_futex(lock, LOCK_WAKE);
}

void output_signals_hold(sigset_t *previous) {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, previous);
}

void output_signals_release(const sigset_t *previous) {
    static const int numbers[] = {SIGPIPE, SIGXFSZ};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        sigset_t raised;
        sigemptyset(&raised);
        sigaddset(&raised, numbers[index]);
        if (!sigismember(previous, numbers[index]))
            sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}

fenv_t float_guard_begin(void) {
    fenv_t saved = {0};
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

void float_guard_end(const fenv_t *saved) {
    fesetenv(saved);
}

struct io_guard io_guard_begin(void) {
    struct io_guard guard = {.saved_errno = errno, .floats = float_guard_begin()};
    sanitizer_check_calls(false);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
    output_signals_hold(&guard.mask);
    return guard;
}

void io_guard_end(struct io_guard *guard) {
    output_signals_release(&guard->mask);
    pthread_setcancelstate(guard->cancel_state, NULL);
    sanitizer_check_calls(true);
    float_guard_end(&guard->floats);
    errno = guard->saved_errno;
}

sigset_t signals_block(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void signals_restore(const sigset_t *mask) {
    sanitizer_note_written(mask, sizeof *mask);
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}
