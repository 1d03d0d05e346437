#include "taps/sample/signals.h"

#include "os/loader/interpose.h"
#include "os/sampling/own_process.h"
#include "record/probe.h"
#include "taps/sample/threads.h"

/* Libraries take signals from either end of the range. */
enum { PLACES_BELOW_LAST = 7 };
/* A thread's own pending signals come before the process's, so the samples are among the first few. */
enum { SIFTED_SIGNALS = 8 };

static int own_signal; /* 0 until it is taken */
static pid_t process;  /* a child of vfork shares this memory, and has actions of its own */
static struct sigaction program_action;
/* For each signal, whether the program's action blocks ours: 0 if that is as the kernel has it, else 1 + the answer. */
static uint8_t program_masks[NSIG];

static STINT_THREAD_LOCAL_ struct {
    bool program_blocks;
    bool has_yielded; /* it is really blocked, and not sampled, since one of the program's had to wait */
    bool is_in_sampler;
} this_thread;

/* Each is looked up in one place, so that this can be done before a handler needs it. */
#define DEFINE_REAL(name)                          \
    static __typeof__(&(name)) real_##name(void) { \
        return NEXT(name);                         \
    }
DEFINE_REAL(pthread_sigmask)
DEFINE_REAL(sigaction)
DEFINE_REAL(signal)
DEFINE_REAL(sigsuspend)
DEFINE_REAL(sysv_signal)

int signals_own(void) {
    return LOAD(own_signal);
}

static void put_in_set(sigset_t *set, bool is_member) {
    (is_member ? sigaddset : sigdelset)(set, own_signal);
}

/* Returns whether it was blocked. */
static bool really_block(bool blocks) {
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, own_signal);
    real_pthread_sigmask()(blocks ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return sigismember(&before, own_signal);
}

struct held_samples signals_hold(void) {
    struct held_samples held = {really_block(true), this_thread.is_in_sampler};
    this_thread.is_in_sampler = true;
    return held;
}

void signals_release(const struct held_samples *held) {
    this_thread.is_in_sampler = held->was_in_sampler;
    really_block(held->was_blocked);
}

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void call_programs_handler(siginfo_t *signal, ucontext_t *context) {
    struct sigaction action = program_action;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        program_action.sa_handler = SIG_DFL;
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
    put_in_set(&mask, !(action.sa_flags & SA_NODEFER));
    real_pthread_sigmask()(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(own_signal, signal, context);
    else
        action.sa_handler(own_signal);
}

void signals_discard_samples(const siginfo_t *taken) {
    siginfo_t pending[SIFTED_SIGNALS];
    size_t count = 0;
    while (count < SIFTED_SIGNALS && own_signal_take(own_signal, &pending[count]))
        count += !sampler_has_sent(&pending[count], has_handler(&program_action));
    if (taken)
        own_signal_resend(taken);
    for (size_t i = 0; i < count; i++)
        own_signal_resend(&pending[i]);
}

/* One that is really blocked comes only during a call such as ppoll, whose own mask lets it in. */
static void pass_to_program(siginfo_t *signal, ucontext_t *context) {
    if (this_thread.program_blocks && !sigismember(&context->uc_sigmask, own_signal)) {
        sampler_suspend();
        this_thread.has_yielded = true;
        sigaddset(&context->uc_sigmask, own_signal);
        signals_discard_samples(signal);
    } else if (has_handler(&program_action)) {
        call_programs_handler(signal, context);
    } else if (program_action.sa_handler == SIG_DFL) {
        real_sigaction()(own_signal, &program_action, NULL);
        sigdelset(&context->uc_sigmask, own_signal);
        raise(own_signal);
    }
}

static void handle_signal(int number, siginfo_t *signal, void *context) {
    (void)number;
    int saved_errno = errno;
    bool was_in_sampler = this_thread.is_in_sampler;
    this_thread.is_in_sampler = true;
    bool is_sample = sampler_has_sent(signal, has_handler(&program_action));
    if (is_sample)
        sampler_take(signal, context);
    this_thread.is_in_sampler = was_in_sampler;
    if (!is_sample)
        pass_to_program(signal, context);
    errno = saved_errno;
}

/* All bits of the mask are set, since sigfillset leaves out the signal that cancels a thread. */
static void install_handler(struct sigaction *before) {
    bool restarts = !has_handler(&program_action) || program_action.sa_flags & SA_RESTART;
    struct sigaction action = {.sa_sigaction = handle_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0)};
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    real_sigaction()(own_signal, &action, before);
}

/* The signal that the thread had yielded to stays with the parent. */
void signals_note_fork(void) {
    process = getpid();
    if (this_thread.has_yielded)
        really_block(false);
    this_thread.has_yielded = false;
}

void signals_take_own(void) {
    real_pthread_sigmask();
    real_signal();
    real_sigsuspend();
    real_sysv_signal();
    signals_note_fork();
    STORE(own_signal, SIGRTMAX - PLACES_BELOW_LAST);
    install_handler(&program_action);
    signals_begin_thread(false);
}

bool signals_have_yielded(void) {
    return this_thread.has_yielded;
}

bool signals_program_blocks(void) {
    return this_thread.program_blocks;
}

/* It is really blocked after exec, and where the thread's attributes have a mask. */
void signals_begin_thread(bool program_blocks) {
    this_thread.program_blocks = true;
    this_thread.program_blocks = really_block(false) || program_blocks;
}

static int set_own_action(const struct sigaction *action, struct sigaction *before) {
    struct sigaction previous = program_action;
    if (action && getpid() == process) {
        SAMPLES_HELD;
        program_action = *action;
        install_handler(NULL);
    }
    if (before)
        *before = previous;
    return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones

/* A handler is sampled too, unless it runs on the program's stack for signals, which may have no room for a second. */
TAP_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
    if (!signals_own() || number < 1 || number >= NSIG)
        return real_sigaction()(number, action, before);
    if (number == own_signal)
        return set_own_action(action, before);
    struct sigaction real = action ? *action : (struct sigaction){0};
    uint8_t was_masked = program_masks[number], is_masked = (uint8_t)(1 + sigismember(&real.sa_mask, own_signal));
    put_in_set(&real.sa_mask, real.sa_flags & SA_ONSTACK);
    if (real_sigaction()(number, action ? &real : NULL, before) != 0)
        return -1;
    if (before && was_masked)
        put_in_set(&before->sa_mask, was_masked - 1);
    if (action)
        program_masks[number] = is_masked;
    return 0;
}

static sighandler_t set_handler(sighandler_t (*next)(int, sighandler_t), int number, sighandler_t handler, int flags) {
    if (number > 0 && number < NSIG)
        program_masks[number] = 0;
    if (!signals_own() || number != own_signal || handler == SIG_ERR)
        return next(number, handler);
    struct sigaction before;
    set_own_action(&(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &before);
    return before.sa_handler;
}

TAP_EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(real_signal(), number, handler, SA_RESTART);
}

/* What `signal` becomes in strict ISO C. */
TAP_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) { // NOLINT
    return set_handler(real_sysv_signal(), number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

TAP_EXPORT sighandler_t bsd_signal(int number, sighandler_t handler) {
    return set_handler(real_signal(), number, handler, SA_RESTART);
}

TAP_EXPORT sighandler_t ssignal(int number, sighandler_t handler) {
    return set_handler(real_signal(), number, handler, SA_RESTART);
}

TAP_EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) {
    return __sysv_signal(number, handler);
}

/* These two are obsolete, and glibc's own would go past the functions here. */
TAP_EXPORT int sigignore(int number) {
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

TAP_EXPORT sighandler_t sigset(int number, sighandler_t handler) {
    struct sigaction before;
    sigset_t only, mask;
    sigemptyset(&only);
    if (sigaddset(&only, number) != 0 ||
        sigaction(number, handler == SIG_HOLD ? NULL : &(struct sigaction){.sa_handler = handler}, &before) != 0 ||
        sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &mask) != 0)
        return SIG_ERR;
    return sigismember(&mask, number) ? SIG_HOLD : before.sa_handler;
}

TAP_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before) {
    if (!signals_own() || this_thread.is_in_sampler)
        return real_pthread_sigmask()(how, set, before);
    bool was_blocked = this_thread.program_blocks, is_member = set && sigismember(set, own_signal);
    sigset_t real = set ? *set : (sigset_t){0};
    if (set && how == SIG_SETMASK)
        this_thread.program_blocks = is_member;
    else if (is_member && (how == SIG_BLOCK || how == SIG_UNBLOCK))
        this_thread.program_blocks = how == SIG_BLOCK;
    if (how != SIG_UNBLOCK && !this_thread.has_yielded)
        sigdelset(&real, own_signal);
    int failure = real_pthread_sigmask()(how, set ? &real : NULL, before);
    if (!failure && before)
        put_in_set(before, was_blocked);
    if (this_thread.has_yielded && !this_thread.program_blocks) {
        this_thread.has_yielded = false;
        GUARDED_IO;
        SAMPLES_HELD;
        sampler_resume();
    }
    return failure;
}

TAP_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before) {
    int failure = pthread_sigmask(how, set, before);
    if (failure)
        errno = failure;
    return failure ? -1 : 0;
}

/* One that the program waits for must reach its handler during the call: neither before it, nor after. */
TAP_EXPORT int sigsuspend(const sigset_t *mask) {
    bool was_blocked = this_thread.program_blocks;
    bool holds = was_blocked && has_handler(&program_action) && !really_block(true);
    this_thread.program_blocks = signals_own() && sigismember(mask, own_signal);
    int result = real_sigsuspend()(mask);
    this_thread.program_blocks = was_blocked;
    if (holds && !this_thread.has_yielded)
        really_block(false);
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
