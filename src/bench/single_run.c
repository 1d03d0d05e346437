#include "bench/single_run.h"

#include "base/progress.h"
#include "base/random.h"
#include "bench/child.h"
#include "bench/results.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* Six is the fewest whose smallest and largest result are a 95% interval. */
enum { SINGLE_RUN_PROCESSES = 6, SINGLE_RUN_VISITS = 3 };
#define SINGLE_RUN_TIME_NS 0.1e9
#define SINGLE_RUN_SLOPE_TIME_NS 0.4e9

struct benchmark_history {
    bool dropped; /* it was skipped or it failed */
    struct measurement_history measured;
    ARRAY(struct results_slope) slopes;
};

struct single_run {
    const struct registry *registry;
    const struct bench_settings *settings;
    struct results_run results;
    struct benchmark_history *histories; /* one for each benchmark */
    size_t *order;                       /* in which a pass takes them */
    struct bench_child worker;           /* its channel is -1 while there is none */
    struct registry listed;              /* by that worker */
    uint64_t processes, repetitions, passes, started, random;
    bool shows_cycles;
    int failures;
    struct progress progress;
    struct error *error;
};

static int single_run_check_memory(struct single_run *single, int status) {
    return status < 0 ? error_no_memory(single->error) : 0;
}

/* Ends the worker, by force if it is lost but may still run. True if it exited with 0. */
static bool single_run_stop_worker(struct single_run *single, int loss, struct text *how) {
    if (!single->worker.pid) {
        text_add(how, "ended");
        return loss == 0;
    }
    registry_free(&single->listed);
    if (loss < 0 && loss != -EPIPE)
        kill(single->worker.pid, SIGKILL);
    struct text ending = {0};
    bool exited_well = bench_child_finish(&single->worker, &ending);
    text_add(how, loss == -ETIMEDOUT ? "took longer than --timeout" : text_string(&ending));
    text_finish(&ending);
    return exited_well;
}

static int single_run_handshake(struct single_run *single) {
    int channel = single->worker.channel;
    channel_set_timeout(channel, single->settings->timeout_ns);
    int status = registry_receive(channel, &single->listed);
    if (status == 0 && single->started++ == 0) {
        channel_set_timeout(channel, 0);
        status = controller_warm(channel, single->settings->warmup_ns);
        channel_set_timeout(channel, single->settings->timeout_ns);
    }
    if (status == 0)
        return 0;
    struct text how = {0};
    single_run_stop_worker(single, status, &how);
    status =
        status == -ENOMEM
            ? error_no_memory(single->error)
            : error_set(single->error, -status,
                        "this program, started again, %s before its benchmarks; if it cannot be run twice, or runs "
                        "under an emulator, use --processes 1",
                        text_string(&how));
    text_finish(&how);
    return status;
}

static int single_run_ensure_worker(struct single_run *single) {
    if (single->worker.channel >= 0)
        return single->started ? 0 : single_run_handshake(single);
    int status = bench_child_start(&single->worker, single->started > 0, single->error);
    return status < 0 ? status : single_run_handshake(single);
}

/* The run records it too, so that a comparison can tell a failed benchmark from a removed one. */
static int single_run_note_failure(struct single_run *single, const char *name, struct text *how) {
    struct profile *profile = single->results.profile;
    struct text failure = {0};
    text_printf(&failure, "failed in %s: %s", name, text_string(how));
    const char *kept = profile_text(profile, text_string(&failure), failure.length);
    single->results.run->failure = single->results.run->failure ? single->results.run->failure : kept;
    single->failures++;
    int status = profile_note(profile, NOTE_WARNING, "%s failed: %s", name, text_string(how));
    return text_finish(&failure) < 0 || !kept ? -ENOMEM : status;
}

static int single_run_drop(struct single_run *single, const struct benchmark *benchmark,
                           const struct measurement *measurement) {
    single->histories[benchmark->index].dropped = true;
    if (measurement->outcome == MEASUREMENT_SKIPPED)
        return profile_note(single->results.profile, NOTE_REMARK, "%s was skipped: %s", benchmark->full_name,
                            measurement->reason);
    struct text how = {0};
    text_add(&how, measurement->outcome == MEASUREMENT_FAILED ? measurement->reason : "its process ");
    if (measurement->outcome == MEASUREMENT_LOST)
        single_run_stop_worker(single, measurement->loss, &how);
    int status = single_run_note_failure(single, benchmark->full_name, &how);
    text_finish(&how);
    return status;
}

static int single_run_keep(struct single_run *single, const struct benchmark *benchmark,
                           const struct measurement *measurement) {
    struct results_slope slope;
    int status = results_add(&single->results, measurement, &slope);
    single->shows_cycles |= benchmark->largest || measurement->sets->bytes > 0;
    if (status == 0 && benchmark->largest && !ARRAY_PUSH(&single->histories[benchmark->index].slopes, slope))
        return -ENOMEM;
    return status;
}

static int single_run_benchmark(struct single_run *single, const struct benchmark *benchmark) {
    int status = single_run_ensure_worker(single);
    if (status < 0)
        return status;
    struct measurement measurement = {registry_find(&single->listed, benchmark->full_name),
                                      .channel = single->worker.channel};
    if (!measurement.benchmark || measurement.benchmark->smallest != benchmark->smallest ||
        measurement.benchmark->largest != benchmark->largest)
        return error_set(single->error, EINVAL, "%s is not there when this program is started again; use --processes 1",
                         benchmark->full_name);
    struct bench_length length = single->settings->length;
    double time_ns = length.ns > 0 ? length.ns : benchmark->largest ? SINGLE_RUN_SLOPE_TIME_NS : SINGLE_RUN_TIME_NS;
    struct measurement_history *history = &single->histories[benchmark->index].measured;
    /* Whoever asks for less time than a rare cost needs wants a quick answer. */
    if (time_ns < BATCHES_PERIOD_NS)
        history->watch_ns = 0;
    struct measurement_plan plan = {.warm_up_ns = single->settings->body_warmup_ns,
                                    .time_ns = time_ns * (double)single->repetitions / (double)single->passes,
                                    .iterations = length.iterations,
                                    .visits = length.iterations ? 1 : SINGLE_RUN_VISITS,
                                    .history = history,
                                    .random = &single->random};
    status = controller_measure(&measurement, 1, &plan);
    if (status == 0)
        status = measurement.outcome == MEASUREMENT_DONE ? single_run_keep(single, benchmark, &measurement)
                                                         : single_run_drop(single, benchmark, &measurement);
    measurement_free(&measurement);
    return single_run_check_memory(single, status);
}

static int single_run_pass(struct single_run *single, uint64_t pass) {
    size_t count = single->registry->benchmarks.count;
    int status = 0;
    /* The first pass gives the rows their order. */
    if (pass > 0 && single->settings->shuffles)
        random_shuffle(&single->random, single->order, count);
    for (size_t i = 0; i < count && status == 0; i++) {
        const struct benchmark *benchmark = single->registry->benchmarks.items[single->order[i]];
        progress_update(&single->progress, benchmark->full_name, pass * count + i, single->passes * count);
        if (!single->histories[benchmark->index].dropped)
            status = single_run_benchmark(single, benchmark);
    }
    return status;
}

/* A sanitizer's verdict, or a failure in what follows stint_bench_main, comes only with the exit status. */
static int single_run_end_process(struct single_run *single) {
    struct text how = {0};
    text_add(&how, "after its benchmarks, a process ");
    int status = single_run_stop_worker(single, 0, &how) ? 0 : single_run_note_failure(single, "main", &how);
    text_finish(&how);
    return single_run_check_memory(single, status);
}

static int single_run_process(struct single_run *single, uint64_t process) {
    if (results_begin_run(&single->results, program_invocation_short_name) < 0)
        return error_no_memory(single->error);
    int status = 0;
    uint64_t end = (process + 1) * single->passes / single->processes;
    for (uint64_t pass = process * single->passes / single->processes; pass < end && status == 0; pass++)
        status = single_run_pass(single, pass);
    int ending = single_run_end_process(single);
    return status < 0 ? status : ending;
}

static int single_run_conclude(struct single_run *single) {
    struct profile *profile = single->results.profile;
    int status = 0;
    for (size_t i = 0; i < single->registry->benchmarks.count && status == 0; i++)
        if (single->histories[i].slopes.count > 0)
            status = results_finish_slope(profile, single->registry->benchmarks.items[i],
                                          single->histories[i].slopes.items, single->histories[i].slopes.count);
    const struct run *run = profile->runs.items[0];
    if (status == 0 && single->shows_cycles && run->cycle_kind)
        status = profile_note(profile, NOTE_REMARK, "cycles are %s: %.0f MHz", run->cycle_kind, 1e3 / run->cycle_ns);
    return single_run_check_memory(single, status);
}

int single_run_measure(struct profile *profile, const struct registry *registry, const struct bench_settings *settings,
                       int channel, struct error *error) {
    struct single_run single = {.registry = registry,
                                .settings = settings,
                                .results = {profile, NULL, settings->cpu_mhz > 0 ? 1e3 / settings->cpu_mhz : 0, true},
                                .histories = calloc(registry->benchmarks.count, sizeof *single.histories),
                                .order = calloc(registry->benchmarks.count, sizeof *single.order),
                                .worker = {0, channel},
                                .processes = settings->repetitions ? settings->repetitions : SINGLE_RUN_PROCESSES,
                                .repetitions = settings->repetitions ? settings->repetitions : 1,
                                .random = random_seed(),
                                .error = error};
    if (!single.histories || !single.order) {
        free(single.histories);
        free(single.order);
        return error_no_memory(error);
    }
    for (size_t i = 0; i < registry->benchmarks.count; i++) {
        single.histories[i].measured = MEASUREMENT_NO_HISTORY;
        single.order[i] = i;
    }
    single.processes = settings->processes ? settings->processes : single.processes;
    single.passes = single.processes > single.repetitions ? single.processes : single.repetitions;
    progress_start(&single.progress);
    int status = single_run_check_memory(&single, registry_order_labels(registry, profile));
    for (uint64_t process = 0; process < single.processes && status == 0; process++)
        status = single_run_process(&single, process);
    progress_clear(&single.progress);
    if (status == 0)
        status = single_run_conclude(&single);
    for (size_t i = 0; i < registry->benchmarks.count; i++)
        free(single.histories[i].slopes.items);
    free(single.histories);
    free(single.order);
    registry_free(&single.listed);
    return status < 0 ? status : single.failures;
}
