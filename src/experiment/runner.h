/* Runs commands one at a time and records each run: what `sweep` and `compare --run` share. */
#ifndef STINT_EXPERIMENT_RUNNER_H
#define STINT_EXPERIMENT_RUNNER_H

#include "experiment/invocation.h"
#include "profile/given_labels.h"
#include "query/view.h"
#include "recording/recording.h"
#include "scan/scan.h"

enum { RUNNER_MIN_RUNS = 10 };

/* Where a command's standard output goes. */
enum runner_output { OUTPUT_NULL, OUTPUT_PIPE, OUTPUT_INHERIT };

/* What --ignore-failure accepts. */
struct ignored_failures {
    bool listed; /* by number, so 128 plus a signal's number accepts that signal too */
    bool statuses[256];
};

/* All zeros is the default. */
struct runner_settings {
    uint64_t warmup, runs, min_runs, max_runs;
    double max_time_ns, timeout_ns;
    const char *setup, *cleanup, *shell, *input;
    const char *reference, *reference_name; /* one more command, which comes first and has no parameters */
    text_list prepare, conclude, names, environment;
    ARRAY(enum runner_output) outputs;
    struct ignored_failures ignored;
    bool no_shell, show_output, hides_progress;
    bool keeps_placeholders;    /* in given names, since a view sets the cells of one name side by side */
    struct given_labels labels; /* for the caller to apply */
    struct recording_settings recording;
    struct scan_settings scan;
};

/* Their offsets are within struct runner_settings. */
extern const struct option_spec runner_options[];

/* Takes null, pipe and inherit from the view's --output files, since they say where the commands print. */
int runner_take_outputs(struct runner_settings *settings, struct view *view, struct error *error);
/* Whether any command prints where stint does. */
bool runner_shows_output(const struct runner_settings *settings);
/* Whether any is set, but for those of `scan` and `ignored`, which apply to files too. */
bool runner_settings_given(const struct runner_settings *settings);
/* Whether what the commands print is scanned. */
bool runner_reads_output(const struct runner_settings *settings);
void runner_settings_free(struct runner_settings *settings);

/* One command in one cell of the grid. */
struct job {
    size_t number;             /* in runner.jobs */
    const char *title;         /* for messages: the command with its values */
    const char *program;       /* its first word */
    const char *name, *detail; /* of its series */
    struct label *labels;      /* the parameters, then `command` */
    size_t parameter_count;
    struct invocation command, setup, prepare, conclude, cleanup;
    enum runner_output output;
    uint64_t warm_ups, runs; /* so far */
    double spent_ns;         /* as in the sweep_place of its last saved run */
    bool failed;             /* it is run no more */

    /* For a benchmark program, which chooses how long it runs. */
    bool self_timed;          /* its own time is not recorded */
    const char *format;       /* NULL, or that of the timings that it prints, where the user names none */
    const char *results_file; /* NULL, or where it writes them with more digits */
};

struct runner {
    const struct runner_settings *settings;
    struct job *jobs; /* any reference; then cell by cell, and in each the commands in order */
    size_t job_count;
    bool needs_timings;   /* output that is scanned and has none is an error, and not a warning */
    char iteration[48];   /* the entry in the jobs' environments that numbers their runs */
    bool labels_commands; /* what programs report gets the label `command` */
    bool uses_shell;
    uint64_t min_runs, max_runs;
    double timeout_ns;
    struct error failure; /* what the last job to fail did */
    struct recording *recording;
    struct run facts;
    FILE *watch;             /* NULL, or where the commands print; no timings are read then */
    struct profile *warm_up; /* NULL, or what keeps the figures of warm-up runs */
    int nothing;             /* /dev/null */
    struct pool pool;
};

/* Call runner_close whether or not this succeeds. From here on, interrupts are caught. */
int runner_open(struct runner *runner, const struct runner_settings *settings, const struct grid *grid,
                const char *const *commands, size_t count, struct error *error);
void runner_close(struct runner *runner);

/*
 * These return an error only for stint's own faults. A job that fails gets `failed`, a warning and marked series in
 * `profile`. An interrupted run leaves nothing.
 */
int runner_run(struct runner *runner, struct job *job, struct profile *profile, struct error *error);
/* Numbers the job's next run, for a caller that starts the command itself. */
void runner_count_run(struct runner *runner, struct job *job, bool measured);
/* Records only a failure. */
int runner_warm_up(struct runner *runner, struct job *job, struct profile *profile, struct error *error);
/* Runs one of the first job's hooks on behalf of all `count`. `option` names it in messages. */
int runner_hook(struct runner *runner, struct job *jobs, size_t count, const struct invocation *hook,
                const char *option, struct profile *profile, struct error *error);

#define RUNNER_INTERRUPT_WARNING "interrupted: these are the runs so far"
/* Warns if there was an interrupt. Returns 0 or -ENOMEM. */
int runner_note_interrupt(struct profile *profile);

#endif
