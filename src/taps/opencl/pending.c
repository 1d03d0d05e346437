#include "taps/opencl/pending.h"

#include "base/hash.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * A program that never waits is polled so many commands apart. In a queue that runs out of order, one poll looks past
 * so many unfinished commands, and the next goes on from there.
 */
enum { POLL_INTERVAL = 64, LOOK_AHEAD = 16 };

struct entry {
    struct command command;
    struct track *track;
    struct entry *next;
};

struct queue {
    cl_command_queue handle;
    struct track *track;
    bool is_in_order, is_listed;
    struct requested_properties requested;
    struct entry *first, *last;
    size_t count;
    struct queue *next_listed;
};

static struct {
    pthread_mutex_t lock;
    struct hash_set queues;
    struct queue *listed; /* those with entries, but for any that a thread is polling */
    uint64_t added;
    pid_t owner;
} pending = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool has_handle(const void *queue, const void *handle) {
    return ((const struct queue *)queue)->handle == handle;
}

static struct queue *find_locked(cl_command_queue handle) {
    return hash_set_find(&pending.queues, hash_pointer(handle), has_handle, handle);
}

static struct queue *find_or_add_locked(cl_command_queue handle) {
    struct queue *queue = find_locked(handle);
    if (queue || !(queue = calloc(1, sizeof *queue)))
        return queue;
    queue->handle = handle;
    if (hash_set_add(&pending.queues, hash_pointer(handle), queue) == 0)
        return queue;
    free(queue);
    return NULL;
}

const struct requested_properties *queue_requested_properties(cl_command_queue handle) {
    pthread_mutex_lock(&pending.lock);
    const struct queue *queue = find_locked(handle);
    const struct requested_properties *requested = queue && queue->requested.are_changed ? &queue->requested : NULL;
    pthread_mutex_unlock(&pending.lock);
    return requested;
}

static void list_locked(struct queue *queue) {
    if (queue->is_listed || !queue->first)
        return;
    queue->is_listed = true;
    queue->next_listed = pending.listed;
    STORE(pending.listed, queue);
}

static void append_locked(struct queue *queue, struct entry *entry) {
    entry->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = entry;
    queue->last = entry;
}

static struct entry *pop_locked(struct queue *queue) {
    struct entry *entry = queue->first;
    queue->first = entry->next;
    return entry;
}

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *ns) {
    return next.clGetEventProfilingInfo(event, which, sizeof *ns, ns, NULL) == CL_SUCCESS;
}

static void record(const struct entry *entry) {
    const struct command *command = &entry->command;
    cl_ulong queued = 0, start = 0, end = 0;
    if (read_time(command->event, CL_PROFILING_COMMAND_QUEUED, &queued) &&
        read_time(command->event, CL_PROFILING_COMMAND_START, &start) &&
        read_time(command->event, CL_PROFILING_COMMAND_END, &end) && start <= end && (start || !queued))
        track_add_profiled(entry->track, command->context, &command->work, command->queued,
                           start > queued ? start - queued : 0, end - start);
    else
        probe_remark("the OpenCL driver gave no times for some commands, which are left out");
}

static bool try_finish(const struct entry *entry) {
    cl_int state = CL_INVALID_EVENT;
    next.clGetEventInfo(entry->command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state > CL_COMPLETE)
        return false;
    if (state == CL_COMPLETE)
        record(entry);
    else
        probe_remark("some OpenCL commands ended with an error, and are left out");
    next.clReleaseEvent(entry->command.event);
    return true;
}

/* While a queue counts as listed but is off the list, only this thread takes entries from it. */
static void poll_locked(struct queue *queue, size_t look_ahead) {
    for (size_t left = queue->count; queue->first && left > 0 && look_ahead > 0; left--) {
        struct entry *entry = queue->first;
        pthread_mutex_unlock(&pending.lock);
        bool is_finished = try_finish(entry);
        pthread_mutex_lock(&pending.lock);
        if (is_finished) {
            free(pop_locked(queue));
            queue->count--;
        } else if (queue->is_in_order && look_ahead != SIZE_MAX) {
            return;
        } else {
            append_locked(queue, pop_locked(queue));
            look_ahead -= look_ahead != SIZE_MAX;
        }
    }
}

static void collect(size_t look_ahead) {
    if (!LOAD(pending.listed))
        return;
    pthread_mutex_lock(&pending.lock);
    struct queue *mine = pending.listed;
    STORE(pending.listed, NULL);
    while (mine) {
        struct queue *queue = mine;
        mine = queue->next_listed;
        poll_locked(queue, look_ahead);
        queue->is_listed = false;
        list_locked(queue);
    }
    pthread_mutex_unlock(&pending.lock);
}

void pending_collect(void) {
    collect(LOOK_AHEAD);
}

/* A forked child has its parent's entries, but none of the driver's threads. */
static void collect_at_exit(void) {
    if (LOAD(pending.owner) != getpid())
        return;
    collect(SIZE_MAX);
    if (LOAD(pending.listed))
        probe_remark("some OpenCL commands had not finished when the program exited, and are left out");
}

/* The driver has started by now, so its own handlers run later. */
static void prepare_exit(void) {
    STORE(pending.owner, getpid());
    atexit(collect_at_exit);
}

void queue_register(cl_command_queue handle, const struct requested_properties *requested) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_exit);
    probe_announce("opencl");
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    next.clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    next.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    struct track *track = track_of(device);
    pthread_mutex_lock(&pending.lock);
    struct queue *queue = find_or_add_locked(handle);
    if (queue) {
        queue->track = track;
        queue->is_in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        queue->requested = *requested;
    }
    pthread_mutex_unlock(&pending.lock);
}

/* Returns how many commands there have been, or 0 if the queue is unknown. */
static uint64_t try_add(cl_command_queue handle, struct entry *entry) {
    pthread_mutex_lock(&pending.lock);
    struct queue *queue = find_locked(handle);
    uint64_t added = queue ? ++pending.added : 0;
    if (queue) {
        entry->track = queue->track;
        append_locked(queue, entry);
        queue->count++;
        list_locked(queue);
    }
    pthread_mutex_unlock(&pending.lock);
    return added;
}

void pending_add(cl_command_queue handle, const struct command *command) {
    struct entry *entry = malloc(sizeof *entry);
    uint64_t added = 0;
    if (entry) {
        entry->command = *command;
        /* An extension's function makes queues without passing through the loader. */
        if (!(added = try_add(handle, entry))) {
            queue_register(handle, &(struct requested_properties){0});
            added = try_add(handle, entry);
        }
    }
    if (!added) {
        probe_count_drop();
        next.clReleaseEvent(command->event);
        free(entry);
    } else if (added % POLL_INTERVAL == 0) {
        pending_collect();
    }
}
