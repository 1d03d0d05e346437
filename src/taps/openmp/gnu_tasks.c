/*
 * The calls that make tasks, as libgomp/libgomp_g.h of GCC declares them. libgomp is handed run_task in place of the
 * outlined function, and the task's data with a header in front.
 *
 * libgomp may run a task inside the call that makes it, so recursion repeats whatever these functions leave on the
 * stack. They keep their data on the heap, do their work in callees that return first, and end in tail calls.
 */
#include "taps/openmp/gnu_threads.h"
#include "taps/openmp/tasks.h"
#include "taps/openmp/waits.h"

#include <stdlib.h>
#include <string.h>

/* From include/gomp-constants.h. A flag beyond these may mean that libgomp uses the data in a new way. */
enum {
    FLAG_DEPEND = 1 << 3,
    FLAG_PRIORITY = 1 << 4,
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

/* One call to libgomp. */
struct wrapping {
    void *next;
    struct task task, wrapped;
    struct possible_wait wait;
    bool has_event;
    size_t room_size;
    char room[]; /* for the header and, unless copy_task makes the copies, the data */
};

/* Where the body of a task finds its data. */
struct start {
    void *data;
    bool is_recorded;
};

/* The spare wrapping serves the next call too, so a task that is run straight from there gets the program's data. */
__attribute__((noinline)) static struct start start_task(struct header *header) {
    const struct wrapping *spare = omp_self.spare_wrapping;
    void *data = spare && spare->wrapped.data == header ? spare->task.data : (char *)header + header->data_offset;
    if (header->written_words)
        memcpy(data, header->words, header->written_words * sizeof(uintptr_t));
    struct probe_thread *thread = probe_thread();
    if (thread && header->is_of_loop)
        regions_count(thread, COUNT_TASKS);
    if (thread && UNLIKELY(omp_self.possible_wait))
        possible_wait_confirm(thread);
    return (struct start){data, thread && task_begin(thread, header, header->origin)};
}

static void run_task(void *argument) {
    struct header *header = argument;
    struct start start = start_task(header);
    if (!start.is_recorded) {
        header->body(start.data);
        return;
    }
    header->body(start.data);
    task_end(header);
}

static size_t alignment_of(const struct task *task) {
    return (size_t)task->alignment > _Alignof(struct header) ? (size_t)task->alignment : _Alignof(struct header);
}

/* With a function to copy, the header is followed by its wrapping's address. */
static void copy_task(void *to, void *from) {
    const struct header *header = from;
    const struct wrapping *wrapping = *(struct wrapping *const *)(header + 1);
    if (wrapping->has_event)
        memcpy(wrapping->task.data, header->words, EVENT_WORDS * sizeof(uintptr_t));
    *(struct header *)to = *header;
    wrapping->task.copy((char *)to + header->data_offset, wrapping->task.data);
}

/* NULL if memory is short. */
static struct wrapping *spare_with_room(size_t size) {
    if (UNLIKELY(!omp_self.spare_wrapping || omp_self.spare_wrapping->room_size < size)) {
        int saved_errno = errno;
        free(omp_self.spare_wrapping);
        if ((omp_self.spare_wrapping = malloc(sizeof(struct wrapping) + size)))
            omp_self.spare_wrapping->room_size = size;
        else
            probe_count_drop();
        errno = saved_errno;
    }
    return omp_self.spare_wrapping;
}

/* A task that has no function to copy with gets none, because libgomp then no longer discards it when it is cancelled.
 */
static inline struct wrapping *wrap(struct callee callee, struct task task, unsigned flags, bool is_of_loop) {
    size_t alignment = alignment_of(&task), offset = (sizeof(struct header) + alignment - 1) & -alignment;
    struct wrapping *wrapping = spare_with_room(alignment + offset + (task.copy ? sizeof(void *) : (size_t)task.size));
    if (!wrapping)
        return NULL;
    struct header *header = (void *)(wrapping->room + (-(uintptr_t)wrapping->room & (alignment - 1)));
    wrapping->next = callee.function;
    wrapping->task = task;
    wrapping->wrapped =
        (struct task){run_task, header, task.copy ? copy_task : NULL, (long)offset + task.size, (long)alignment};
    wrapping->has_event = flags & FLAG_DETACH && task.data;
    *header = (struct header){.body = task.body,
                              .origin = task_origin(site_name(OMP_TASK, (uintptr_t)task.body, NULL)),
                              .data_offset = (uint32_t)offset,
                              .written_words = is_of_loop                          ? BOUND_WORDS
                                               : wrapping->has_event && !task.copy ? EVENT_WORDS
                                                                                   : 0,
                              .is_of_loop = is_of_loop};
    if (is_of_loop && flags & FLAG_REDUCTION)
        header->words[REDUCTIONS_WORD] = ((const uintptr_t *)task.data)[REDUCTIONS_WORD];
    if (task.copy)
        *(struct wrapping **)(header + 1) = wrapping;
    else if (task.data)
        memcpy((char *)header + offset, task.data, (size_t)task.size);
    return wrapping;
}

/* After a call that took the spare wrapping for itself, because other tasks could run before libgomp had read it. */
static void give_back(struct wrapping *wrapping) {
    if (omp_self.spare_wrapping)
        free(wrapping);
    else
        omp_self.spare_wrapping = wrapping;
}

#define TASK_PARAMETERS void (*body)(void *), void *data, void (*copy)(void *, void *), long size, long alignment
#define TASK_ARGUMENTS(task) (task).body, (task).data, (task).copy, (task).size, (task).alignment

/* Older compilers pass fewer arguments, and libgomp reads only those that the flags call for. */
typedef void short_task_call(TASK_PARAMETERS, bool may_defer, unsigned flags);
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
static inline struct wrapping *begin_task_call(struct callee callee, struct task task, unsigned flags) {
    struct probe_thread *thread = maker_of(callee, task.body, flags);
    struct wrapping *wrapping = thread ? wrap(callee, task, flags, false) : NULL;
    if (!wrapping)
        return NULL;
    regions_count(thread, COUNT_TASKS);
    wrapping->wait.is_confirmed = false;
    if (flags & (FLAG_DEPEND | FLAG_DETACH))
        possible_wait_begin(thread, &wrapping->wait, OMP_TASKWAIT, (uintptr_t)task.body | PLACE_IS_BODY);
    return wrapping;
}

__attribute__((noinline)) static void end_task_call(struct wrapping *wrapping) {
    possible_wait_end(&wrapping->wait, false);
    give_back(wrapping);
}

__attribute__((noinline)) static void make_task(struct wrapping *wrapping, bool may_defer, unsigned flags,
                                                void **dependences, int priority, void *event) {
    omp_self.spare_wrapping = NULL;
    ((task_call *)wrapping->next)(TASK_ARGUMENTS(wrapping->wrapped), may_defer, flags, dependences, priority, event);
    end_task_call(wrapping);
}

SHARED_ENTRY_POINT(
    void, GOMP_task, "GOMP_2.0",
    (TASK_PARAMETERS, bool may_defer, unsigned flags, void **dependences, int priority, void *event), body, {
        struct wrapping *wrapping = begin_task_call(callee, (struct task){body, data, copy, size, alignment}, flags);
        bool is_short = !(flags & (FLAG_DEPEND | FLAG_PRIORITY | FLAG_DETACH | ~(unsigned)KNOWN_FLAGS));
        if (wrapping && is_short) {
            ((short_task_call *)wrapping->next)(TASK_ARGUMENTS(wrapping->wrapped), may_defer, flags);
        } else if (wrapping) {
            make_task(wrapping, may_defer, flags, dependences, priority, event);
        } else if (is_short) {
            ((short_task_call *)callee.function)(body, data, copy, size, alignment, may_defer, flags);
        } else {
            next(body, data, copy, size, alignment, may_defer, flags, dependences, priority, event);
            /* A tail call would write all arguments to the caller's frame, where some may not be. */
            __asm__ volatile("");
        }
    });

/* Only libgomp knows how many tasks it makes, so they are counted as they run. The call ends with a taskgroup's wait.
 */
static struct wrapping *begin_taskloop_call(struct callee callee, struct task task, unsigned flags) {
    struct probe_thread *thread = maker_of(callee, task.body, flags);
    struct wrapping *wrapping = thread ? wrap(callee, task, flags, true) : NULL;
    if (!wrapping)
        return NULL;
    if (flags & FLAG_REDUCTION)
        regions_count(thread, COUNT_REDUCTIONS);
    wrapping->wait = (struct possible_wait){OMP_TASKWAIT, .is_confirmed = !(flags & FLAG_NO_GROUP)};
    if (wrapping->wait.is_confirmed)
        taskwait_begin(thread, (uintptr_t)task.body | PLACE_IS_BODY, "taskgroup", probe_now(thread));
    return wrapping;
}

__attribute__((noinline)) static void make_taskloop(struct wrapping *wrapping, unsigned flags, unsigned long count,
                                                    int priority, long from, long to, long step) {
    omp_self.spare_wrapping = NULL;
    ((taskloop_call *)wrapping->next)(TASK_ARGUMENTS(wrapping->wrapped), flags, count, priority, from, to, step);
    end_task_call(wrapping);
}

/* The bounds are only passed on, so one type serves for both. */
#define TASKLOOP_CALL(name)                                                                                          \
    SHARED_ENTRY_POINT(                                                                                              \
        void, name, "GOMP_4.5",                                                                                      \
        (TASK_PARAMETERS, unsigned flags, unsigned long count, int priority, long from, long to, long step), body, { \
            struct wrapping *wrapping =                                                                              \
                begin_taskloop_call(callee, (struct task){body, data, copy, size, alignment}, flags);                \
            if (wrapping)                                                                                            \
                make_taskloop(wrapping, flags, count, priority, from, to, step);                                     \
            else                                                                                                     \
                next(body, data, copy, size, alignment, flags, count, priority, from, to, step);                     \
        })

TASKLOOP_CALL(GOMP_taskloop);
TASKLOOP_CALL(GOMP_taskloop_ull);
