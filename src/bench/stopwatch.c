#include "bench/stopwatch.h"

#include "base/allocation_counter.h"
#include "base/doubles.h"
#include "os/counter.h"
#include "os/elf_notes.h"

#include <math.h>

static uint64_t (*stopwatch_user_clock)(void);
static allocation_counter *stopwatch_allocation_counter;
static double stopwatch_read_cost, stopwatch_cpu_read_cost;

void stint_bench_set_clock(uint64_t (*now)(void)) {
    stopwatch_user_clock = now;
}

/* Without the fences, a body would overlap the clock reads, and subtracting their cost would remove too much. */
static uint64_t stopwatch_read(clockid_t clock) {
    counter_fence();
    uint64_t now = stopwatch_user_clock ? stopwatch_user_clock() : clock_read_ns(clock);
    counter_fence();
    return now;
}

static uint64_t stopwatch_read_allocations(const struct stopwatch *watch) {
    return stopwatch_allocation_counter ? stopwatch_allocation_counter(watch->cpu_clock == CLOCK_PROCESS_CPUTIME_ID)
                                        : 0;
}

static void stopwatch_go(struct stopwatch *watch, bool reads_cpu) {
    watch->allocations.resumed = stopwatch_read_allocations(watch);
    if (reads_cpu)
        watch->cpu.resumed = stopwatch_read(watch->cpu_clock);
    watch->wall.resumed = stopwatch_read(CLOCK_MONOTONIC);
}

static void stopwatch_halt_clock(struct stopwatch_clock *times, clockid_t clock) {
    times->stopped = stopwatch_read(clock);
    times->timed += times->stopped - times->resumed;
}

static void stopwatch_halt(struct stopwatch *watch, bool reads_cpu) {
    stopwatch_halt_clock(&watch->wall, CLOCK_MONOTONIC);
    if (reads_cpu)
        stopwatch_halt_clock(&watch->cpu, watch->cpu_clock);
    watch->allocations.timed += stopwatch_read_allocations(watch) - watch->allocations.resumed;
}

void stopwatch_start(struct stopwatch *watch, uint64_t iterations) {
    watch->iterations = iterations;
    watch->pauses = watch->wall.timed = watch->cpu.timed = watch->allocations.timed = 0;
    stopwatch_go(watch, true);
    watch->wall.started = watch->wall.resumed;
    watch->cpu.started = watch->cpu.resumed;
}

void stopwatch_pause(struct stopwatch *watch) {
    stopwatch_halt(watch, watch->pauses_read_cpu);
    watch->pauses++;
}

void stopwatch_resume(struct stopwatch *watch) {
    stopwatch_go(watch, watch->pauses_read_cpu);
}

struct bench_sample stopwatch_stop(struct stopwatch *watch) {
    stopwatch_halt(watch, true);
    double spans = (double)watch->pauses + 1, iterations = (double)watch->iterations;
    double elapsed = (double)(watch->wall.stopped - watch->wall.started);
    double time = fmax(0, (double)watch->wall.timed - spans * stopwatch_read_cost);
    double cpu = fmax(0, (double)watch->cpu.timed - (watch->pauses_read_cpu ? spans : 1) * stopwatch_cpu_read_cost);
    if (watch->pauses && !watch->pauses_read_cpu && elapsed > 0)
        cpu *= time / elapsed;
    /* The CPU clock is a system call, which disturbs the body, so pauses read it only if it strays from the other. */
    const double least_wait_ns = 10e3, least_share = 0.1;
    watch->off_cpu_ns = elapsed - (double)(watch->cpu.stopped - watch->cpu.started);
    double stray = fabs(watch->off_cpu_ns);
    watch->pauses_read_cpu = stray > least_share * elapsed && stray > least_wait_ns * iterations;
    return (struct bench_sample){time / iterations, cpu / iterations, time / iterations, elapsed};
}

static void stopwatch_find_counter(void *unused, const char *file, uint32_t type, void *distance) {
    (void)unused, (void)file, (void)type;
    allocation_counter *counter = (allocation_counter *)(void *)((char *)distance + *(int32_t *)distance);
    stopwatch_allocation_counter = counter(true) == ALLOCATIONS_UNKNOWN ? NULL : counter;
}

bool stopwatch_counts_allocations(void) {
    return stopwatch_allocation_counter;
}

/* A mean within each batch, since a clock may move in steps as long as a read. */
void stopwatch_calibrate(void) {
    enum { BATCHES = 9, PAUSES = 63 };
    elf_notes_visit(ALLOCATION_COUNTER_OWNER, stopwatch_find_counter, NULL);
    double reads[BATCHES], cpu_reads[BATCHES];
    for (size_t batch = 0; batch < BATCHES; batch++) {
        struct stopwatch watch = {.cpu_clock = CLOCK_PROCESS_CPUTIME_ID};
        stopwatch_start(&watch, 1);
        cpu_reads[batch] = stopwatch_stop(&watch).cpu;
        watch.pauses_read_cpu = false;
        stopwatch_start(&watch, PAUSES + 1);
        for (size_t pause = 0; pause < PAUSES; pause++) {
            stopwatch_pause(&watch);
            stopwatch_resume(&watch);
        }
        reads[batch] = stopwatch_stop(&watch).time;
    }
    stopwatch_read_cost = doubles_median(reads, BATCHES);
    stopwatch_cpu_read_cost = doubles_median(cpu_reads, BATCHES);
}
