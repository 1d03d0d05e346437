/* Child processes: starting them, ending them, and what they cost. For the main thread only. */
#ifndef STINT_PROCESS_PROCESS_H
#define STINT_PROCESS_PROCESS_H

#include "base/error.h"
#include "base/text.h"
#include "os/control/cpu_wait.h"

#include <sys/types.h>

enum { PROCESS_DESCRIPTOR_LIMIT = 3 };

/* In every mode the child has the signal mask and dispositions that stint was started with, whatever they are now. */
enum process_mode {
    /*
     * Leads its own process group, dies with stint, and has /dev/null for the streams that `descriptors` leaves out. It
     * comes from a fork server made at the first start, so it inherits no descriptor that stint opened after that.
     */
    PROCESS_APART,
    /* Keeps stint's streams, inheritable descriptors and process group. Its peak memory is at least stint's heap. */
    PROCESS_ATTACHED,
};

struct process_descriptor {
    int ours, theirs; /* the child gets our descriptor as its standard stream `theirs` */
};

struct process_spec {
    enum process_mode mode;
    const char *const *arguments;   /* ends with NULL; the first is looked up in the child's PATH */
    const char *const *environment; /* NULL, or NAME=VALUE entries over stint's own, ending with NULL; the last wins */
    struct process_descriptor descriptors[PROCESS_DESCRIPTOR_LIMIT];
    size_t descriptor_count;
    bool measures_cpu_wait; /* its threads are sampled now and then while it is waited for or polled */
};

struct process {
    pid_t pid; /* 0 once it has been waited for */
    enum process_mode mode;
    double started_ns;  /* on process_clock_ns, just before exec */
    int failure_status; /* after a failed start: 127 if not found, 126 if it cannot be run, 125 for stint's own fault */
    double sample_due_ns; /* on the same clock; infinite unless its waiting for a CPU is measured */
    struct cpu_wait cpu_wait;
};

struct process_result {
    int status; /* as from wait4 */
    bool timed_out;
    bool wanted_terminal; /* it was apart and stopped for the terminal, so it was ended */
    double wall_ns, user_ns, system_ns, max_rss_bytes;
    double cpu_wait_ns; /* of all its threads and descendants; 0 unless it was measured */
    bool left_running;  /* it was apart, and other processes of its group outlived it */
};

/* CLOCK_MONOTONIC. */
double process_clock_ns(void);

/* Starts the fork server now, for a caller that will have grown by its first start. */
int process_prepare(struct error *error);

/* Children start in this folder from now on, or with NULL in stint's own. The text is not copied. */
void process_set_folder(const char *folder);

/* Returns once the program has been executed, or with a negative errno and nothing to wait for. */
int process_start(struct process *process, const struct process_spec *spec, struct error *error);

/* Waits for the end. With a `timeout_ns` other than 0, counted from this call, it is then ended by SIGKILL. */
int process_wait(struct process *process, double timeout_ns, struct process_result *result, struct error *error);

/* Whether it has ended; if so it has been waited for and `result` is filled. */
bool process_poll(struct process *process, struct process_result *result);

/* Signals its whole group if it is apart. Does nothing once it has been waited for. */
void process_signal(const struct process *process, int signal);

/* Starts it and waits. Unless `output` is NULL, what it prints on both streams is added there. */
int process_run(const struct process_spec *spec, double timeout_ns, struct text *output, struct process_result *result,
                struct error *error);

/* The same, but its standard output is a pipe whose content is dropped. */
int process_run_into_pipe(const struct process_spec *spec, double timeout_ns, struct process_result *result,
                          struct error *error);

bool process_succeeded(const struct process_result *result);
/* "exited with status 3", "was killed by SIGSEGV", "timed out". */
void process_describe_end(struct text *out, const struct process_result *result);

/*
 * From now on SIGINT, SIGTERM and SIGHUP do not end stint. They go to the running children, which get SIGKILL a little
 * later, so whatever waits for a child returns.
 */
void process_catch_interrupts(void);
/* The signal that was caught, or 0. */
int process_interrupted(void);

#endif
