/* Uses signals, and checks that they behave as they do without the sampler. */
#include "program.h"

#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>

#define TAKEN (SIGRTMAX - 7)

static volatile sig_atomic_t handled, last_value;
static char *volatile handler_frame;

static void count(int number) {
    (void)number;
    handled++;
    handler_frame = __builtin_frame_address(0);
}

static void count_with_value(int number, siginfo_t *signal, void *context) {
    (void)context;
    last_value = signal->si_value.sival_int;
    count(number);
}

static void handle(int number, int flags) {
    struct sigaction action = {.sa_sigaction = count_with_value, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static sigset_t set_all(int how) {
    sigset_t all;
    sigfillset(&all);
    CHECK(sigprocmask(how, &all, NULL) == 0);
    return all;
}

static bool is_blocked(int number) {
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, number);
}

static bool any_is_pending(void) {
    sigset_t pending;
    sigemptyset(&pending);
    sigpending(&pending);
    return sigismember(&pending, TAKEN) || sigismember(&pending, SIGIO);
}

FRAME void afterwards(void) {
    burn(60);
}

/* Each call really blocks, but for the one that can only time out after a tick. */
static void *block_often(void *unused) {
    int epoll = epoll_create1(0), pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1}, sizeof(struct timeval)) == 0);
    struct pollfd file = {.fd = pair[0], .events = POLLIN};
    struct timespec moment = {0, 1000};
    for (long left = strtol(arguments[2], NULL, 10) / 8; left > 0; left -= 4) {
        CHECK(ppoll(&file, 1, &moment, NULL) == 0);
        CHECK(nanosleep(&moment, NULL) == 0);
        CHECK(pselect(0, NULL, NULL, NULL, &moment, NULL) == 0);
        if (left / 4 % 24 == 0)
            CHECK(read(pair[0], &(char){0}, 1) < 0 && errno == EAGAIN);
        else if (left / 4 % 24 < 3)
            CHECK(epoll_wait(epoll, &(struct epoll_event){0}, 1, 1) == 0);
        else
            CHECK(poll(&file, 1, left / 4 % 24 == 3) == 0);
        for (volatile int i = 0; i < 5000; i++)
            continue;
    }
    return unused;
}

static void blocking_calls(void) {
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(block_often, NULL);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static void actions(void) {
    const int numbers[] = {SIGUSR1, SIGPROF, SIGIO, TAKEN};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        struct sigaction seen, full = {.sa_handler = count};
        CHECK(sigaction(numbers[i], NULL, &seen) == 0 && seen.sa_handler == SIG_DFL);
        handled = 0;
        handle(numbers[i], (int)SA_RESETHAND);
        burn(10);
        CHECK(sigqueue(getpid(), numbers[i], (union sigval){.sival_int = 42}) == 0 && handled == 1 && last_value == 42);
        CHECK(signal(numbers[i], SIG_IGN) == SIG_DFL && raise(numbers[i]) == 0 && handled == 1);
        sigfillset(&full.sa_mask);
        CHECK(sigaction(numbers[i], &full, NULL) == 0 && sigaction(numbers[i], NULL, &seen) == 0);
        CHECK(seen.sa_handler == count && sigismember(&seen.sa_mask, TAKEN) && !(seen.sa_flags & SA_ONSTACK));
    }
    afterwards();
    CHECK(handled == 1);
}

static void default_action(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(raise(TAKEN));
    int status = status_of(child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == TAKEN);
    afterwards();
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static void resets(void) {
    sighandler_t (*const setters[])(int, sighandler_t) = {signal, sysv_signal, ssignal, sigset};
    for (size_t i = 0; i < COUNT(setters); i++) {
        for (int number = 1; number < NSIG; number++)
            setters[i](number, SIG_DFL);
        burn(10);
    }
    for (int number = 1; number < NSIG; number++)
        sigignore(number);
    CHECK(signal(TAKEN, SIG_DFL) == SIG_IGN && sigignore(TAKEN) == 0);
    afterwards();
}

static void timers(void) {
    const int numbers[] = {SIGUSR1, TAKEN};
    handle(SIGPROF, 0);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 5000}}, NULL) == 0);
    for (int i = 0; i < 3; i++) {
        while (handled == i)
            burn(1);
        CHECK(handled == i + 1 && last_value == i * 10);
        if (i == 2)
            break;
        struct sigevent request = {
            .sigev_notify = SIGEV_SIGNAL, .sigev_signo = numbers[i], .sigev_value.sival_int = (i + 1) * 10};
        timer_t timer;
        handle(numbers[i], 0);
        CHECK(timer_create(CLOCK_PROCESS_CPUTIME_ID, &request, &timer) == 0);
        CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 5000000}}, NULL) == 0);
    }
    afterwards();
    CHECK(handled == 3);
}

static void *work_with_all_blocked(void *unused) {
    CHECK(is_blocked(TAKEN));
    afterwards();
    CHECK(!any_is_pending());
    return unused;
}

static void masks(void) {
    CHECK(!is_blocked(TAKEN));
    set_all(SIG_SETMASK);
    pthread_join(start_thread(work_with_all_blocked, NULL), NULL);
    handle(TAKEN, 0);
    CHECK(raise(TAKEN) == 0 && raise(TAKEN) == 0);
    burn(10);
    CHECK(handled == 0 && any_is_pending());
    set_all(SIG_UNBLOCK);
    CHECK(handled == 2 && !is_blocked(TAKEN));
}

/* The three ways to wait for a signal, each of which must get the program's and no other. */
static void waiting(void) {
    handle(TAKEN, 0);
    for (int round = 0; round < 3000; round++) {
        sigset_t all = set_all(SIG_BLOCK), none;
        sigemptyset(&none);
        siginfo_t signal;
        struct signalfd_siginfo record;
        int file = signalfd(-1, &all, SFD_NONBLOCK);
        CHECK(sigqueue(getpid(), TAKEN, (union sigval){.sival_int = round}) == 0);
        if (round % 3 == 0)
            CHECK(sigwaitinfo(&all, &signal) == TAKEN && signal.si_code == SI_QUEUE && signal.si_int == round);
        else if (round % 3 == 1)
            CHECK(read(file, &record, sizeof record) > 0 && record.ssi_code == SI_QUEUE && record.ssi_int == round);
        else
            CHECK(sigsuspend(&none) < 0 && last_value == round);
        CHECK(sigtimedwait(&all, &signal, &(struct timespec){0}) < 0 && is_blocked(TAKEN));
        close(file);
        set_all(SIG_UNBLOCK);
    }
    afterwards();
    CHECK(handled == 1000);
}

static void *work_briefly(void *unused) {
    burn(0.05);
    return unused;
}

/* A sample may be on its way as a thread ends. */
static void handler_and_short_threads(void) {
    handle(TAKEN, 0);
    for (int i = 0; i < 1000; i++)
        pthread_join(start_thread(work_briefly, NULL), NULL);
    afterwards();
    CHECK(handled == 0);
}

static void pending_in_fork_and_exec(void) {
    set_all(SIG_BLOCK);
    CHECK(raise(TAKEN) == 0);
    pid_t child = fork();
    if (child == 0) {
        work_with_all_blocked(NULL);
        exit(0);
    }
    CHECK(status_of(child) == 0);
    sigset_t others;
    sigemptyset(&others);
    sigaddset(&others, SIGCHLD);
    CHECK(sigwaitinfo(&others, NULL) == SIGCHLD);
    exec_scene("after_exec");
}

static void after_exec(void) {
    burn(20);
    CHECK(is_blocked(TAKEN));
    sigset_t all = set_all(SIG_BLOCK);
    CHECK(sigwaitinfo(&all, NULL) == TAKEN && !any_is_pending());
}

static void own_stack(void) {
    static char memory[1 << 16];
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, &seen) == 0);
    CHECK(seen.ss_flags == SS_DISABLE);
    handle(SIGUSR1, SA_ONSTACK);
    afterwards();
    CHECK(raise(SIGUSR1) == 0 && handler_frame > memory && handler_frame < memory + sizeof memory);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0 && seen.ss_sp == memory);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
}

/* Old programs give MINSIGSTKSZ, which no longer holds the registers. They work until a signal comes there. */
static void tiny_stack(void) {
    static char memory[1 << 16];
    stack_t seen, tiny = {.ss_sp = memory + sizeof memory / 2, .ss_size = 2048};
    while (sigaltstack(&tiny, NULL) != 0)
        tiny.ss_size += 512;
    afterwards();
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == tiny.ss_sp && seen.ss_size == tiny.ss_size && !seen.ss_flags);
    for (size_t i = 0; i < sizeof memory / 2; i++)
        CHECK(memory[i] == 0);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
}

static sigjmp_buf escape;

static void work_and_escape(int number) {
    afterwards(); // NOLINT(bugprone-signal-handler): it only reads a clock
    siglongjmp(escape, number);
}

static void work_in_handler(void) {
    struct sigaction action = {.sa_handler = work_and_escape};
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    if (!sigsetjmp(escape, 1))
        raise(SIGUSR1);
    CHECK(!is_blocked(SIGUSR1) && !is_blocked(TAKEN));
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scene scenes[] = {
        SCENE(blocking_calls),
        SCENE(actions),
        SCENE(default_action),
        SCENE(resets),
        SCENE(timers),
        SCENE(masks),
        SCENE(waiting),
        SCENE(handler_and_short_threads),
        SCENE(pending_in_fork_and_exec),
        SCENE(after_exec),
        SCENE(own_stack),
        SCENE(tiny_stack),
        SCENE(work_in_handler),
    };
    return play(scenes, COUNT(scenes), argv);
}
