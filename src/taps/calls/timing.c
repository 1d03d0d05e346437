#include "taps/calls/timing.h"

#include "os/loader/stack_reach.h"
#include "os/pages.h"
#include "taps/calls/stubs.h"
#include "taps/calls/unsafe.h"
#include "taps/calls/wrapper.h"

#include <pthread.h>
#include <unistd.h>

enum { FIRST_CALLS = 16, MOST_CALLS = 1 << 16 };

struct open_call {
    const struct call_frame *frame; /* only compared, since its stack may be gone */
    struct probe_zone *zone;
};

struct call_stack {
    struct open_call *calls;
    uint32_t depth, capacity;
};

static STINT_THREAD_LOCAL_ struct {
    struct probe_guard guard;
    struct call_stack open;
    pid_t parent; /* 0, or the process whose thread this is, while a child may have the same variables */
    bool is_forking, is_own_work;
    struct stack_reach reach;
    struct open_call first_calls[FIRST_CALLS];
    uint32_t known_paths[32]; /* hashes of a zone and a function that has been called in it */
} self;

static pthread_key_t stack_key;
static struct callee *empty_callee;

/* ---- The guard, and other processes ---- */

static bool begin_own_work(const void *stack_pointer) {
    if (!probe_guard_enter(&self.guard, stack_pointer))
        return false;
    self.is_own_work = true;
    return true;
}

/* The work may go on on another stack, so the guard is then held from above all stacks. */
bool timing_begin_own_work(void) {
    if (!begin_own_work(__builtin_frame_address(0)))
        return false;
    probe_guard_leave(&self.guard);
    return begin_own_work((const void *)UINTPTR_MAX); // NOLINT(performance-no-int-to-ptr): it is only compared
}

void timing_end_own_work(void) {
    self.is_own_work = false;
    probe_guard_leave(&self.guard);
}

struct probe_thread *timing_thread(void) {
    return self.open.calls && !self.parent ? probe_thread() : NULL;
}

static bool is_in_child(void) {
    if (self.parent && self.parent != getpid())
        return true;
    if (!self.is_forking)
        self.parent = 0;
    return false;
}

void timing_expect_child(void) {
    if (!self.parent)
        self.parent = getpid();
}

/* Other handlers run in the child before the recorder's has given it a record of its own. */
static void before_fork(void) {
    timing_expect_child();
    self.is_forking = true;
}

static void after_fork(void) {
    self.is_forking = false;
}

static void after_fork_in_child(void) {
    self.is_forking = false;
    self.parent = 0;
    self.open.depth = 0;
}

/* ---- The open calls ---- */

static void free_calls(void *calls) {
    self.open = (struct call_stack){0};
    pages_free(calls, MOST_CALLS * sizeof *self.open.calls);
}

/* The C library calls free after a thread's last destructor, so the first calls need no memory that must be freed. */
static bool make_room(void) {
    if (!self.open.calls)
        self.open = (struct call_stack){self.first_calls, 0, FIRST_CALLS};
    struct open_call *more = self.open.depth == FIRST_CALLS && self.open.capacity == FIRST_CALLS
                                 ? pages_allocate(MOST_CALLS * sizeof *more)
                                 : NULL;
    if (more) {
        self.open =
            (struct call_stack){memcpy(more, self.first_calls, sizeof self.first_calls), FIRST_CALLS, MOST_CALLS};
        pthread_setspecific(stack_key, more);
    }
    return self.open.depth < self.open.capacity;
}

/* The zones of blocks and functions inside the call were left with it. */
static void close_with_inner_zones(struct probe_thread *thread, struct probe_zone *zone) {
    struct probe_zone *open = probe_current(thread);
    size_t inside = 0;
    for (; open && open != zone; open = probe_parent(open))
        inside++;
    for (; open && inside && !probe_unended_zone(thread, zone) && probe_current(thread) != zone; inside--)
        probe_close(thread, probe_current(thread));
    probe_close(thread, zone);
}

static void close_left_calls(uint32_t depth) {
    struct probe_thread *thread = self.open.depth > depth ? probe_thread() : NULL;
    for (; self.open.depth > depth; self.open.depth--)
        if (thread)
            close_with_inner_zones(thread, self.open.calls[self.open.depth - 1].zone);
}

/* How many calls are still running, if this is the stack pointer. A signal's stack may lie above the thread's. */
static uint32_t depth_at(uintptr_t stack_pointer) {
    uint32_t depth = self.open.depth;
    stack_t signals = {0};
    if (depth)
        sigaltstack(NULL, &signals);
    struct stack_bounds other = {(uintptr_t)signals.ss_sp, signals.ss_flags & SS_DISABLE ? 0 : signals.ss_size};
    for (; depth; depth--) {
        uintptr_t frame = (uintptr_t)self.open.calls[depth - 1].frame;
        bool is_on_other = stack_holds(other, frame);
        if (is_on_other == stack_holds(other, stack_pointer) ? frame >= stack_pointer : !is_on_other)
            break;
    }
    return depth;
}

static void close_unseen_ends(uint32_t depth) {
    if (depth < self.open.depth)
        probe_remark("some library calls were left by a switch of stacks, as between fibers; "
                     "each ends where the next call began or ended");
    close_left_calls(depth);
}

/*
 * Runs a slow path so that the program cannot tell. False, without a call, if the thread may record nothing now.
 * `place` is on the stack, and the guard takes any holder below it for one that a signal's handler has jumped out of.
 */
static bool as_own_work(bool (*work)(void *place), void *place) {
    if (is_in_child() || !begin_own_work(place))
        return false;
    int saved_errno = errno;
    bool result = work(place);
    errno = saved_errno;
    timing_end_own_work();
    return result;
}

static bool close_jumped_calls(void *stack_pointer) {
    close_left_calls(depth_at((uintptr_t)stack_pointer));
    return true;
}

void timing_jump_to(uintptr_t stack_pointer) {
    if (self.open.depth || self.guard.held_at)
        as_own_work(close_jumped_calls, (void *)stack_pointer); // NOLINT(performance-no-int-to-ptr): only compared
}

static bool close_innermost_call(void *unused) {
    (void)unused;
    close_left_calls(self.open.depth - 1);
    return true;
}

/* It leaves the unwinder's context alone, because a program may have several unwinders, each with its own layout. */
_Unwind_Reason_Code call_unwind(int version, _Unwind_Action actions) {
    (void)version;
    if (actions & _UA_CLEANUP_PHASE && self.open.depth)
        as_own_work(close_innermost_call, __builtin_frame_address(0));
    return _URC_CONTINUE_UNWIND;
}

/* ---- What a call costs ---- */

static void do_nothing(void) {
}

/* It runs inside a slow path, and has to find the thread as the program's calls do. */
static void repeat_calls(const void *name, unsigned calls) {
    (void)name;
    struct open_call call;
    struct call_stack open = self.open;
    struct probe_guard guard = self.guard;
    self.open = (struct call_stack){&call, 0, 1};
    probe_guard_leave(&self.guard);
    for (void (*volatile stub)(void) = (void (*)(void))empty_callee->stub; calls; calls--)
        stub();
    self.guard = guard;
    self.is_own_work = true;
    self.open = open;
}

static probe_calibration calibration = {.repeat = repeat_calls};

static void keep_calibrated(struct probe_thread *thread) {
    if (!self.parent)
        probe_calibrate(thread, empty_callee->name, &calibration);
}

/* ---- Entering ---- */

/* A stack may end within the arguments' reach. */
FAST_PATH size_t bytes_in_own_page(const struct call_frame *frame) {
    return SMALLEST_PAGE_BYTES - 1 - ((uintptr_t)(frame + 1) - 1) % SMALLEST_PAGE_BYTES;
}

static void copy_arguments_with_care(struct probe_thread *thread, struct call_frame *frame) {
    size_t near = bytes_in_own_page(frame);
    bool has_all = near >= STACK_ARGUMENT_BYTES;
    if (!has_all) {
        uint64_t start = probe_begin_overhead(thread);
        has_all = stack_reach_has_page(&self.reach, (uintptr_t)(frame + 1) + near);
        probe_end_overhead(thread, start);
    }
    if (has_all)
        wrapper_copy_arguments(frame);
    else
        memcpy(frame->arguments, frame + 1, near);
}

/*
 * A copy of the recorder that is linked into the program calls the C library too, also under its lock. That matters
 * only for a new zone, and threads would contend if each slow call tried the lock.
 */
static bool is_under_recorder_s_lock(const struct call_frame *frame) {
    const struct probe_thread *thread = timing_thread();
    uint64_t path = hash_combine(thread ? hash_pointer(probe_current(thread)) : 0, (uintptr_t)frame->callee);
    uint32_t *known = &self.known_paths[path % COUNT_OF(self.known_paths)];
    if (thread && *known == path >> 32)
        return false;
    if (!probe_lock())
        return true;
    probe_unlock();
    *known = (uint32_t)(path >> 32);
    return false;
}

/* While such a copy calibrates, the thread has a record on the stack, which can take no new zone. */
static bool is_in_foreign_calibration(const struct probe_thread *thread, const struct call_frame *frame) {
    enum { CALIBRATION_STACK_BYTES = 1 << 15 };
    return (uintptr_t)thread - (uintptr_t)frame < CALIBRATION_STACK_BYTES && frame->callee != empty_callee;
}

/* False if its calls are not to be timed. */
static bool name_callee(struct probe_thread *thread, struct callee *callee) {
    if (LOAD(callee->name))
        return true;
    uint64_t start = probe_begin_overhead(thread);
    const char *reason = unsafe_find_reason(callee->symbol, callee->code);
    if (reason) {
        probe_remark("%.500s is not timed, because it %s", callee->title, reason);
        STORE(callee->is_passed_on, true);
    } else {
        probe_announce("calls");
        STORE(callee->name, probe_zone_name(&(struct probe_zone_spec){.text = callee->title}));
    }
    probe_end_overhead(thread, start);
    return !reason;
}

static bool open_call(void *place) {
    struct call_frame *frame = place;
    struct probe_thread *thread = is_under_recorder_s_lock(frame) ? NULL : probe_thread();
    if (!thread || is_in_foreign_calibration(thread, frame) || probe_is_paused(thread) ||
        !name_callee(thread, frame->callee))
        return false;
    if (self.open.depth && self.open.calls[self.open.depth - 1].frame <= frame)
        close_unseen_ends(depth_at((uintptr_t)(frame + 1)));
    const struct probe_name *name = LOAD(frame->callee->name);
    if (!name || !make_room()) {
        probe_count_drop();
        return false;
    }
    copy_arguments_with_care(thread, frame);
    keep_calibrated(thread);
    struct probe_zone *zone = probe_open(thread, name);
    self.open.calls[self.open.depth++] = (struct open_call){frame, zone};
    probe_set_cost(zone, &calibration);
    return true;
}

/* The hook comes last, because the tap's own work would undo timing_expect_child. */
static bool enter_slowly(struct call_frame *frame) {
    const struct callee *callee = frame->callee;
    bool is_wanted = !LOAD(callee->is_passed_on), is_open = is_wanted && as_own_work(open_call, frame);
    /* A signal's handler has interrupted a fast path. */
    if (is_wanted && !is_open && self.guard.held_at && !self.is_own_work)
        probe_count_drop();
    if (callee->hook)
        callee->hook(frame);
    return is_open;
}

FAST_PATH bool try_enter(struct call_frame *frame) {
    const struct probe_name *name = LOAD(frame->callee->name);
    struct open_call *call = self.open.calls + self.open.depth;
    if (UNLIKELY(!name || self.parent || self.open.depth == self.open.capacity) ||
        (self.open.depth && UNLIKELY(call[-1].frame <= frame)))
        return false;
    if (UNLIKELY(bytes_in_own_page(frame) < STACK_ARGUMENT_BYTES) &&
        !stack_holds(self.reach.known, (uintptr_t)(frame + 1) + STACK_ARGUMENT_BYTES))
        return false;
    wrapper_copy_arguments(frame);
    /* It is listed first, in case a signal's handler jumps out of here. */
    *call = (struct open_call){frame, NULL};
    STORE(self.open.depth, self.open.depth + 1);
    if (!UNLIKELY(!probe_try_open(name, &call->zone)))
        return true;
    self.open.depth--;
    return false;
}

/* The fast paths call no function, and the file is compiled to use only the general registers. */
bool call_enter(struct call_frame *frame) {
    const struct callee *callee = frame->callee;
    frame->target = LOAD(callee->target);
    if (!UNLIKELY(callee->hook)) {
        if (UNLIKELY(LOAD(callee->is_passed_on)))
            return false;
        if (probe_guard_try(&self.guard, frame)) {
            bool is_open = try_enter(frame);
            probe_guard_leave(&self.guard);
            if (!UNLIKELY(!is_open))
                return true;
        }
    }
    return wrapper_keep_registers(frame, enter_slowly);
}

/* ---- Leaving ---- */

/* A call is not in the list after fork, nor if it seemed to be over while its fiber was set aside. */
static bool close_call(void *frame) {
    uint32_t depth = self.open.depth;
    while (depth && self.open.calls[depth - 1].frame != frame)
        depth--;
    struct probe_thread *thread = depth ? probe_thread() : NULL;
    if (!thread)
        return false;
    close_unseen_ends(depth);
    probe_close(thread, self.open.calls[depth - 1].zone);
    self.open.depth--;
    keep_calibrated(thread);
    return true;
}

static bool leave_slowly(struct call_frame *frame) {
    return as_own_work(close_call, frame);
}

FAST_PATH bool try_leave(const struct call_frame *frame) {
    if (UNLIKELY(!self.open.depth || self.parent))
        return false;
    const struct open_call *call = &self.open.calls[self.open.depth - 1];
    if (UNLIKELY(call->frame != frame || !call->zone || !probe_try_close(call->zone)))
        return false;
    self.open.depth--;
    return true;
}

void call_leave(struct call_frame *frame) {
    if (probe_guard_try(&self.guard, frame)) {
        bool is_closed = try_leave(frame);
        probe_guard_leave(&self.guard);
        if (!UNLIKELY(!is_closed))
            return;
    }
    wrapper_keep_registers(frame, leave_slowly);
}

bool timing_start(void) {
    wrapper_start();
    const struct probe_name *name = probe_zone_name(&(struct probe_zone_spec){.text = "empty call"});
    empty_callee = name ? stubs_add(&(struct callee){(const void *)do_nothing, name, .symbol = ""}) : NULL;
    return empty_callee && pthread_key_create(&stack_key, free_calls) == 0 &&
           pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0;
}
