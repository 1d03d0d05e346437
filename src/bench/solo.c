#include "bench/solo.h"

#include "base/progress.h"
#include "base/random.h"
#include "bench/child.h"
#include "bench/results.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* Six is the fewest whose smallest and largest result are a 95% interval. */
enum { SOLO_PROCESSES = 6, SOLO_VISITS = 3 };
#define SOLO_TIME_NS 0.1e9
#define SOLO_SLOPE_TIME_NS 0.4e9

struct solo_history {
    bool dropped; /* it was skipped or it failed */
    ARRAY(struct results_slope) slopes;
};

struct solo {
    const struct catalogue *catalogue;
    const struct bench_settings *settings;
    struct results_run results;
    struct solo_history *histories; /* one for each benchmark */
    struct bench_child performer;   /* its channel is -1 while there is none */
    struct catalogue offered;       /* by that performer */
    uint64_t processes, repetitions, passes, started, random;
    bool shows_cycles;
    int failures;
    struct progress progress;
    struct error *error;
};

static int solo_check_memory(struct solo *solo, int status) {
    return status < 0 ? error_no_memory(solo->error) : 0;
}

/* Ends the performer, by force if it is lost but may still run. True if it exited with 0. */
static bool solo_dismiss(struct solo *solo, int loss, struct text *how) {
    if (!solo->performer.pid) {
        text_add(how, "ended");
        return loss == 0;
    }
    catalogue_free(&solo->offered);
    if (loss < 0 && loss != -EPIPE)
        kill(solo->performer.pid, SIGKILL);
    struct text ending = {0};
    bool exited_well = bench_child_finish(&solo->performer, &ending);
    text_add(how, loss == -ETIMEDOUT ? "took longer than --timeout" : text_string(&ending));
    text_finish(&ending);
    return exited_well;
}

static int solo_greet(struct solo *solo) {
    int channel = solo->performer.channel;
    channel_set_timeout(channel, solo->settings->timeout_ns);
    int status = catalogue_receive(channel, &solo->offered);
    if (status == 0 && solo->started++ == 0) {
        channel_set_timeout(channel, 0);
        status = conductor_warm(channel, solo->settings->warmup_ns);
        channel_set_timeout(channel, solo->settings->timeout_ns);
    }
    if (status == 0)
        return 0;
    struct text how = {0};
    solo_dismiss(solo, status, &how);
    status =
        status == -ENOMEM
            ? error_no_memory(solo->error)
            : error_set(solo->error, -status,
                        "this program, started again, %s before its benchmarks; if it cannot be run twice, or runs "
                        "under an emulator, use --processes 1",
                        text_string(&how));
    text_finish(&how);
    return status;
}

static int solo_ensure_performer(struct solo *solo) {
    if (solo->performer.channel >= 0)
        return solo->started ? 0 : solo_greet(solo);
    int status = bench_child_start(&solo->performer, solo->started > 0, solo->error);
    return status < 0 ? status : solo_greet(solo);
}

/* Also in the run, so that a comparison of saved results cannot take a failed benchmark for a removed one. */
static int solo_note_failure(struct solo *solo, const char *culprit, struct text *how) {
    struct profile *profile = solo->results.profile;
    struct text failure = {0};
    text_printf(&failure, "failed in %s: %s", culprit, text_string(how));
    const char *kept = profile_text(profile, text_string(&failure), failure.length);
    solo->results.run->failure = solo->results.run->failure ? solo->results.run->failure : kept;
    solo->failures++;
    int status = profile_note(profile, NOTE_WARNING, "%s failed: %s", culprit, text_string(how));
    return text_finish(&failure) < 0 || !kept ? -ENOMEM : status;
}

static int solo_drop(struct solo *solo, const struct benchmark *benchmark, const struct take *take) {
    solo->histories[benchmark->index].dropped = true;
    if (take->outcome == TAKE_SKIPPED)
        return profile_note(solo->results.profile, NOTE_REMARK, "%s was skipped: %s", benchmark->full_name,
                            take->reason);
    struct text how = {0};
    text_add(&how, take->outcome == TAKE_FAILED ? take->reason : "its process ");
    if (take->outcome == TAKE_LOST)
        solo_dismiss(solo, take->loss, &how);
    int status = solo_note_failure(solo, benchmark->full_name, &how);
    text_finish(&how);
    return status;
}

static int solo_keep(struct solo *solo, const struct benchmark *benchmark, const struct take *take) {
    struct results_slope slope;
    int status = results_add(&solo->results, take, &slope);
    solo->shows_cycles |= benchmark->largest || take->tracks->bytes > 0;
    if (status == 0 && benchmark->largest && !ARRAY_PUSH(&solo->histories[benchmark->index].slopes, slope))
        return -ENOMEM;
    return status;
}

static int solo_take(struct solo *solo, const struct benchmark *benchmark) {
    int status = solo_ensure_performer(solo);
    if (status < 0)
        return status;
    struct take take = {catalogue_find(&solo->offered, benchmark->full_name), .channel = solo->performer.channel};
    if (!take.benchmark || take.benchmark->smallest != benchmark->smallest ||
        take.benchmark->largest != benchmark->largest)
        return error_set(solo->error, EINVAL, "%s is not there when this program is started again; use --processes 1",
                         benchmark->full_name);
    struct bench_length length = solo->settings->length;
    double time_ns = length.ns > 0 ? length.ns : benchmark->largest ? SOLO_SLOPE_TIME_NS : SOLO_TIME_NS;
    struct take_plan plan = {.time_ns = time_ns * (double)solo->repetitions / (double)solo->passes,
                             .iterations = length.iterations,
                             .visits = length.iterations ? 1 : SOLO_VISITS,
                             .random = &solo->random};
    status = takes_conduct(&take, 1, &plan);
    if (status == 0)
        status = take.outcome == TAKE_DONE ? solo_keep(solo, benchmark, &take) : solo_drop(solo, benchmark, &take);
    take_free(&take);
    return solo_check_memory(solo, status);
}

static int solo_pass(struct solo *solo, uint64_t pass) {
    size_t count = solo->catalogue->benchmarks.count;
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++) {
        const struct benchmark *benchmark = solo->catalogue->benchmarks.items[i];
        progress_update(&solo->progress, benchmark->full_name, pass * count + i, solo->passes * count);
        if (!solo->histories[i].dropped)
            status = solo_take(solo, benchmark);
    }
    return status;
}

/* A sanitizer's verdict, or a failure in what follows stint_bench_main, comes only with the exit status. */
static int solo_end_run(struct solo *solo) {
    struct text how = {0};
    text_add(&how, "after its benchmarks, a process ");
    int status = solo_dismiss(solo, 0, &how) ? 0 : solo_note_failure(solo, "main", &how);
    text_finish(&how);
    return solo_check_memory(solo, status);
}

static int solo_run(struct solo *solo, uint64_t process) {
    if (results_begin_run(&solo->results, program_invocation_short_name) < 0)
        return error_no_memory(solo->error);
    int status = 0;
    uint64_t end = (process + 1) * solo->passes / solo->processes;
    for (uint64_t pass = process * solo->passes / solo->processes; pass < end && status == 0; pass++)
        status = solo_pass(solo, pass);
    int ending = solo_end_run(solo);
    return status < 0 ? status : ending;
}

static int solo_conclude(struct solo *solo) {
    struct profile *profile = solo->results.profile;
    int status = 0;
    for (size_t i = 0; i < solo->catalogue->benchmarks.count && status == 0; i++)
        if (solo->histories[i].slopes.count > 0)
            status = results_judge_slope(profile, solo->catalogue->benchmarks.items[i], solo->histories[i].slopes.items,
                                         solo->histories[i].slopes.count);
    const struct run *run = profile->runs.items[0];
    if (status == 0 && solo->shows_cycles && run->cycle_kind)
        status = profile_note(profile, NOTE_REMARK, "cycles are %s: %.0f MHz", run->cycle_kind, 1e3 / run->cycle_ns);
    return solo_check_memory(solo, status);
}

int solo_measure(struct profile *profile, const struct catalogue *catalogue, const struct bench_settings *settings,
                 int channel, struct error *error) {
    struct solo solo = {.catalogue = catalogue,
                        .settings = settings,
                        .results = {profile, NULL, settings->cpu_mhz > 0 ? 1e3 / settings->cpu_mhz : 0, true},
                        .histories = calloc(catalogue->benchmarks.count, sizeof *solo.histories),
                        .performer = {0, channel},
                        .processes = settings->repetitions ? settings->repetitions : SOLO_PROCESSES,
                        .repetitions = settings->repetitions ? settings->repetitions : 1,
                        .random = random_seed(),
                        .error = error};
    if (!solo.histories)
        return error_no_memory(error);
    solo.processes = settings->processes ? settings->processes : solo.processes;
    solo.passes = solo.processes > solo.repetitions ? solo.processes : solo.repetitions;
    progress_start(&solo.progress);
    int status = solo_check_memory(&solo, catalogue_order_labels(catalogue, profile));
    for (uint64_t process = 0; process < solo.processes && status == 0; process++)
        status = solo_run(&solo, process);
    progress_clear(&solo.progress);
    if (status == 0)
        status = solo_conclude(&solo);
    for (size_t i = 0; i < catalogue->benchmarks.count; i++)
        free(solo.histories[i].slopes.items);
    free(solo.histories);
    catalogue_free(&solo.offered);
    return status < 0 ? status : solo.failures;
}
