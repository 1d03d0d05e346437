#include "bench/controller.h"

#include "base/doubles.h"
#include "base/random.h"
#include "os/clock.h"
#include "os/control/affinity.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Most samples this short miss every interrupt, and the machine hardly changes between two of them. */
#define CONTROLLER_SAMPLE_NS 100e3
/* Threads need longer, so that starting together is a small part of a sample. */
#define CONTROLLER_PARALLEL_SAMPLE_NS 2e6
/* Long enough for code to win back the branch predictor and the caches from the other side. */
#define CONTROLLER_LONG_TURN_NS 5e6
/* No iteration takes less, unless the compiler has removed the loop. */
#define CONTROLLER_LEAST_ITERATION_NS 0.05

/* A batch is judged by its shortest sample, since any one may have been interrupted. */
enum { CONTROLLER_LEAST_SAMPLES = 2, CONTROLLER_MOST_GROWTH = 100 };
/* Each size of an uneven slope takes as long as a whole benchmark, so it has few. */
enum { CONTROLLER_UNEVEN_SIZES = 5 };

struct controller {
    struct measurement *measurements;
    size_t count;
    const struct measurement_plan *plan;
    int cpu;
    struct affinity_pin pin;
    double sample_ns;
    size_t next; /* the index of the worker that goes first */
    bool stopped, out_of_memory;
    bool waits_counted; /* by all workers */
    double next_watch_ns;
    struct answer answer; /* the latest */
};

static void controller_lose(struct controller *controller, struct measurement *measurement, int loss) {
    measurement->outcome = MEASUREMENT_LOST;
    measurement->loss = loss;
    measurement->in_loop = false;
    controller->stopped = true;
}

static void controller_send(struct controller *controller, struct measurement *measurement, struct request request) {
    request.cpu = controller->cpu;
    int status = request_send(measurement->channel, &request);
    if (status < 0)
        controller_lose(controller, measurement, status);
}

/* Waits for an answer, and says whether it is of the expected kind. Any other stops the measuring. */
static bool controller_receive(struct controller *controller, struct measurement *measurement,
                               enum answer_kind expected) {
    if (measurement->outcome == MEASUREMENT_LOST)
        return false;
    const struct answer *answer = &controller->answer;
    int status = answer_receive(measurement->channel, &controller->answer);
    if (status == 0 && (answer->kind == ANSWER_SKIPPED || answer->kind == ANSWER_FAILED)) {
        measurement->outcome = answer->kind == ANSWER_SKIPPED ? MEASUREMENT_SKIPPED : MEASUREMENT_FAILED;
        memcpy(measurement->reason, answer->reason, sizeof measurement->reason);
        controller->stopped = true;
    } else if (status < 0 || answer->kind != expected) {
        controller_lose(controller, measurement, status < 0 ? status : -EPROTO);
    }
    measurement->in_loop =
        measurement->outcome == MEASUREMENT_DONE && (expected == ANSWER_READY || expected == ANSWER_SAMPLES);
    return measurement->outcome == MEASUREMENT_DONE;
}

static struct measurement *controller_in_order(struct controller *controller, size_t position) {
    return &controller->measurements[(controller->next + position) % controller->count];
}

static void controller_choose_order(struct controller *controller) {
    controller->next = random_below(controller->plan->random, controller->count);
}

/* The set-ups run at the same time, so that neither side is left with the warmer cache. */
static void controller_enter(struct controller *controller, size_t set) {
    if (controller->stopped)
        return;
    controller_choose_order(controller);
    for (size_t position = 0; position < controller->count; position++) {
        struct measurement *measurement = controller_in_order(controller, position);
        struct request request = {
            .kind = REQUEST_ENTER, .benchmark = measurement->benchmark->index, .size = measurement->sets[set].size};
        controller_send(controller, measurement, request);
    }
    for (size_t position = 0; position < controller->count; position++)
        controller_receive(controller, controller_in_order(controller, position), ANSWER_READY);
}

static void controller_leave(struct controller *controller, size_t set) {
    for (size_t position = 0; position < controller->count; position++) {
        struct measurement *measurement = controller_in_order(controller, position);
        if (!measurement->in_loop)
            continue;
        controller_send(controller, measurement, (struct request){.kind = REQUEST_LEAVE});
        if (controller_receive(controller, measurement, ANSWER_RETURNED)) {
            measurement->sets[set].items = controller->answer.items;
            measurement->sets[set].bytes = controller->answer.bytes;
            measurement->sets[set].allocations = controller->answer.counted ? controller->answer.allocations : NAN;
        }
    }
}

static bool controller_request_samples(struct controller *controller, struct measurement *measurement, size_t count,
                                       uint64_t iterations) {
    if (controller->stopped)
        return false;
    controller_send(controller, measurement,
                    (struct request){.kind = REQUEST_SAMPLE, .count = count, .iterations = iterations});
    if (controller_receive(controller, measurement, ANSWER_SAMPLES) && controller->answer.count != count)
        controller_lose(controller, measurement, -EPROTO);
    if (controller->stopped)
        return false;
    measurement->parallel |= controller->answer.parallel;
    controller->waits_counted &= controller->answer.counted != 0;
    if (measurement->parallel)
        controller->plan->history->threads = THREADS_SEEN;
    return true;
}

/* The controller moves to that CPU too, so that no request has to wake a sleeping one. */
static void controller_move(struct controller *controller, int cpu) {
    controller->cpu = cpu;
    affinity_pin(&controller->pin, cpu);
}

static bool controller_takes_long_turns(const struct controller *controller) {
    return controller->count > 1 && controller->plan->history->warms_slowly;
}

/* Keeps the workers on the CPU of the latest answer, unless the benchmark has shown threads. */
static void controller_place(struct controller *controller) {
    bool parallel = controller->plan->history->threads == THREADS_SEEN;
    controller->sample_ns = parallel                                  ? CONTROLLER_PARALLEL_SAMPLE_NS
                            : controller_takes_long_turns(controller) ? CONTROLLER_LONG_TURN_NS
                                                                      : CONTROLLER_SAMPLE_NS;
    controller_move(controller, parallel ? BENCH_ANY_CPU : controller->answer.cpu);
}

static void controller_first_pass(struct controller *controller) {
    for (size_t position = 0; position < controller->count; position++) {
        struct measurement *measurement = controller_in_order(controller, position);
        if (!controller_request_samples(controller, measurement, 1, 1))
            return;
        measurement->first_ns = controller->answer.samples[0].time;
    }
    controller_place(controller);
}

/*
 * Starts the workers' loops, on the CPU that will sample them, and returns how long the set-up took.
 * Data that another CPU has set up lies in its cache and memory, which can double a side's time for a long while.
 */
static double controller_begin(struct controller *controller, size_t set) {
    const double long_set_up_ns = 1e6;
    bool pins_set_up = controller->count > 1 && controller->plan->history->threads == THREADS_NONE;
    if (pins_set_up)
        controller_move(controller, affinity_current_cpu());
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC);
    controller_enter(controller, set);
    double set_up_ns = (double)(clock_read_ns(CLOCK_MONOTONIC) - start);
    controller_first_pass(controller);
    bool one_has_moved = controller->count > 1 && !pins_set_up && controller->cpu != BENCH_ANY_CPU;
    if (one_has_moved && set_up_ns > long_set_up_ns) {
        controller_leave(controller, set);
        controller_enter(controller, set);
    }
    return set_up_ns;
}

static void controller_signal(const struct measurement *measurement, int signal) {
    pid_t worker = channel_peer(measurement->channel);
    if (worker > 0)
        kill(worker, signal);
}

/* Where a worker does not say, all time off the CPU may be waiting, and on both sides so that they stay alike. */
static struct batch controller_answered_batch(const struct controller *controller, size_t set, size_t index) {
    const struct bench_sample *sample = &controller->answer.samples[index];
    const struct measurement *first = controller->measurements;
    struct batch batch = {*sample, controller->answer.waited[index]};
    if (!controller->waits_counted) {
        bool sums_threads = controller->cpu == BENCH_ANY_CPU && first->benchmark->threads < 2;
        batch.waited = sums_threads ? 1 : sample->cpu < sample->time ? 1 - sample->cpu / sample->time : 0;
    } else if (controller->plan->history->threads != THREADS_SEEN) {
        batch_remove_waiting(&batch, first->sets[set].iterations);
    }
    return batch;
}

/*
 * A thread pool spins for a while after its work, as OpenMP's does, and would take cores from the other side. So the
 * side that waits is stopped, and each request begins with a batch that lets the threads spread out again. That
 * one is no sample, but a rare cost may fall in it. A long turn begins with a batch that only warms up.
 */
static void controller_sample_one(struct controller *controller, size_t position, size_t set, size_t count) {
    struct measurement *measurement = controller_in_order(controller, position),
                       *other = controller_in_order(controller, position + 1);
    bool stops_other = other != measurement && controller->cpu == BENCH_ANY_CPU && !controller->stopped;
    size_t warming = !stops_other && controller_takes_long_turns(controller), discarded = stops_other + warming;
    if (stops_other)
        controller_signal(other, SIGSTOP);
    bool answered =
        controller_request_samples(controller, measurement, discarded + count, measurement->sets[set].iterations);
    if (stops_other)
        controller_signal(other, SIGCONT);
    for (size_t i = warming; i < discarded + count && answered; i++) {
        struct batch batch = controller_answered_batch(controller, set, i);
        if (!ARRAY_PUSH(&measurement->sets[set].batches, batch) ||
            (i >= discarded && !ARRAY_PUSH(&measurement->sets[set].samples, batch.sample)))
            controller->stopped = controller->out_of_memory = true;
    }
}

/* Takes `count` samples from each worker. A single worker takes them all in one request, so nothing disturbs it. */
static void controller_batch(struct controller *controller, size_t set, size_t count) {
    size_t at_once = controller->count == 1 ? count : 1;
    for (size_t taken = 0; taken < count; taken += at_once) {
        controller_choose_order(controller);
        for (size_t position = 0; position < controller->count; position++)
            controller_sample_one(controller, position, set, at_once);
    }
}

struct controller_lengths {
    double shortest, total;
};

/* Of the last `count` samples, for the worker that took longest. */
static struct controller_lengths controller_lengths(const struct controller *controller, size_t set, size_t count) {
    struct controller_lengths longest = {0};
    for (const struct measurement *measurement = controller->measurements;
         measurement < controller->measurements + controller->count; measurement++) {
        const struct bench_sample *end = measurement->sets[set].samples.items + measurement->sets[set].samples.count;
        struct controller_lengths own = {INFINITY, 0};
        for (const struct bench_sample *sample = end - count; sample < end; sample++)
            own = (struct controller_lengths){fmin(own.shortest, sample->elapsed), own.total + sample->elapsed};
        longest = (struct controller_lengths){fmax(longest.shortest, own.shortest), fmax(longest.total, own.total)};
    }
    return longest;
}

static void controller_start_over(struct controller *controller, size_t set, uint64_t iterations) {
    for (size_t i = 0; i < controller->count; i++) {
        struct sample_set *own = &controller->measurements[i].sets[set];
        own->iterations = iterations;
        own->samples.count = own->batches.count = 0;
    }
}

/* If threads have appeared while the workers were pinned, frees them, drops the samples so far, and returns true. */
static bool controller_unpin(struct controller *controller, size_t set) {
    if (controller->cpu == BENCH_ANY_CPU || controller->plan->history->threads != THREADS_SEEN)
        return false;
    controller_place(controller);
    controller_start_over(controller, set, controller->measurements->sets[set].iterations);
    return true;
}

/* If samples of `shortest` are too short, raises the iterations, drops the samples so far, and returns true. */
static bool controller_lengthen(struct controller *controller, size_t set, double shortest) {
    double iterations = (double)controller->measurements->sets[set].iterations;
    double most = floor(controller->sample_ns / CONTROLLER_LEAST_ITERATION_NS);
    if (shortest >= controller->sample_ns / 2 || iterations >= most)
        return false;
    double growth = fmin(controller->sample_ns / fmax(shortest, 1), CONTROLLER_MOST_GROWTH);
    controller_start_over(controller, set, (uint64_t)fmin(round(iterations * growth), most));
    return true;
}

/* Samples for `time_ns` by the workers' own clock. Finding the iteration count warms the code up as well. */
static void controller_sample_for(struct controller *controller, size_t set, double time_ns) {
    double spent = 0;
    size_t count = CONTROLLER_LEAST_SAMPLES;
    do {
        controller_batch(controller, set, count);
        if (controller->stopped)
            return;
        struct controller_lengths lengths = controller_lengths(controller, set, count);
        if (controller_unpin(controller, set) || controller_lengthen(controller, set, lengths.shortest)) {
            spent = 0;
            count = CONTROLLER_LEAST_SAMPLES;
            continue;
        }
        double each = fmax(lengths.total / (double)count, controller->sample_ns / 2);
        spent += each * (double)count;
        count = (size_t)fmax(1, fmin(ceil((time_ns - spent) / each), fmin(4 * (double)count, BENCH_BATCH_LIMIT)));
    } while (spent == 0 || spent < time_ns);
}

static void controller_sample(struct controller *controller, size_t set, double time_ns) {
    if (!controller->plan->iterations) {
        controller_sample_for(controller, set, time_ns);
        return;
    }
    do
        controller_batch(controller, set, 1);
    while (controller_unpin(controller, set));
}

static void controller_warm_up(struct controller *controller, size_t set) {
    uint64_t iterations = controller->measurements->sets[set].iterations;
    controller_sample_for(controller, set, controller->plan->warm_up_ns);
    controller_start_over(controller, set, iterations);
}

/* What the batches of all workers show. */
struct controller_review {
    struct batches_summary summaries[2];
    double shortest, longest; /* of the workers' times so far */
    bool is_uneven, is_settled, can_merge;
};

/* Whether the median ratio of two sides' samples is not that of their means. A machine that slows both leaves it so. */
static bool controller_sides_differ(struct controller *controller, size_t set, const struct controller_review *review) {
    const struct sample_set *old = &controller->measurements[0].sets[set],
                            *new = &controller->measurements[1].sets[set];
    double *ratios = malloc(old->samples.count * sizeof *ratios);
    if (!ratios)
        return controller->stopped = controller->out_of_memory = true;
    size_t count = 0;
    for (size_t i = 0; i < old->samples.count; i++)
        if (old->samples.items[i].time > 0)
            ratios[count++] = new->samples.items[i].time / old->samples.items[i].time;
    doubles_sort(ratios, count);
    /* Between two levels of equal weight, the median is right only by luck. */
    const struct batches_summary *sides = review->summaries;
    bool differ = count && (batches_contradict(&sides[0], &sides[1], ratios[(count - 1) / 2]) ||
                            batches_contradict(&sides[0], &sides[1], ratios[count / 2]));
    free(ratios);
    return differ;
}

static void controller_summarise(struct controller *controller, size_t worker, size_t set, const size_t *cuts,
                                 struct batches_summary *summary) {
    const struct sample_set *own = &controller->measurements[worker].sets[set];
    unsigned threads = controller->measurements[worker].benchmark->threads;
    if (batches_summarise(summary, own->batches.items, own->batches.count,
                          (struct batch_shape){own->iterations, threads ? threads : 1}, cuts) < 0)
        controller->stopped = controller->out_of_memory = true;
}

static bool controller_review(struct controller *controller, size_t set, struct controller_review *review) {
    *review = (struct controller_review){.shortest = INFINITY, .is_settled = true, .can_merge = true};
    for (size_t i = 0; i < controller->count && !controller->stopped; i++) {
        const struct sample_set *own = &controller->measurements[i].sets[set];
        struct batches_summary *summary = &review->summaries[i];
        controller_summarise(controller, i, set, NULL, summary);
        /* The batches of a loop that the compiler has removed take no time, and must still come to an end. */
        double elapsed = fmax(summary->elapsed, (double)own->batches.count * controller->sample_ns / 8);
        review->shortest = fmin(review->shortest, elapsed);
        review->longest = fmax(review->longest, elapsed);
        review->can_merge &= summary->can_merge;
    }
    if (controller->stopped)
        return false;
    review->is_uneven = controller->count == 2
                            ? controller_sides_differ(controller, set, review)
                            : controller->plan->history->watch_ns > 0 && review->summaries->stays_skewed;
    for (const struct batches_summary *own = review->summaries; own < review->summaries + controller->count; own++) {
        review->is_uneven |= own->has_spikes;
        review->is_settled &= own->is_settled;
    }
    review->is_settled |= !review->is_uneven;
    return !controller->stopped;
}

/* How much longer to sample, or 0. */
static double controller_time_to_add(const struct controller *controller, size_t set,
                                     const struct controller_review *review) {
    const double enough_ns = BATCHES_WINDOWS * BATCHES_PERIOD_NS, growth = 0.25;
    const struct sample_set *own = &controller->measurements->sets[set];
    double watch_ns = controller->plan->history->watch_ns;
    /* One side may be far slower than the other. */
    if (review->longest > 4 * enough_ns)
        return 0;
    if (review->shortest < watch_ns)
        return watch_ns - review->shortest;
    /* A cost can make batches so long that each holds it once or twice, and a few of those may be alike by chance. */
    size_t least_batches = review->is_uneven ? 4 * BATCHES_WINDOWS : watch_ns > 0 ? BATCHES_WINDOWS : 0;
    bool has_few = own->iterations > 1 && own->batches.count < least_batches;
    return has_few || (!review->is_settled && review->shortest < enough_ns) ? growth * review->longest : 0;
}

/* A side with no cost of its own is merged over the same moments as the other, so that the machine's drift cancels. */
static void controller_share_cuts(struct controller *controller, size_t set, struct batches_summary sides[2]) {
    size_t even = sides[0].unevenness < sides[1].unevenness ? 0 : 1;
    if (!sides[even].has_spikes && sides[even].unevenness < sides[1 - even].unevenness / 2)
        controller_summarise(controller, even, set, sides[1 - even].cuts, &sides[even]);
}

/*
 * Samples on until a rare cost would have come. If the batches are uneven then, it goes on until they are even again,
 * as after a disturbance, or until the cost has recurred often enough. Then it merges them, and returns true.
 */
static bool controller_amortise(struct controller *controller, size_t set) {
    const double most_watch_ns = 3 * BATCHES_PERIOD_NS;
    struct controller_review review;
    if (controller->plan->iterations)
        return false;
    for (double ns;
         controller_review(controller, set, &review) && (ns = controller_time_to_add(controller, set, &review)) > 0;)
        controller_sample(controller, set, ns);
    if (controller->stopped || !review.is_uneven || !review.can_merge)
        return false;
    if (controller->count == 2)
        controller_share_cuts(controller, set, review.summaries);
    controller->next_watch_ns =
        fmax(controller->next_watch_ns, fmin(fmax(review.shortest, BATCHES_PERIOD_NS), most_watch_ns));
    for (size_t i = 0; i < controller->count; i++) {
        struct sample_set *own = &controller->measurements[i].sets[set];
        /* At least half of the batches were samples, so there is room. */
        own->samples.count = BATCHES_MERGED;
        memcpy(own->samples.items, review.summaries[i].merged, sizeof review.summaries[i].merged);
    }
    return true;
}

/* The median of the last third, by which time any warming up is over. */
static double samples_late_median(const struct bench_sample *samples, size_t count) {
    double times[BENCH_BATCH_LIMIT];
    size_t late = count / 3 < COUNT_OF(times) ? (count + 2) / 3 : COUNT_OF(times);
    for (size_t i = 0; i < late; i++)
        times[i] = samples[count - late + i].time;
    return doubles_median(times, late);
}

/* Whether a side gets much faster when the other leaves it alone, both against its turns and against its own start. */
static bool controller_warms_slowly(struct controller *controller, size_t set) {
    const double faster = 0.85;
    for (struct measurement *side = controller->measurements; side < controller->measurements + controller->count;
         side++) {
        const struct sample_set *own = &side->sets[set];
        double each_ns = fmax(own->batches.items[own->batches.count - 1].sample.elapsed, 1);
        size_t count = (size_t)fmin(CONTROLLER_LONG_TURN_NS / each_ns, BENCH_BATCH_LIMIT);
        if (count < 3)
            continue;
        if (!controller_request_samples(controller, side, count, own->iterations))
            return false;
        double in_turns =
            fmin(samples_late_median(own->samples.items, own->samples.count), controller->answer.samples[0].time);
        if (samples_late_median(controller->answer.samples, count) < faster * in_turns)
            return true;
    }
    return false;
}

/* In the first pair, goes over to long turns if short ones keep a side cold. */
static void controller_choose_turns(struct controller *controller, size_t set) {
    struct measurement_history *history = controller->plan->history;
    if (controller->stopped || controller->count == 1 || history->threads != THREADS_UNKNOWN ||
        !(history->warms_slowly = controller_warms_slowly(controller, set)))
        return;
    controller_place(controller);
    controller_start_over(controller, set, controller->measurements->sets[set].iterations);
    controller_sample(controller, set, controller->plan->least_samples * controller->sample_ns);
    controller_amortise(controller, set);
}

static bool controller_visit_at_length(struct controller *controller, size_t set) {
    controller_enter(controller, set);
    controller_sample(controller, set, 0);
    bool is_uneven = controller_amortise(controller, set);
    controller_leave(controller, set);
    return is_uneven;
}

/* Keeps both ends. No size between them has samples yet. */
static void measurement_thin_sizes(struct measurement *measurement) {
    size_t last = measurement->set_count - 1;
    if (last < CONTROLLER_UNEVEN_SIZES)
        return;
    measurement->set_count = CONTROLLER_UNEVEN_SIZES;
    for (size_t i = 1; i < CONTROLLER_UNEVEN_SIZES; i++)
        measurement->sets[i] = measurement->sets[i * last / (CONTROLLER_UNEVEN_SIZES - 1)];
}

/* A rare cost's share is largest at one end of a slope. If there is one, measures the slope and returns true. */
static bool controller_visit_uneven_sizes(struct controller *controller) {
    if (controller->plan->history->watch_ns == 0 || controller->plan->iterations)
        return false;
    bool is_uneven = controller_visit_at_length(controller, 0);
    is_uneven |= controller_visit_at_length(controller, controller->measurements->set_count - 1);
    for (size_t i = 0; i < controller->count && is_uneven; i++)
        measurement_thin_sizes(&controller->measurements[i]);
    for (size_t set = 1; set + 1 < controller->measurements->set_count && is_uneven; set++)
        controller_visit_at_length(controller, set);
    return is_uneven;
}

/* In shuffled order, or a drift in the machine's speed would become slope. */
static void controller_visit_sizes(struct controller *controller) {
    size_t order[LINE_POINT_LIMIT], count = controller->measurements->set_count;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    double time_ns = controller->plan->time_ns / (double)(count * controller->plan->visits);
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC);
    for (unsigned visit = 0; visit < controller->plan->visits; visit++) {
        /* With long set-ups or iterations, one visit may have used up the time. */
        if (visit > 0 && (double)(clock_read_ns(CLOCK_MONOTONIC) - start) > controller->plan->time_ns)
            return;
        random_shuffle(controller->plan->random, order, count);
        for (size_t i = 0; i < count && !controller->stopped; i++) {
            controller_enter(controller, order[i]);
            controller_sample(controller, order[i], time_ns);
            controller_leave(controller, order[i]);
        }
    }
}

static void controller_time_cycles(struct controller *controller) {
    for (struct measurement *measurement = controller->measurements;
         measurement < controller->measurements + controller->count; measurement++) {
        if (controller->stopped)
            return;
        controller_send(controller, measurement, (struct request){.kind = REQUEST_CYCLE});
        if (controller_receive(controller, measurement, ANSWER_CYCLE)) {
            measurement->cycle_ns = controller->answer.cycle_ns;
            measurement->cycles_counted = controller->answer.counted;
        }
    }
}

static void measurement_choose_sizes(struct measurement *measurement, uint64_t iterations) {
    const struct benchmark *benchmark = measurement->benchmark;
    size_t sizes[LINE_POINT_LIMIT] = {0};
    measurement->set_count = benchmark->largest ? line_choose_sizes(benchmark->smallest, benchmark->largest, sizes) : 1;
    for (size_t i = 0; i < measurement->set_count; i++)
        measurement->sets[i] = (struct sample_set){.size = sizes[i], .iterations = iterations ? iterations : 1};
}

int controller_measure(struct measurement *measurements, size_t count, const struct measurement_plan *plan) {
    struct controller controller = {
        .measurements = measurements, .count = count, .plan = plan, .cpu = BENCH_ANY_CPU, .waits_counted = true};
    for (size_t i = 0; i < count; i++)
        measurement_choose_sizes(&measurements[i], plan->iterations ? plan->iterations : plan->history->iterations);
    /* A cost that has been seen must be absent twice. */
    controller.next_watch_ns = plan->history->watch_ns > BATCHES_PERIOD_NS ? BATCHES_PERIOD_NS : 0;
    size_t largest = measurements->set_count - 1;
    double set_up_ns = controller_begin(&controller, largest);
    double least_ns = fmax(plan->set_up_share * set_up_ns, plan->least_samples * controller.sample_ns);
    if (plan->warm_up_ns > 0)
        controller_warm_up(&controller, largest);
    if (largest == 0) {
        controller_sample(&controller, 0, fmax(plan->time_ns, least_ns));
        controller_amortise(&controller, 0);
        controller_choose_turns(&controller, 0);
    }
    controller_leave(&controller, largest);
    if (largest > 0 && !controller_visit_uneven_sizes(&controller))
        controller_visit_sizes(&controller);
    controller_time_cycles(&controller);
    for (size_t i = 0; i < count; i++)
        measurements[i].waits_counted = controller.waits_counted;
    controller_move(&controller, BENCH_ANY_CPU);
    if (!controller.stopped)
        *plan->history = (struct measurement_history){
            plan->history->threads == THREADS_SEEN ? THREADS_SEEN : THREADS_NONE, controller.next_watch_ns,
            measurements->benchmark->largest ? 0 : measurements->sets->iterations, plan->history->warms_slowly};
    return controller.out_of_memory ? -ENOMEM : 0;
}

void measurement_free(struct measurement *measurement) {
    for (size_t i = 0; i < measurement->set_count; i++) {
        free(measurement->sets[i].batches.items);
        free(measurement->sets[i].samples.items);
    }
}

int controller_warm(int channel, double ns) {
    struct answer answer;
    int status = request_send(channel, &(struct request){.kind = REQUEST_WARM, .cpu = BENCH_ANY_CPU, .ns = ns});
    return status < 0 ? status : answer_receive(channel, &answer);
}
