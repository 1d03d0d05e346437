/* A tap's samples. A probe_samples is the struct thread that they belong to. */
#include "record/probe.h"

#include "arena/stacks.h"
#include "os/sampling/own_process.h"

bool probe_has_reader(void) {
    return recorder_start() && recorder->has_reader && !LOAD(recorder->arena.header->closed);
}

bool probe_follow_threads(void (*begins)(void), void (*ends)(void)) {
    if (!probe_has_reader())
        return false;
    STORE(recorder->thread_ends, ends);
    STORE(recorder->thread_begins, begins);
    return true;
}

static struct thread_samples *samples_of(const void *thread) {
    return recorder_at(LOAD(THREAD(thread)->samples));
}

struct probe_samples *probe_samples_begin(uint32_t id, struct probe_clocks clocks, uint64_t unsampled_ns,
                                          uint64_t period_ns) {
    struct thread *thread = pthread_getspecific(recorder->thread_key);
    struct thread_samples *samples = thread ? samples_of(thread) : NULL;
    if (!samples && (!thread || !(samples = arena_allocate(&recorder->arena, sizeof *samples))))
        return NULL;
    if (!thread->samples)
        samples->on_cpu.reset_ticks = samples->off_cpu.reset_ticks = LOAD(recorder->process->reset_ticks);
    struct thread_clocks totals;
    copy_words(&totals, &samples->totals, sizeof totals);
    struct thread_clocks origin = {clocks.now_ns - totals.life_ns, clocks.cpu_ns - totals.cpu_ns,
                                   clocks.ready_ns - totals.ready_ns};
    copy_words(&samples->origin, &origin, sizeof origin);
    STORE(samples->unsampled_ns, samples->unsampled_ns + unsampled_ns);
    STORE(samples->period_ns, period_ns);
    STORE(samples->id, id);
    STORE(thread->samples, recorder_offset(samples));
    return (struct probe_samples *)thread;
}

static void settle(struct thread_samples *samples, uint32_t id, struct probe_clocks clocks) {
    thread_samples_settle(samples, id, (struct thread_clocks){clocks.now_ns, clocks.cpu_ns, clocks.ready_ns});
}

void probe_samples_end(struct probe_samples *thread, struct probe_clocks clocks) {
    struct thread_samples *samples = samples_of(thread);
    settle(samples, LOAD(samples->id), clocks);
    STORE(samples->id, 0);
}

void probe_samples_settle(bool (*read)(uint32_t id, struct probe_clocks *clocks)) {
    const struct process_record *process = LOAD(recorder->process);
    for (const struct thread *thread = process ? recorder_at(LOAD(process->first_thread)) : NULL; thread;
         thread = recorder_at(LOAD(thread->next))) {
        struct thread_samples *samples = samples_of(thread);
        uint32_t id = samples ? LOAD(samples->id) : 0;
        struct probe_clocks clocks;
        if (id && read(id, &clocks))
            settle(samples, id, clocks);
    }
}

void probe_count_unload(void) {
    if (LOAD(recorder->process))
        __atomic_fetch_add(&recorder->process->unloads, 1, __ATOMIC_SEQ_CST);
}

uint32_t probe_unloads(void) {
    return LOAD(recorder->process) ? LOAD(recorder->process->unloads) : 0;
}

uint32_t probe_stack_module(const char *path, bool may_wait) {
    return stack_module_add(&recorder->arena, path, may_wait);
}

bool probe_samples_add(struct probe_samples *thread, const struct probe_sample *sample) {
    struct arena *arena = &recorder->arena;
    struct thread_samples *samples = samples_of(thread);
    const struct process_record *process = LOAD(recorder->process);
    if (!process)
        return true;
    stack_tree_follow_reset(arena, &samples->on_cpu, process, LOAD(samples->totals.cpu_ns));
    arena_offset node = sample->ns ? stack_tree_find(arena, &samples->on_cpu, process, THREAD(thread), sample->frames,
                                                     sample->count, sample->is_whole)
                                   : 0;
    stack_tree_add(arena, node, sample->ns, sample->step_ns);
    thread_samples_raise(&samples->totals.cpu_ns, sample->cpu_ns, LOAD(samples->origin.cpu_ns));
    if (node && ring_is_wanted())
        stack_tree_log(arena, &samples->on_cpu, node, sample->ns, own_time_ns());
    return !LOAD(arena->header->closed);
}
