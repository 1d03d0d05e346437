#include "top/top.h"

#include "base/output_file.h"
#include "os/control/child.h"
#include "os/control/signal_queue.h"
#include "process/supervise.h"
#include "render/present.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define SAVED_PROFILE "%e-%p-%t.json"

static const double FIRST_INTERVAL_NS = 0.25e9, MOST_OF_A_CORE = 0.012;

int top_open(struct top *top, const struct view *view, struct error *error) {
    top->interval.target = &top->target;
    top->display.outline = &top->outline;
    int status = outline_open(&top->outline, &top->interval, view, error);
    if (status == 0)
        status = top_refresh(top, error);
    top->due_ns = top->interval.read_at_ns + (top->interval_ns > 0 ? top->interval_ns : FIRST_INTERVAL_NS);
    return status;
}

void top_close(struct top *top) {
    display_close(&top->display);
    outline_free(&top->outline);
    interval_free(&top->interval);
}

int top_refresh(struct top *top, struct error *error) {
    uint64_t started = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    int status = interval_read(&top->interval, error);
    if (status == 0 && outline_arrange(&top->outline) < 0)
        status = error_no_memory(error);
    double affordable_ns = (double)(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - started) / MOST_OF_A_CORE;
    top->due_ns =
        top->interval.read_at_ns + (top->interval_ns > 0 ? top->interval_ns : fmax(NS_PER_SECOND, affordable_ns));
    return status;
}

static void save(struct top *top) {
    struct profile profile = {0};
    struct text path = {0};
    struct error error;
    int status = output_path_expand(&path, SAVED_PROFILE, top->target.program, top->target.pid, &error);
    if (status == 0)
        status = recording_snapshot(top->target.recording, top->target.program, NULL, &profile, &error);
    if (status == 0)
        status = present_file(text_string(&path), FORMAT_JSON, &(struct view){0}, &profile, &error);
    text_printf(&top->display.message, "%s %s", status < 0 ? "not saved:" : "saved",
                status < 0 ? error.message : text_string(&path));
    profile_free(&profile);
    text_finish(&path);
}

enum { WAIT_KEYS, WAIT_SIGNAL, WAIT_PROGRAM, WAIT_COUNT };

static int open_signals(struct error *error) {
    int queue = signal_queue_open();
    return queue < 0 ? error_system(error, -queue, "cannot wait for signals") : queue;
}

/* Waits for one of the descriptors, meanwhile keeping the display up, which a key or a failure closes. */
static int step(struct top *top, struct pollfd *waits, struct error *error) {
    struct display *display = &top->display;
    bool is_running = display->curses && !display->paused;
    double wait_ms = ceil(fmin(fmax(top->due_ns - process_clock_ns(), 0) / 1e6, INT32_MAX));
    for (size_t i = 0; i < WAIT_COUNT; i++)
        waits[i] = (struct pollfd){.fd = waits[i].fd, .events = POLLIN};
    poll(waits, WAIT_COUNT, is_running ? (int)wait_ms : -1);
    if (!display->curses)
        return 0;
    bool is_due = is_running && process_clock_ns() >= top->due_ns;
    int status = is_due ? top_refresh(top, error) : 0;
    bool quits = status < 0 || waits[WAIT_KEYS].revents & ~POLLIN;
    for (enum request request; !quits && waits[WAIT_KEYS].revents && (request = display_take_key(display));) {
        quits = request == REQUEST_QUIT;
        if (request == REQUEST_SAVE)
            save(top);
    }
    if (quits)
        display_close(display);
    else if (is_due || waits[WAIT_KEYS].revents || waits[WAIT_SIGNAL].revents)
        display_draw(display);
    return status;
}

int top_watch(struct top *top, bool *has_ended, struct error *error) {
    struct display *display = &top->display;
    struct pollfd waits[] = {{.fd = display->curses ? fileno(display->stream) : -1},
                             {.fd = open_signals(error)},
                             {.fd = child_open_exit_descriptor(top->target.pid)}};
    *has_ended = waits[WAIT_PROGRAM].fd < 0 && errno == ESRCH;
    int status = waits[WAIT_SIGNAL].fd < 0 ? waits[WAIT_SIGNAL].fd : 0;
    display_draw(display);
    while (status == 0 && display->curses && !*has_ended) {
        status = step(top, waits, error);
        int signal = waits[WAIT_SIGNAL].revents ? signal_queue_take(waits[WAIT_SIGNAL].fd) : 0;
        if (signal && signal != SIGWINCH && signal != SIGCHLD && signal != SIGXFSZ)
            status = signal;
        *has_ended = waits[WAIT_PROGRAM].revents;
    }
    display_close(display);
    for (size_t i = WAIT_SIGNAL; i < WAIT_COUNT; i++)
        if (waits[i].fd >= 0)
            close(waits[i].fd);
    return status;
}

int top_supervise(struct top *top, struct process *process, struct relay *relay, struct process_result *result,
                  struct error *error) {
    struct display *display = &top->display;
    struct pollfd waits[] = {{.fd = -1}, {.fd = open_signals(error)}, {.fd = relay->ours}};
    int status = waits[WAIT_SIGNAL].fd < 0 ? waits[WAIT_SIGNAL].fd : 0;
    display->relay = relay;
    if (display->curses)
        display_draw(display);
    while (waits[WAIT_SIGNAL].fd >= 0 && process->pid) {
        if (relay->unheld)
            display_close(display);
        if (!display->curses)
            relay_release(relay);
        bool had_display = display->curses;
        waits[WAIT_KEYS].fd = had_display ? fileno(display->stream) : relay->takes_input ? STDIN_FILENO : -1;
        int stepped = step(top, waits, error);
        status = status ? status : stepped;
        if (!had_display && waits[WAIT_KEYS].revents)
            relay_give_input(relay);
        if (waits[WAIT_PROGRAM].revents)
            relay_take_output(relay);
        if (waits[WAIT_SIGNAL].revents)
            supervise_wait(process, 0, result);
    }
    display_close(display);
    if (waits[WAIT_SIGNAL].fd >= 0)
        close(waits[WAIT_SIGNAL].fd);
    return status;
}
