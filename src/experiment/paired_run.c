#include "experiment/paired_run.h"

#include "base/options.h"
#include "base/random.h"
#include "bench/results.h"
#include "os/descriptors.h"
#include "process/process.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLD, NEW, SIDES };

/* Processes differ more than samples do, so a round is brief, and the time goes into more rounds. */
#define SAMPLING_NS 2.5e6
#define SLOPE_SAMPLING_NS 10e6
#define SET_UP_SHARE 0.1
#define LEAST_SAMPLES 5
#define FAR_FASTER 20
#define DEFAULT_TIMEOUT_NS 60e9

struct listener {
    int socket;
    char variable[64];
};

/* A line is checked once it has so many runs, whose medians leave out a disturbed point. */
enum { CHECKED_SLOPE_RUNS = 7 };

struct slope_runs {
    ARRAY(struct results_slope) sides[SIDES];
};

struct paired_run {
    struct listener probes;
    struct registry measured;
    ARRAY(struct measurement_history) histories; /* one for each of those */
    ARRAY(struct slope_runs) slopes;             /* likewise */
    uint64_t random, rounds;
};

/* One side, for one round. */
struct side {
    const struct paired_side *spec;
    const char *title;
    size_t index; /* OLD or NEW */
    double timeout_ns;
    struct listener listener;
    int output; /* what it prints, for a message about its failure */
    struct process process;
    struct process_result end; /* once the process has been waited for */
    int channel;               /* to its current benchmark program, or -1 */
    struct registry registry;
    struct registry all_programs; /* the benchmarks of that program and of those before it */
    struct results_run results;
};

static int listener_open(struct listener *listener, const char *role, struct error *error) {
    char name[CHANNEL_NAME_SIZE];
    listener->socket = channel_listen(name);
    if (listener->socket < 0)
        return error_system(error, errno, "cannot make a channel for benchmark programs");
    snprintf(listener->variable, sizeof listener->variable, BENCH_CHANNEL_VARIABLE "=%s:%s", role, name);
    return 0;
}

static void close_descriptor(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

int paired_run_open(struct paired_run **paired, struct error *error) {
    *paired = calloc(1, sizeof **paired);
    if (!*paired)
        return error_no_memory(error);
    (*paired)->random = random_seed();
    (*paired)->rounds = random_below(&(*paired)->random, SIDES);
    int status = listener_open(&(*paired)->probes, "probe", error);
    if (status < 0) {
        paired_run_close(*paired);
        *paired = NULL;
    }
    return status;
}

void paired_run_close(struct paired_run *paired) {
    if (!paired)
        return;
    close_descriptor(&paired->probes.socket);
    registry_free(&paired->measured);
    for (size_t i = 0; i < paired->slopes.count; i++)
        for (size_t side = 0; side < SIDES; side++)
            free(paired->slopes.items[i].sides[side].items);
    free(paired->slopes.items);
    free(paired->histories.items);
    free(paired);
}

const char *paired_run_probe_variable(const struct paired_run *paired) {
    return paired->probes.variable;
}

int paired_run_probe_answers(struct paired_run *paired, pid_list *programs) {
    int status = 0;
    for (int channel; (channel = channel_accept(paired->probes.socket)) >= 0; close(channel))
        if (!ARRAY_PUSH(programs, channel_peer(channel)))
            status = -ENOMEM;
    return status;
}

static int side_start(struct side *side, struct error *error) {
    int status = listener_open(&side->listener, "duet", error);
    if (status < 0)
        return status;
    side->output = memory_file_open("output");
    if (side->output < 0)
        return error_system(error, errno, "cannot keep a benchmark program's output");
    text_list environment = {0};
    bool whole = true;
    for (const char *const *entry = side->spec->environment; entry && *entry; entry++)
        whole = whole && ARRAY_PUSH(&environment, *entry);
    whole = whole && ARRAY_PUSH(&environment, side->listener.variable) && ARRAY_PUSH(&environment, NULL);
    struct process_spec spec = {.mode = PROCESS_APART,
                                .arguments = side->spec->arguments,
                                .environment = environment.items,
                                .descriptors = {{side->output, STDERR_FILENO}},
                                .descriptor_count = 1};
    process_set_folder(side->spec->folder);
    status = whole ? process_start(&side->process, &spec, error) : error_no_memory(error);
    process_set_folder(NULL);
    free(environment.items);
    return status;
}

static void side_disconnect(struct side *side) {
    close_descriptor(&side->channel);
    registry_free(&side->registry);
}

static void side_free(struct side *side) {
    struct error ignored;
    process_signal(&side->process, SIGKILL);
    if (side->process.pid)
        process_wait(&side->process, 0, &side->end, &ignored);
    side_disconnect(side);
    registry_free(&side->all_programs);
    close_descriptor(&side->listener.socket);
    close_descriptor(&side->output);
}

/* The last line that it printed often says why it failed. */
static void side_quote_output(const struct side *side, struct text *out) {
    char tail[300];
    off_t size = lseek(side->output, 0, SEEK_END), room = sizeof tail - 1;
    ssize_t length = pread(side->output, tail, (size_t)room, size > room ? size - room : 0);
    while (length > 0 && tail[length - 1] == '\n')
        length--;
    if (length <= 0)
        return;
    tail[length] = '\0';
    const char *line = strrchr(tail, '\n');
    text_printf(out, "; it printed: %s", line ? line + 1 : tail);
}

/* Reports how the side ended, or that it timed out. `loss` is as from answer_receive. `benchmark` may be NULL. */
static int side_fail(struct side *side, int loss, const struct benchmark *benchmark, struct error *error) {
    const double grace_ns = 1e9;
    if (loss == -ENOMEM)
        return error_no_memory(error);
    if (loss == -EPIPE && side->process.pid && process_wait(&side->process, grace_ns, &side->end, error) < 0)
        return -ECHILD;
    struct text how = {0};
    if (loss == -ETIMEDOUT)
        text_printf(&how, "gave no answer for %g s (--timeout)", side->timeout_ns / NS_PER_SECOND);
    else if (loss == -EPROTO)
        text_add(&how, "was built with a release of stint that this one cannot control");
    else if (side->end.timed_out || (process_succeeded(&side->end) && benchmark))
        text_add(&how, "broke off");
    else
        process_describe_end(&how, &side->end);
    if (benchmark)
        text_printf(&how, " in %s", benchmark->full_name);
    side_quote_output(side, &how);
    int status = error_set(error, ECHILD, "the %s side, %s, %s", side->title, side->spec->name, text_string(&how));
    text_finish(&how);
    return status;
}

/* One whose name an earlier program had becomes `NAME #2`, and so on. */
static int side_list(struct side *side, const struct benchmark *benchmark, struct error *error) {
    struct benchmark renamed = *benchmark;
    struct text name = {0};
    int status;
    for (size_t number = 2; (status = registry_add(&side->all_programs, &renamed, error)) == -EEXIST; number++) {
        text_clear(&name);
        text_printf(&name, "%s #%zu", benchmark->name, number);
        if (name.failure)
            break;
        renamed.name = text_string(&name);
    }
    if (status == 0)
        status = registry_add(&side->registry, &renamed, error);
    return text_finish(&name) < 0 ? error_no_memory(error) : status;
}

static int side_receive_list(struct side *side, struct error *error) {
    struct registry listed = {0};
    int status = registry_receive(side->channel, &listed);
    if (status == 0)
        status = registry_order_labels(&listed, side->results.profile);
    if (status < 0)
        status = side_fail(side, status, NULL, error);
    for (size_t i = 0; i < listed.benchmarks.count && status == 0; i++)
        status = side_list(side, listed.benchmarks.items[i], error);
    registry_free(&listed);
    return status;
}

/* Waits for the side's next benchmark program, since a script may run several, or for its end. */
static int side_accept(struct side *side, struct error *error) {
    double start = process_clock_ns();
    while (side->process.pid && (side->channel = channel_accept(side->listener.socket)) < 0) {
        if (process_poll(&side->process, &side->end))
            return process_succeeded(&side->end) ? 0 : side_fail(side, -EPIPE, NULL, error);
        double waited = process_clock_ns() - start;
        if (waited > side->timeout_ns)
            return side_fail(side, -ETIMEDOUT, NULL, error);
        /* Its end is noticed within an eighth of the wait so far. */
        struct timespec pause = {.tv_nsec = waited < 1e8 ? 50000 + (long)waited / 8 : 10000000};
        ppoll(&(struct pollfd){.fd = side->listener.socket, .events = POLLIN}, 1, &pause, NULL);
    }
    if (side->channel < 0)
        return 0;
    channel_set_timeout(side->channel, side->timeout_ns);
    return side_receive_list(side, error);
}

static int side_keep_slope(struct paired_run *paired, const struct side *side, const struct benchmark *benchmark,
                           const struct results_slope *slope) {
    struct slope_runs *runs = &paired->slopes.items[registry_find(&paired->measured, benchmark->full_name)->index];
    if (runs->sides[side->index].count == CHECKED_SLOPE_RUNS)
        return 0;
    if (!ARRAY_PUSH(&runs->sides[side->index], *slope))
        return -ENOMEM;
    return runs->sides[side->index].count < CHECKED_SLOPE_RUNS
               ? 0
               : results_check_slope(side->results.profile, benchmark, runs->sides[side->index].items,
                                     CHECKED_SLOPE_RUNS);
}

/* Adds a measurement to its side's profile, or reports why it failed. */
static int side_keep(struct paired_run *paired, struct side *side, const struct measurement *measurement, bool is_whole,
                     struct error *error) {
    const char *name = measurement->benchmark->full_name;
    struct results_slope slope;
    int status = 0;
    if (measurement->outcome == MEASUREMENT_LOST)
        return side_fail(side, measurement->loss, measurement->benchmark, error);
    if (measurement->outcome == MEASUREMENT_FAILED)
        return error_set(error, ECHILD, "the %s side, %s, failed in %s: %s", side->title, side->spec->name, name,
                         measurement->reason);
    if (measurement->outcome == MEASUREMENT_SKIPPED)
        status = profile_note(side->results.profile, NOTE_REMARK, "the %s side skipped %s: %s", side->title, name,
                              measurement->reason);
    else if (is_whole && (status = results_add(&side->results, measurement, &slope)) == 0 &&
             measurement->benchmark->largest)
        status = side_keep_slope(paired, side, measurement->benchmark, &slope);
    return status < 0 ? error_no_memory(error) : 0;
}

static int measure_with(struct paired_run *paired, struct measurement *measurements, size_t count,
                        struct measurement_history *history, struct error *error) {
    struct measurement_plan plan = {.time_ns = measurements->benchmark->largest ? SLOPE_SAMPLING_NS : SAMPLING_NS,
                                    .set_up_share = SET_UP_SHARE,
                                    .least_samples = LEAST_SAMPLES,
                                    .visits = 1,
                                    .history = history,
                                    .random = &paired->random};
    return controller_measure(measurements, count, &plan) < 0 ? error_no_memory(error) : 0;
}

static int measure(struct paired_run *paired, struct measurement *measurements, size_t count, struct error *error) {
    const struct benchmark *known = registry_find(&paired->measured, measurements->benchmark->full_name);
    size_t index = known ? known->index : paired->histories.count;
    if (!known && (!ARRAY_PUSH(&paired->histories, MEASUREMENT_NO_HISTORY) ||
                   !ARRAY_PUSH(&paired->slopes, (struct slope_runs){0}) ||
                   registry_add(&paired->measured, measurements->benchmark, error) < 0))
        return error_no_memory(error);
    return measure_with(paired, measurements, count, &paired->histories.items[index], error);
}

static double shortest_sample(const struct sample_set *set) {
    double shortest = INFINITY;
    for (size_t i = 0; i < set->samples.count; i++)
        shortest = fmin(shortest, set->samples.items[i].elapsed);
    return shortest;
}

/*
 * The slower side sets the iterations, which may leave the other with samples so short that they show mainly the cost
 * of starting one. Returns the measurement of such a side, or NULL.
 */
static struct measurement *find_far_faster(struct measurement measurements[SIDES]) {
    for (size_t side = 0; side < SIDES; side++)
        for (size_t i = 0; i < measurements[side].set_count && measurements[side].outcome == MEASUREMENT_DONE; i++)
            if (measurements[1 - side].outcome == MEASUREMENT_DONE &&
                FAR_FASTER * shortest_sample(&measurements[side].sets[i]) <
                    shortest_sample(&measurements[1 - side].sets[i]))
                return &measurements[side];
    return NULL;
}

/* Its iterations must not go into the history that it shares with the slower side. */
static int measure_again_alone(struct paired_run *paired, struct measurement *measurement, struct error *error) {
    struct measurement_history history = MEASUREMENT_NO_HISTORY;
    measurement_free(measurement);
    *measurement = (struct measurement){measurement->benchmark, .channel = measurement->channel};
    return measure_with(paired, measurement, 1, &history, error);
}

static int measure_one_side(struct paired_run *paired, struct side *side, const struct benchmark *benchmark,
                            struct error *error) {
    struct measurement measurement = {benchmark, .channel = side->channel};
    int status = measure(paired, &measurement, 1, error);
    if (status == 0)
        status = side_keep(paired, side, &measurement, true, error);
    measurement_free(&measurement);
    return status;
}

static int measure_both_sides(struct paired_run *paired, struct side sides[SIDES], const struct benchmark *old,
                              const struct benchmark *new, struct error *error) {
    struct measurement measurements[SIDES] = {{old, .channel = sides[OLD].channel},
                                              {new, .channel = sides[NEW].channel}};
    int status = measure(paired, measurements, SIDES, error);
    struct measurement *far_faster = status == 0 ? find_far_faster(measurements) : NULL;
    if (far_faster)
        status = measure_again_alone(paired, far_faster, error);
    bool old_done = measurements[OLD].outcome == MEASUREMENT_DONE,
         new_done = measurements[NEW].outcome == MEASUREMENT_DONE;
    for (size_t i = 0; i < SIDES && status == 0; i++)
        status = side_keep(paired, &sides[i], &measurements[i], old_done && new_done, error);
    if (status == 0 && old_done && new_done && !old->largest && !far_faster &&
        results_add_ratios(&sides[NEW].results, &measurements[OLD], &measurements[NEW]) < 0)
        status = error_no_memory(error);
    if (status == 0 && old_done && !new_done)
        status = error_set(error, ECHILD, "the new side, %s, skips %s, which the old side runs: %s",
                           sides[NEW].spec->name, new->full_name, measurements[NEW].reason);
    if (status == 0 && new_done && !old_done)
        status = measure_one_side(paired, &sides[NEW], new, error);
    measurement_free(&measurements[OLD]);
    measurement_free(&measurements[NEW]);
    return status;
}

/* Either benchmark may be NULL. */
static int measure_benchmark(struct paired_run *paired, const struct paired_round *round, struct side sides[SIDES],
                             const struct benchmark *old, const struct benchmark *new, struct error *error) {
    const struct benchmark *either = old ? old : new;
    if (round->wanted) {
        struct profile *profile = round->sides[OLD].profile;
        const struct path *path = profile_path(profile, NULL, either->name, NULL);
        const struct label_set *labels = profile_labels(profile, NULL, either->labels, either->label_count);
        if (!path || !labels)
            return error_no_memory(error);
        if (!round->wanted(round->context, path, labels))
            return 0;
    }
    if (old && new && old->smallest == new->smallest && old->largest == new->largest)
        return measure_both_sides(paired, sides, old, new, error);
    if (old && new &&profile_note(round->sides[NEW].profile, NOTE_WARNING,
                                  "the two sides measure %s at different sizes", new->full_name) < 0)
        return error_no_memory(error);
    int status = old ? measure_one_side(paired, &sides[OLD], old, error) : 0;
    return status == 0 && new ? measure_one_side(paired, &sides[NEW], new, error) : status;
}

static int measure_registries(struct paired_run *paired, const struct paired_round *round, struct side sides[SIDES],
                              struct error *error) {
    const struct registry *old = &sides[OLD].registry, *new = &sides[NEW].registry;
    int status = 0;
    for (size_t i = 0; i < old->benchmarks.count && status == 0; i++) {
        const struct benchmark *benchmark = old->benchmarks.items[i];
        status = measure_benchmark(paired, round, sides, benchmark, registry_find(new, benchmark->full_name), error);
    }
    for (size_t i = 0; i < new->benchmarks.count &&status == 0; i++)
        if (!registry_find(old, new->benchmarks.items[i]->full_name))
            status = measure_benchmark(paired, round, sides, NULL, new->benchmarks.items[i], error);
    return status;
}

static int measure_programs(struct paired_run *paired, const struct paired_round *round, struct side sides[SIDES],
                            struct error *error) {
    for (size_t listed = 0;;) {
        int status = side_accept(&sides[OLD], error);
        if (status == 0)
            status = side_accept(&sides[NEW], error);
        if (status < 0)
            return status;
        if (sides[OLD].channel < 0 && sides[NEW].channel < 0)
            return listed ? 0 : error_set(error, ENOENT, "neither side has a benchmark; check their filters");
        listed += sides[OLD].registry.benchmarks.count + sides[NEW].registry.benchmarks.count;
        status = measure_registries(paired, round, sides, error);
        if (status < 0)
            return status;
        side_disconnect(&sides[OLD]);
        side_disconnect(&sides[NEW]);
    }
}

int paired_run_round(struct paired_run *paired, const struct paired_round *round, struct error *error) {
    struct side sides[SIDES];
    int status = 0;
    for (size_t i = 0; i < SIDES; i++) {
        sides[i] = (struct side){.spec = &round->sides[i],
                                 .index = i,
                                 .title = i == OLD ? "old" : "new",
                                 .timeout_ns = round->timeout_ns > 0 ? round->timeout_ns : DEFAULT_TIMEOUT_NS,
                                 .listener.socket = -1,
                                 .output = -1,
                                 .channel = -1,
                                 .results.profile = round->sides[i].profile};
        if (results_begin_run(&sides[i].results, basename(round->sides[i].arguments[0])) < 0)
            status = error_no_memory(error);
    }
    paired->rounds++;
    for (size_t position = 0; position < SIDES && status == 0; position++)
        status = side_start(&sides[(paired->rounds + position) % SIDES], error);
    if (status == 0)
        status = measure_programs(paired, round, sides, error);
    side_free(&sides[OLD]);
    side_free(&sides[NEW]);
    return status;
}
