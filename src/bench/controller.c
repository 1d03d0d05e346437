#include "bench/controller.h"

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
/* No iteration takes less, unless the compiler has removed the loop. */
#define CONTROLLER_LEAST_ITERATION_NS 0.05

/* A batch is judged by its shortest sample, since any one may have been interrupted. */
enum { CONTROLLER_LEAST_SAMPLES = 2, CONTROLLER_MOST_GROWTH = 100 };

struct controller {
    struct measurement *measurements;
    size_t count;
    const struct measurement_plan *plan;
    int cpu;
    struct affinity_pin pin;
    double sample_ns;
    size_t next; /* the index of the worker that goes first */
    bool stopped, out_of_memory;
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
    return !controller->stopped;
}

/* The controller moves to that CPU too, so that no request has to wake a sleeping one. */
static void controller_move(struct controller *controller, int cpu) {
    controller->cpu = cpu;
    affinity_pin(&controller->pin, cpu);
}

/* Times the cold pass, and learns from it whether the benchmark can be kept on one CPU. */
static void controller_first_pass(struct controller *controller) {
    bool parallel = false;
    for (size_t position = 0; position < controller->count; position++) {
        struct measurement *measurement = controller_in_order(controller, position);
        if (!controller_request_samples(controller, measurement, 1, 1))
            return;
        measurement->first_ns = controller->answer.samples[0].time;
        measurement->parallel = controller->answer.parallel;
        parallel = parallel || measurement->parallel;
    }
    controller->sample_ns = parallel ? CONTROLLER_PARALLEL_SAMPLE_NS : CONTROLLER_SAMPLE_NS;
    controller_move(controller, parallel ? BENCH_ANY_CPU : controller->answer.cpu);
}

/*
 * Starts the workers' loops, on the CPU that will sample them, and returns how long the set-up took.
 * Data that another CPU has set up lies in its cache and memory, which can double a side's time for a long while.
 */
static double controller_begin(struct controller *controller, size_t set) {
    const double long_set_up_ns = 1e6;
    if (controller->plan->is_serial)
        controller_move(controller, affinity_current_cpu());
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC);
    controller_enter(controller, set);
    double set_up_ns = (double)(clock_read_ns(CLOCK_MONOTONIC) - start);
    controller_first_pass(controller);
    bool one_has_moved = controller->count > 1 && !controller->plan->is_serial && controller->cpu != BENCH_ANY_CPU;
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

/*
 * A thread pool spins for a while after its work, as OpenMP's does, and would take cores from the other side. So the
 * side that waits is stopped, and each request begins with a sample that only lets the threads spread out again.
 */
static void controller_sample_one(struct controller *controller, size_t position, size_t set, size_t count) {
    struct measurement *measurement = controller_in_order(controller, position),
                       *other = controller_in_order(controller, position + 1);
    bool stops_other = other != measurement && controller->cpu == BENCH_ANY_CPU && !controller->stopped;
    size_t discarded = stops_other ? 1 : 0;
    if (stops_other)
        controller_signal(other, SIGSTOP);
    bool answered =
        controller_request_samples(controller, measurement, discarded + count, measurement->sets[set].iterations);
    if (stops_other)
        controller_signal(other, SIGCONT);
    for (size_t i = 0; i < count && answered; i++)
        if (!ARRAY_PUSH(&measurement->sets[set].samples, controller->answer.samples[discarded + i]))
            controller->stopped = controller->out_of_memory = true;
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

/* If samples of `shortest` are too short, raises the iterations, drops the samples so far, and returns true. */
static bool controller_lengthen(struct controller *controller, size_t set, double shortest) {
    double iterations = (double)controller->measurements->sets[set].iterations;
    double most = floor(controller->sample_ns / CONTROLLER_LEAST_ITERATION_NS);
    if (shortest >= controller->sample_ns / 2 || iterations >= most)
        return false;
    double growth = fmin(controller->sample_ns / fmax(shortest, 1), CONTROLLER_MOST_GROWTH);
    for (struct measurement *measurement = controller->measurements;
         measurement < controller->measurements + controller->count; measurement++) {
        measurement->sets[set].iterations = (uint64_t)fmin(round(iterations * growth), most);
        measurement->sets[set].samples.count = 0;
    }
    return true;
}

/* Samples for `time_ns` by the workers' own clock. Finding the iteration count warms the code up as well. */
static void controller_sample(struct controller *controller, size_t set, double time_ns) {
    if (controller->plan->iterations) {
        controller_batch(controller, set, 1);
        return;
    }
    double spent = 0;
    size_t count = CONTROLLER_LEAST_SAMPLES;
    do {
        controller_batch(controller, set, count);
        if (controller->stopped)
            return;
        struct controller_lengths lengths = controller_lengths(controller, set, count);
        if (controller_lengthen(controller, set, lengths.shortest)) {
            spent = 0;
            count = CONTROLLER_LEAST_SAMPLES;
            continue;
        }
        double each = fmax(lengths.total / (double)count, controller->sample_ns / 2);
        spent += each * (double)count;
        count = (size_t)fmax(1, fmin(ceil((time_ns - spent) / each), fmin(4 * (double)count, BENCH_BATCH_LIMIT)));
    } while (spent == 0 || spent < time_ns);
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
    struct controller controller = {.measurements = measurements, .count = count, .plan = plan, .cpu = BENCH_ANY_CPU};
    for (size_t i = 0; i < count; i++)
        measurement_choose_sizes(&measurements[i], plan->iterations);
    size_t largest = measurements->set_count - 1;
    double set_up_ns = controller_begin(&controller, largest);
    double least_ns = fmax(plan->set_up_share * set_up_ns, plan->least_samples * controller.sample_ns);
    if (largest == 0)
        controller_sample(&controller, 0, fmax(plan->time_ns, least_ns));
    controller_leave(&controller, largest);
    if (largest > 0)
        controller_visit_sizes(&controller);
    controller_time_cycles(&controller);
    controller_move(&controller, BENCH_ANY_CPU);
    return controller.out_of_memory ? -ENOMEM : 0;
}

void measurement_free(struct measurement *measurement) {
    for (size_t i = 0; i < measurement->set_count; i++)
        free(measurement->sets[i].samples.items);
}

int controller_warm(int channel, double ns) {
    struct answer answer;
    int status = request_send(channel, &(struct request){.kind = REQUEST_WARM, .cpu = BENCH_ANY_CPU, .ns = ns});
    return status < 0 ? status : answer_receive(channel, &answer);
}
