#include "stopwatch.h"

#include "figures.h"
#include "record/clock.h"

#include <math.h>

static uint64_t (*stopwatch_user_clock)(void);
static double stopwatch_read_cost, stopwatch_cpu_read_cost;

void stint_bench_set_clock(uint64_t (*now)(void)) {
    stopwatch_user_clock = now;
}

/* Unlike a bare read of the CPU's counter, the kernel's clock waits for the instructions before it. */
static uint64_t stopwatch_read(clockid_t clock) {
    return stopwatch_user_clock ? stopwatch_user_clock() : clock_read_ns(clock);
}

static void stopwatch_go(struct stopwatch *watch, bool reads_cpu) {
    if (reads_cpu)
        watch->cpu_resumed = stopwatch_read(watch->cpu_clock);
    watch->resumed = stopwatch_read(CLOCK_MONOTONIC);
}

static void stopwatch_halt(struct stopwatch *watch, bool reads_cpu) {
    watch->stopped = stopwatch_read(CLOCK_MONOTONIC);
    watch->timed += watch->stopped - watch->resumed;
    if (reads_cpu)
        watch->cpu_timed += stopwatch_read(watch->cpu_clock) - watch->cpu_resumed;
}

void stopwatch_start(struct stopwatch *watch, uint64_t iterations) {
    watch->iterations = iterations;
    watch->pauses = watch->timed = watch->cpu_timed = 0;
    stopwatch_go(watch, true);
    watch->started = watch->resumed;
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
    double elapsed = (double)(watch->stopped - watch->started);
    double time = fmax(0, (double)watch->timed - spans * stopwatch_read_cost);
    double cpu = fmax(0, (double)watch->cpu_timed - (watch->pauses_read_cpu ? spans : 1) * stopwatch_cpu_read_cost);
    if (watch->pauses && !watch->pauses_read_cpu && elapsed > 0)
        cpu *= time / elapsed;
    /* The CPU clock is a system call, which would swamp a short iteration. One that short is not waiting, either. */
    const double short_ns = 20e3;
    watch->pauses_read_cpu = elapsed / iterations > short_ns;
    return (struct bench_sample){time / iterations, cpu / iterations, time / iterations, elapsed};
}

/* A mean within each batch, since a clock may move in steps as long as a read. */
void stopwatch_calibrate(void) {
    enum { BATCHES = 9, PAUSES = 63 };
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
    stopwatch_read_cost = figures_median(reads, BATCHES);
    stopwatch_cpu_read_cost = figures_median(cpu_reads, BATCHES);
}
