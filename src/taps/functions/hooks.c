/* What code built with -finstrument-functions calls as each function begins and ends. */
#include "taps/functions/directory.h"
#include "taps/functions/stack.h"

#include <pthread.h>

#define HOOK_EVENT(function, returns_to)                                                                         \
    ((struct hook_event){(uintptr_t)(function), (uintptr_t)(returns_to), (uintptr_t)__builtin_return_address(0), \
                         __builtin_dwarf_cfa(), CALLERS_FRAME()})

static STINT_THREAD_LOCAL_ struct {
    struct call_stack stack;
    struct probe_guard guard;
    bool is_naming;
    uintptr_t calibrated; /* the function that a calibration calls */
} self;

static pthread_key_t stack_key;
static bool has_stack_key;

static void close_call(struct probe_thread *thread, const struct open_call *call) {
    if (!thread || !call->zone)
        return;
    const char *unended = probe_unended_zone(thread, call->zone);
    if (unended)
        probe_remark(
            "the zone \"%.200s\" outlives the function that began it; to keep it, leave out the functions that "
            "begin and end it with --functions-exclude",
            unended);
    probe_close(thread, call->zone);
}

static void close_skipped_calls(struct probe_thread *thread, const struct open_call *survivor) {
    if (thread && self.stack.top != survivor)
        probe_remark("some functions were left by longjmp, an exception or a switch of stacks; each ends "
                     "where the next function began or ended, unless it was inlined");
    /* Its frame lives on, so nothing on the stack showed when it was left. */
    if (thread && self.stack.top != survivor && survivor[1].zone && call_shares_frame(survivor, &survivor[1].entry))
        probe_remark("an inlined function was left without its exit hook, so it may have the time and the calls "
                     "that its caller made afterwards; build with -fno-inline to keep them apart");
    for (; self.stack.top != survivor; self.stack.top--)
        close_call(thread, self.stack.top);
}

/* The recorder itself closes the zones of a thread that ends inside them. */
static void free_stack(void *unused) {
    (void)unused;
    stack_free(&self.stack);
}

__attribute__((constructor)) static void create_stack_key(void) {
    has_stack_key = pthread_key_create(&stack_key, free_stack) == 0;
}

/* Such a function is a compiler's wrapper, which says nothing that the runtime's own zone does not. */
static bool disown_call(const struct probe_zone *zone) {
    struct open_call *call = self.stack.top;
    while (call != self.stack.bottom && !call->zone)
        call--;
    if (call == self.stack.bottom || call->zone != zone)
        return false;
    call->zone = NULL;
    directory_leave_out(call->entry.function);
    return true;
}

static const struct probe_name *name_of_function(struct probe_thread *thread, uintptr_t function) {
    const struct probe_name *name = directory_find(function);
    if (name)
        return name;
    uint64_t start = probe_begin_overhead(thread);
    probe_offer_calls(disown_call);
    self.is_naming = true;
    name = directory_add(function);
    self.is_naming = false;
    probe_end_overhead(thread, start);
    return name;
}

void __cyg_profile_func_enter(void *function, void *returns_to);
void __cyg_profile_func_exit(void *function, void *returns_to);

/* As the compiler would instrument a function that calls itself so many times, and does nothing else. */
__attribute__((noinline)) static void call_hooks(void *function, unsigned calls) {
    static void (*volatile const hooks[])(void *, void *) = {__cyg_profile_func_enter, __cyg_profile_func_exit};
    hooks[0](function, __builtin_return_address(0));
    for (self.stack.top->room = 1; calls; calls--)
        call_hooks(function, 0);
    hooks[1](function, __builtin_return_address(0));
}

/* The outermost call finds no room, and so is not recorded. */
static void repeat_calls(const void *name, unsigned calls) {
    (void)name;
    __typeof__(self) own = self;
    struct open_call stack[] = {{.entry = own.stack.bottom->entry}, {.room = 0}, {.room = 0}, {.room = 0}};
    self = (__typeof__(self)){.stack = {stack, stack + COUNT_OF(stack) - 1, stack}};
    call_hooks((void *)own.calibrated, calls); // NOLINT(performance-no-int-to-ptr): never followed
    self = own;
}

static probe_calibration calibration = {.repeat = repeat_calls};

static void calibrate_with(struct probe_thread *thread, uintptr_t function, const struct probe_name *name) {
    self.calibrated = function;
    if (thread && name == directory_find(function))
        probe_calibrate(thread, name, &calibration);
}

static void push_call(struct probe_thread *thread, const struct hook_event *entry) {
    if (!self.stack.bottom && has_stack_key)
        pthread_setspecific(stack_key, &self);
    if (self.stack.top == self.stack.last && !stack_grow(&self.stack)) {
        probe_count_drop();
        return;
    }
    const struct probe_name *name = name_of_function(thread, entry->function);
    close_skipped_calls(thread, stack_find_caller(&self.stack, entry, directory_frame_words(entry->function)));
    uint32_t room = self.stack.top->room;
    bool is_wanted = room && name != FILTERED_OUT;
    if (is_wanted)
        calibrate_with(thread, entry->function, name);
    struct open_call *call = ++self.stack.top;
    *call = (struct open_call){.entry = *entry, .room = room - is_wanted};
    if (is_wanted)
        call->zone = probe_open(thread, name);
    probe_set_cost(call->zone, &calibration);
}

/* The fields come one by one, so that the fast path keeps them in registers. */
SLOW_PATH void enter_slowly(uintptr_t function, uintptr_t returns_to, uintptr_t place, const uintptr_t *end,
                            const uintptr_t *frame) {
    struct hook_event entry = {function, returns_to, place, end, frame};
    if (!probe_guard_enter(&self.guard, end)) {
        if (!self.is_naming)
            probe_count_drop();
        return;
    }
    struct probe_thread *thread = probe_thread();
    if (thread)
        push_call(thread, &entry);
    probe_guard_leave(&self.guard);
}

FAST_PATH bool try_enter(const struct hook_event *entry) {
    struct open_call *caller = self.stack.top;
    if (UNLIKELY(caller == self.stack.last || !call_is_caller(caller, entry)))
        return false;
    const struct probe_name *name = directory_find(entry->function);
    if (UNLIKELY(!name))
        return false;
    struct open_call *call = caller + 1;
    bool is_wanted = caller->room && name != FILTERED_OUT;
    call->entry = *entry;
    call->zone = NULL;
    call->room = caller->room - is_wanted;
    if (is_wanted && UNLIKELY(!probe_try_open(name, &call->zone)))
        return false;
    self.stack.top = call;
    return true;
}

TAP_EXPORT void __cyg_profile_func_enter(void *function, void *returns_to) {
    struct hook_event entry = HOOK_EVENT(function, returns_to);
    if (probe_guard_try(&self.guard, entry.end)) {
        bool is_done = try_enter(&entry);
        probe_guard_leave(&self.guard);
        if (!UNLIKELY(!is_done))
            return;
    }
    enter_slowly(entry.function, entry.returns_to, entry.place, entry.end, entry.frame);
}

SLOW_PATH void exit_slowly(uintptr_t function, uintptr_t returns_to, uintptr_t place, const uintptr_t *end) {
    struct hook_event exit = {function, returns_to, place, end, NULL};
    if (self.stack.top == self.stack.bottom || !probe_guard_enter(&self.guard, end))
        return;
    struct open_call *call =
        call_is_ending(self.stack.top, &exit) ? self.stack.top : stack_find_ending(&self.stack, &exit);
    if (call) {
        struct probe_thread *thread = probe_thread();
        close_skipped_calls(thread, call);
        close_call(thread, call);
        self.stack.top--;
        if (call->zone)
            calibrate_with(thread, function, probe_name_of(call->zone));
    }
    probe_guard_leave(&self.guard);
}

FAST_PATH bool try_exit(const struct hook_event *exit) {
    struct open_call *call = self.stack.top;
    if (UNLIKELY(!call || !call_is_ending(call, exit)) || (call->zone && UNLIKELY(!probe_try_close(call->zone))))
        return false;
    self.stack.top = call - 1;
    return true;
}

TAP_EXPORT void __cyg_profile_func_exit(void *function, void *returns_to) {
    struct hook_event exit = HOOK_EVENT(function, returns_to);
    if (probe_guard_try(&self.guard, exit.end)) {
        bool is_done = try_exit(&exit);
        probe_guard_leave(&self.guard);
        if (!UNLIKELY(!is_done))
            return;
    }
    exit_slowly(exit.function, exit.returns_to, exit.place, exit.end);
}
