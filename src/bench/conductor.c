#include "bench/conductor.h"

#include "base/random.h"
#include "bench/core.h"
#include "os/counter.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* Most samples this short miss every interrupt, and the machine hardly changes between two of them. */
#define CONDUCTOR_SAMPLE_NS 100e3
/* Threads need longer, so that starting together is a small part of a sample. */
#define CONDUCTOR_PARALLEL_SAMPLE_NS 2e6
/* No iteration takes less, unless the compiler has removed the loop. */
#define CONDUCTOR_LEAST_ITERATION_NS 0.05

/* A batch is judged by its shortest sample, since any one may have been interrupted. */
enum { CONDUCTOR_LEAST_SAMPLES = 2, CONDUCTOR_MOST_GROWTH = 100 };

struct conductor {
    struct take *takes;
    size_t count;
    const struct take_plan *plan;
    int cpu;
    struct core_pin pin;
    double sample_ns;
    size_t next; /* who goes first */
    bool stopped, out_of_memory;
    struct answer answer; /* the latest */
};

static void conductor_lose(struct conductor *conductor, struct take *take, int loss) {
    take->outcome = TAKE_LOST;
    take->loss = loss;
    take->in_loop = false;
    conductor->stopped = true;
}

static void conductor_cue(struct conductor *conductor, struct take *take, struct cue cue) {
    cue.cpu = conductor->cpu;
    int status = cue_send(take->channel, &cue);
    if (status < 0)
        conductor_lose(conductor, take, status);
}

/* Waits for an answer, and says whether it is of the expected kind. Any other stops the measuring. */
static bool conductor_hear(struct conductor *conductor, struct take *take, enum answer_kind expected) {
    if (take->outcome == TAKE_LOST)
        return false;
    const struct answer *answer = &conductor->answer;
    int status = answer_receive(take->channel, &conductor->answer);
    if (status == 0 && (answer->kind == ANSWER_SKIPPED || answer->kind == ANSWER_FAILED)) {
        take->outcome = answer->kind == ANSWER_SKIPPED ? TAKE_SKIPPED : TAKE_FAILED;
        memcpy(take->reason, answer->reason, sizeof take->reason);
        conductor->stopped = true;
    } else if (status < 0 || answer->kind != expected) {
        conductor_lose(conductor, take, status < 0 ? status : -EPROTO);
    }
    take->in_loop = take->outcome == TAKE_DONE && (expected == ANSWER_READY || expected == ANSWER_SAMPLES);
    return take->outcome == TAKE_DONE;
}

static struct take *conductor_turn(struct conductor *conductor, size_t turn) {
    return &conductor->takes[(conductor->next + turn) % conductor->count];
}

static void conductor_draw_order(struct conductor *conductor) {
    conductor->next = random_below(conductor->plan->random, conductor->count);
}

/* The set-ups run at the same time, so that neither side is left with the warmer cache. */
static void conductor_enter(struct conductor *conductor, size_t track) {
    if (conductor->stopped)
        return;
    conductor_draw_order(conductor);
    for (size_t turn = 0; turn < conductor->count; turn++) {
        struct take *take = conductor_turn(conductor, turn);
        struct cue cue = {.kind = CUE_ENTER, .benchmark = take->benchmark->index, .size = take->tracks[track].size};
        conductor_cue(conductor, take, cue);
    }
    for (size_t turn = 0; turn < conductor->count; turn++)
        conductor_hear(conductor, conductor_turn(conductor, turn), ANSWER_READY);
}

static void conductor_leave(struct conductor *conductor, size_t track) {
    for (size_t turn = 0; turn < conductor->count; turn++) {
        struct take *take = conductor_turn(conductor, turn);
        if (!take->in_loop)
            continue;
        conductor_cue(conductor, take, (struct cue){.kind = CUE_LEAVE});
        if (conductor_hear(conductor, take, ANSWER_RETURNED)) {
            take->tracks[track].items = conductor->answer.items;
            take->tracks[track].bytes = conductor->answer.bytes;
        }
    }
}

static bool conductor_ask(struct conductor *conductor, struct take *take, size_t count, uint64_t iterations) {
    if (conductor->stopped)
        return false;
    conductor_cue(conductor, take, (struct cue){.kind = CUE_SAMPLE, .count = count, .iterations = iterations});
    if (conductor_hear(conductor, take, ANSWER_SAMPLES) && conductor->answer.count != count)
        conductor_lose(conductor, take, -EPROTO);
    return !conductor->stopped;
}

/* The conductor goes there too, so that no turn waits for a sleeping CPU. */
static void conductor_move(struct conductor *conductor, int cpu) {
    conductor->cpu = cpu;
    core_pin(&conductor->pin, cpu);
}

/* Times the cold pass, and learns from it whether the benchmark can be kept on one CPU. */
static void conductor_first_pass(struct conductor *conductor) {
    bool parallel = false;
    for (size_t turn = 0; turn < conductor->count; turn++) {
        struct take *take = conductor_turn(conductor, turn);
        if (!conductor_ask(conductor, take, 1, 1))
            return;
        take->first_ns = conductor->answer.samples[0].time;
        take->parallel = conductor->answer.parallel;
        parallel = parallel || take->parallel;
    }
    conductor->sample_ns = parallel ? CONDUCTOR_PARALLEL_SAMPLE_NS : CONDUCTOR_SAMPLE_NS;
    conductor_move(conductor, parallel ? BENCH_ANY_CPU : conductor->answer.cpu);
}

/*
 * Brings the performers into their loops, on the CPU that will sample them, and returns how long the set-up took.
 * Data that another CPU has set up lies in its cache and memory, which can double a side's time for a long while.
 */
static double conductor_begin(struct conductor *conductor, size_t track) {
    const double long_set_up_ns = 1e6;
    if (conductor->plan->is_serial)
        conductor_move(conductor, sched_getcpu());
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC);
    conductor_enter(conductor, track);
    double set_up_ns = (double)(clock_read_ns(CLOCK_MONOTONIC) - start);
    conductor_first_pass(conductor);
    bool one_has_moved = conductor->count > 1 && !conductor->plan->is_serial && conductor->cpu != BENCH_ANY_CPU;
    if (one_has_moved && set_up_ns > long_set_up_ns) {
        conductor_leave(conductor, track);
        conductor_enter(conductor, track);
    }
    return set_up_ns;
}

static void conductor_signal(const struct take *take, int signal) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(take->channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 0)
        kill(peer.pid, signal);
}

/*
 * A thread pool spins for a while after its work, as OpenMP's does, and would take cores from the other side. So the
 * side that waits is stopped, and each turn begins with a sample that only lets the threads spread out again.
 */
static void conductor_play_turn(struct conductor *conductor, size_t turn, size_t track, size_t count) {
    struct take *take = conductor_turn(conductor, turn), *other = conductor_turn(conductor, turn + 1);
    bool stops_other = other != take && conductor->cpu == BENCH_ANY_CPU && !conductor->stopped;
    size_t lead_in = stops_other ? 1 : 0;
    if (stops_other)
        conductor_signal(other, SIGSTOP);
    bool answered = conductor_ask(conductor, take, lead_in + count, take->tracks[track].iterations);
    if (stops_other)
        conductor_signal(other, SIGCONT);
    for (size_t i = 0; i < count && answered; i++)
        if (!ARRAY_PUSH(&take->tracks[track].samples, conductor->answer.samples[lead_in + i]))
            conductor->stopped = conductor->out_of_memory = true;
}

/* Takes `count` samples from each performer. One alone is left undisturbed for all of them. */
static void conductor_batch(struct conductor *conductor, size_t track, size_t count) {
    size_t at_once = conductor->count == 1 ? count : 1;
    for (size_t taken = 0; taken < count; taken += at_once) {
        conductor_draw_order(conductor);
        for (size_t turn = 0; turn < conductor->count; turn++)
            conductor_play_turn(conductor, turn, track, at_once);
    }
}

struct conductor_lengths {
    double shortest, total;
};

/* Of the last `count` samples, for the performer that took longest. */
static struct conductor_lengths conductor_lengths(const struct conductor *conductor, size_t track, size_t count) {
    struct conductor_lengths longest = {0};
    for (const struct take *take = conductor->takes; take < conductor->takes + conductor->count; take++) {
        const struct bench_sample *end = take->tracks[track].samples.items + take->tracks[track].samples.count;
        struct conductor_lengths own = {INFINITY, 0};
        for (const struct bench_sample *sample = end - count; sample < end; sample++)
            own = (struct conductor_lengths){fmin(own.shortest, sample->elapsed), own.total + sample->elapsed};
        longest = (struct conductor_lengths){fmax(longest.shortest, own.shortest), fmax(longest.total, own.total)};
    }
    return longest;
}

/* If samples of `shortest` are too short, raises the iterations, drops the samples so far, and returns true. */
static bool conductor_lengthen(struct conductor *conductor, size_t track, double shortest) {
    double iterations = (double)conductor->takes->tracks[track].iterations;
    double most = floor(conductor->sample_ns / CONDUCTOR_LEAST_ITERATION_NS);
    if (shortest >= conductor->sample_ns / 2 || iterations >= most)
        return false;
    double growth = fmin(conductor->sample_ns / fmax(shortest, 1), CONDUCTOR_MOST_GROWTH);
    for (struct take *take = conductor->takes; take < conductor->takes + conductor->count; take++) {
        take->tracks[track].iterations = (uint64_t)fmin(round(iterations * growth), most);
        take->tracks[track].samples.count = 0;
    }
    return true;
}

/* Samples for `time_ns` by the performers' own clock. Finding the iteration count warms the code up as well. */
static void conductor_sample(struct conductor *conductor, size_t track, double time_ns) {
    if (conductor->plan->iterations) {
        conductor_batch(conductor, track, 1);
        return;
    }
    double spent = 0;
    size_t count = CONDUCTOR_LEAST_SAMPLES;
    do {
        conductor_batch(conductor, track, count);
        if (conductor->stopped)
            return;
        struct conductor_lengths lengths = conductor_lengths(conductor, track, count);
        if (conductor_lengthen(conductor, track, lengths.shortest)) {
            spent = 0;
            count = CONDUCTOR_LEAST_SAMPLES;
            continue;
        }
        double each = fmax(lengths.total / (double)count, conductor->sample_ns / 2);
        spent += each * (double)count;
        count = (size_t)fmax(1, fmin(ceil((time_ns - spent) / each), fmin(4 * (double)count, BENCH_BATCH_LIMIT)));
    } while (spent == 0 || spent < time_ns);
}

/* In shuffled order, or a drift in the machine's speed would become slope. */
static void conductor_visit_sizes(struct conductor *conductor) {
    size_t order[LINE_POINT_LIMIT], count = conductor->takes->track_count;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    double time_ns = conductor->plan->time_ns / (double)(count * conductor->plan->visits);
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC);
    for (unsigned visit = 0; visit < conductor->plan->visits; visit++) {
        /* With long set-ups or iterations, one visit may have used up the time. */
        if (visit > 0 && (double)(clock_read_ns(CLOCK_MONOTONIC) - start) > conductor->plan->time_ns)
            return;
        random_shuffle(conductor->plan->random, order, count);
        for (size_t i = 0; i < count && !conductor->stopped; i++) {
            conductor_enter(conductor, order[i]);
            conductor_sample(conductor, order[i], time_ns);
            conductor_leave(conductor, order[i]);
        }
    }
}

static void conductor_time_cycles(struct conductor *conductor) {
    for (struct take *take = conductor->takes; take < conductor->takes + conductor->count; take++) {
        if (conductor->stopped)
            return;
        conductor_cue(conductor, take, (struct cue){.kind = CUE_CYCLE});
        if (conductor_hear(conductor, take, ANSWER_CYCLE)) {
            take->cycle_ns = conductor->answer.cycle_ns;
            take->cycles_counted = conductor->answer.counted;
        }
    }
}

static void take_lay_tracks(struct take *take, uint64_t iterations) {
    const struct benchmark *benchmark = take->benchmark;
    size_t sizes[LINE_POINT_LIMIT] = {0};
    take->track_count = benchmark->largest ? line_choose_sizes(benchmark->smallest, benchmark->largest, sizes) : 1;
    for (size_t i = 0; i < take->track_count; i++)
        take->tracks[i] = (struct take_track){.size = sizes[i], .iterations = iterations ? iterations : 1};
}

int takes_conduct(struct take *takes, size_t count, const struct take_plan *plan) {
    struct conductor conductor = {.takes = takes, .count = count, .plan = plan, .cpu = BENCH_ANY_CPU};
    for (size_t i = 0; i < count; i++)
        take_lay_tracks(&takes[i], plan->iterations);
    size_t largest = takes->track_count - 1;
    double set_up_ns = conductor_begin(&conductor, largest);
    double least_ns = fmax(plan->set_up_share * set_up_ns, plan->least_samples * conductor.sample_ns);
    if (largest == 0)
        conductor_sample(&conductor, 0, fmax(plan->time_ns, least_ns));
    conductor_leave(&conductor, largest);
    if (largest > 0)
        conductor_visit_sizes(&conductor);
    conductor_time_cycles(&conductor);
    conductor_move(&conductor, BENCH_ANY_CPU);
    return conductor.out_of_memory ? -ENOMEM : 0;
}

void take_free(struct take *take) {
    for (size_t i = 0; i < take->track_count; i++)
        free(take->tracks[i].samples.items);
}

int conductor_warm(int channel, double ns) {
    struct answer answer;
    int status = cue_send(channel, &(struct cue){.kind = CUE_WARM, .cpu = BENCH_ANY_CPU, .ns = ns});
    return status < 0 ? status : answer_receive(channel, &answer);
}
