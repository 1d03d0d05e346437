/*
 * The calls that make tasks, as libgomp/libgomp_g.h of GCC declares them. libgomp is handed run_task in place of the
 * outlined function, and the task's data with a header in front.
 */
#include "taps/openmp/gnu_threads.h"
#include "taps/openmp/tasks.h"
#include "taps/openmp/waits.h"

#include <alloca.h>
#include <string.h>

/* From include/gomp-constants.h. A flag beyond these may mean that libgomp uses the data in a new way. */
enum {
    FLAG_DEPEND = 1 << 3,
    FLAG_NO_GROUP = 1 << 11,
    FLAG_REDUCTION = 1 << 12,
    FLAG_DETACH = 1 << 13,
    KNOWN_FLAGS = 0x7f1f,
};

/*
 * libgomp writes a detached task's event to the first word of the data, and a taskloop's bounds to the first two. It
 * reads a taskloop's reductions from the third.
 */
enum { EVENT_WORDS = 1, BOUND_WORDS = 2, REDUCTIONS_WORD = 2 };

struct header {
    uintptr_t words[REDUCTIONS_WORD + 1];
    void (*body)(void *);
    uint64_t origin;
    uint32_t data_offset;
    uint8_t written_words; /* how many of `words` the body must find in its own data */
    bool is_of_loop;
};

/* A task as the program describes it to libgomp. */
struct task {
    void (*body)(void *);
    void *data;
    void (*copy)(void *to, void *from); /* NULL where the data is copied as it is */
    long size, alignment;
};

/* What copy_task copies from. */
struct copy_source {
    struct header header;
    const struct task *task;
    bool has_event;
};

static void run_task(void *argument) {
    struct header *header = argument;
    uintptr_t *data = (uintptr_t *)((char *)argument + header->data_offset);
    if (header->written_words)
        memcpy(data, header->words, header->written_words * sizeof *data);
    struct probe_thread *thread = probe_thread();
    if (thread && header->is_of_loop)
        regions_count(thread, COUNT_TASKS);
    if (thread && UNLIKELY(omp_self.possible_wait))
        possible_wait_confirm(thread);
    bool has_begun = thread && task_begin(thread, header, header->origin);
    header->body(data);
    if (has_begun)
        task_end(header);
}

static void copy_task(void *to, void *from) {
    const struct copy_source *source = from;
    if (source->has_event)
        memcpy(source->task->data, source->header.words, EVENT_WORDS * sizeof(uintptr_t));
    *(struct header *)to = source->header;
    source->task->copy((char *)to + source->header.data_offset, source->task->data);
}

static size_t alignment_of(const struct task *task) {
    return (size_t)task->alignment > _Alignof(struct header) ? (size_t)task->alignment : _Alignof(struct header);
}

static size_t data_offset_of(const struct task *task) {
    return (sizeof(struct header) + alignment_of(task) - 1) & -alignment_of(task);
}

/* gcc gives a function to copy with unless the data is a few scalars, so this is little. */
static size_t room_for(const struct task *task) {
    return task->copy ? sizeof(struct copy_source) : alignment_of(task) + data_offset_of(task) + (size_t)task->size;
}

/* A task that has no function to copy with gets none, because libgomp then no longer discards it when it is cancelled.
 */
static struct task wrap(const struct task *task, unsigned flags, bool is_of_loop, void *room) {
    bool has_event = flags & FLAG_DETACH && task->data;
    size_t alignment = alignment_of(task), offset = data_offset_of(task);
    struct header *header = task->copy ? room : (void *)((char *)room + (-(uintptr_t)room & (alignment - 1)));
    *header = (struct header){.body = task->body,
                              .origin = task_origin(site_name(OMP_TASK, (uintptr_t)task->body, NULL)),
                              .data_offset = (uint32_t)offset,
                              .written_words = is_of_loop                 ? BOUND_WORDS
                                               : has_event && !task->copy ? EVENT_WORDS
                                                                          : 0,
                              .is_of_loop = is_of_loop};
    if (is_of_loop && flags & FLAG_REDUCTION)
        header->words[REDUCTIONS_WORD] = ((const uintptr_t *)task->data)[REDUCTIONS_WORD];
    if (task->copy) {
        struct copy_source *source = room;
        source->task = task;
        source->has_event = has_event;
    } else if (task->size) {
        memcpy((char *)header + offset, task->data, (size_t)task->size);
    }
    return (struct task){run_task, header, task->copy ? copy_task : NULL, (long)offset + task->size, (long)alignment};
}

#define TASK_PARAMETERS void (*body)(void *), void *data, void (*copy)(void *, void *), long size, long alignment
#define TASK_ARGUMENTS(task) (task).body, (task).data, (task).copy, (task).size, (task).alignment

typedef void task_call(TASK_PARAMETERS, bool may_defer, unsigned flags, void **dependences, int priority, void *event);
typedef void taskloop_call(TASK_PARAMETERS, unsigned flags, unsigned long count, int priority, long from, long to,
                           long step);

/* NULL if the call is to go on as it is. */
static inline struct probe_thread *maker_of(struct callee callee, void (*body)(void *), unsigned flags) {
    if (callee.has_tool_interface)
        tasks_announce((uintptr_t)body);
    return flags & ~(unsigned)KNOWN_FLAGS ? NULL : gnu_thread(callee);
}

/* libgomp may run any task at once. The call then first waits for its dependences, and afterwards for its event. */
static void make_task(struct probe_thread *thread, task_call *next, const struct task *task, bool may_defer,
                      unsigned flags, void **dependences, int priority, void *event) {
    struct task wrapped = wrap(task, flags, false, alloca(room_for(task)));
    regions_count(thread, COUNT_TASKS);
    struct possible_wait wait;
    bool may_wait = flags & (FLAG_DEPEND | FLAG_DETACH);
    if (may_wait)
        possible_wait_begin(thread, &wait, OMP_TASKWAIT, (uintptr_t)task->body);
    next(TASK_ARGUMENTS(wrapped), may_defer, flags, dependences, priority, event);
    if (may_wait)
        possible_wait_end(&wait, false);
}

/* Only libgomp knows how many tasks it makes, so they are counted as they run. The call ends with a taskgroup's wait.
 */
static void make_taskloop(struct probe_thread *thread, taskloop_call *next, const struct task *task, unsigned flags,
                          unsigned long count, int priority, long from, long to, long step) {
    struct task wrapped = wrap(task, flags, true, alloca(room_for(task)));
    bool waits = !(flags & FLAG_NO_GROUP);
    if (flags & FLAG_REDUCTION)
        regions_count(thread, COUNT_REDUCTIONS);
    if (waits)
        taskwait_begin(thread, (uintptr_t)task->body, "taskgroup", probe_now(thread));
    next(TASK_ARGUMENTS(wrapped), flags, count, priority, from, to, step);
    if (waits)
        wait_end(OMP_TASKWAIT);
}

/* Older compilers pass fewer arguments, and libgomp reads only those that the flags call for. */
SHARED_ENTRY_POINT(void, GOMP_task, "GOMP_2.0",
                   (TASK_PARAMETERS, bool may_defer, unsigned flags, void **dependences, int priority, void *event),
                   body, {
                       struct probe_thread *thread = maker_of(callee, body, flags);
                       if (thread)
                           make_task(thread, next, &(struct task){body, data, copy, size, alignment}, may_defer, flags,
                                     dependences, priority, event);
                       else
                           next(body, data, copy, size, alignment, may_defer, flags, dependences, priority, event);
                   });

/* The bounds are only passed on, so one type serves for both. */
#define TASKLOOP_CALL(name)                                                                                            \
    SHARED_ENTRY_POINT(                                                                                                \
        void, name, "GOMP_4.5",                                                                                        \
        (TASK_PARAMETERS, unsigned flags, unsigned long count, int priority, long from, long to, long step), body, {   \
            struct probe_thread *thread = maker_of(callee, body, flags);                                               \
            if (thread)                                                                                                \
                make_taskloop(thread, next, &(struct task){body, data, copy, size, alignment}, flags, count, priority, \
                              from, to, step);                                                                         \
            else                                                                                                       \
                next(body, data, copy, size, alignment, flags, count, priority, from, to, step);                       \
        })

TASKLOOP_CALL(GOMP_taskloop);
TASKLOOP_CALL(GOMP_taskloop_ull);
