/* What code built with -finstrument-functions calls as each function begins and ends. */
#include "common/tap.h"
#include "functions/directory.h"
#include "functions/stack.h"
#include "record/hot.h"
#include "record/ring.h"
#include "record/threads.h"
#include "record/zones.h"

#define SLOW_PATH static __attribute__((noinline))

#define SIGHTING(function, returns_to)                                                                         \
    ((struct sighting){(uintptr_t)(function), (uintptr_t)(returns_to), (uintptr_t)__builtin_return_address(0), \
                       __builtin_dwarf_cfa(), CALLERS_FRAME()})

static STINT_THREAD_LOCAL_ struct {
    struct call_stack stack;
    uintptr_t busy_at; /* the stack pointer of the hook that is running, or 0 */
    bool is_naming;
} self;

static pthread_key_t stack_key;
static bool has_stack_key;

FAST_PATH void set_busy(const uintptr_t *end) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.busy_at = (uintptr_t)end;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* By a signal handler, or the program's own malloc. A hook that is no longer on the stack was left by siglongjmp. */
static bool interrupts_hook(const struct sighting *sighting) {
    return self.busy_at && ((uintptr_t)sighting->end < self.busy_at || stack_is_for_signals());
}

/* After fork, the calls that the parent began are not in the child's tree. */
static bool is_open(const struct thread *thread, const struct node *node) {
    const struct node *open = current_node(thread);
    while (open && open != node)
        open = open->parent;
    return open;
}

static void close_node(struct thread *thread, const struct node *node, uint64_t now) {
    if (!thread || !node || !is_open(thread, node))
        return;
    if (current_node(thread) != node && kind_is_zone(current_node(thread)->kind) && !current_node(thread)->frame)
        tap_remark(TAP_FUNCTIONS,
                   "the zone \"%.200s\" outlives the function that began it; to keep it, leave out the functions that "
                   "begin and end it with --functions-exclude",
                   node_name(current_node(thread))->text);
    if (node->kind == KIND_HOT) {
        hot_close(thread, node);
    } else {
        nesting_reach(thread, node);
        nesting_close(thread, now);
    }
}

static void close_skipped_calls(struct thread *thread, const struct open_call *survivor) {
    if (thread && self.stack.top != survivor)
        tap_remark(TAP_FUNCTIONS, "some functions were left by longjmp, an exception or a switch of stacks; each ends "
                                  "where the next function began or ended");
    for (; self.stack.top != survivor; self.stack.top--)
        close_node(thread, self.stack.top->node, thread ? thread_ticks(thread) : 0);
}

/* The recorder itself closes the zones of a thread that ends inside them. */
static void free_stack(void *unused) {
    (void)unused;
    stack_free(&self.stack);
}

__attribute__((constructor)) static void create_stack_key(void) {
    has_stack_key = pthread_key_create(&stack_key, free_stack) == 0;
}

static const struct name *name_of_function(uintptr_t function) {
    const struct name *name = directory_find(function);
    if (name)
        return name;
    self.is_naming = true;
    name = directory_add(function);
    self.is_naming = false;
    return name;
}

/* A function's frame is unknown to the recorder, which must not take it for one that longjmp has left. */
static struct node *open_node(struct thread *thread, const struct name *name) {
    struct call call = {.is_block = true};
    if (name && name->kind == KIND_HOT)
        return hot_open(thread, name, call);
    struct node *node = nesting_open(thread, name, call);
    if (node && node != thread->sink) {
        node->frame = FRAME_UNKNOWN;
        ((struct zone *)node)->start = thread_ticks(thread);
    }
    return node;
}

static void push_call(struct thread *thread, const struct sighting *entry) {
    if (!self.stack.bottom && has_stack_key)
        pthread_setspecific(stack_key, &self);
    if (!stack_make_room(&self.stack)) {
        recorder_count_drop();
        return;
    }
    const struct name *name = name_of_function(entry->function);
    close_skipped_calls(thread, stack_find_caller(&self.stack, entry, directory_frame_words(entry->function)));
    uint32_t room = self.stack.top->room;
    bool is_wanted = room && name != &filtered_out;
    struct open_call *call = ++self.stack.top;
    *call = (struct open_call){.entry = *entry, .room = room - is_wanted};
    if (is_wanted)
        call->node = open_node(thread, name);
}

/* The fields come one by one, so that the fast path keeps them in registers. */
SLOW_PATH void enter_slowly(uintptr_t function, uintptr_t returns_to, uintptr_t place, const uintptr_t *end,
                            const uintptr_t *frame) {
    struct sighting entry = {function, returns_to, place, end, frame};
    if (interrupts_hook(&entry)) {
        if (!self.is_naming && thread_unchecked()->root)
            recorder_count_drop();
        return;
    }
    set_busy(end);
    struct thread *thread = thread_self();
    if (thread)
        push_call(thread, &entry);
    set_busy(NULL);
}

FAST_PATH bool try_open(struct thread *thread, const struct name *name, struct open_call *call) {
    struct node *node = call->node = node_find_child(current_node(thread), name);
    if (UNLIKELY(!node))
        return false;
    if (node->kind == KIND_ZONE) {
        zone_push(thread, (struct zone *)node, FRAME_UNKNOWN);
        ((struct zone *)node)->start = counter_read();
        return true;
    }
    if (UNLIKELY(node->head.tally + 1 >= node->head.due))
        return false;
    STORE(node->head.tally, node->head.tally + 1);
    set_current_node(thread, node);
    return true;
}

FAST_PATH bool try_enter(const struct sighting *entry) {
    struct thread *thread = thread_unchecked();
    struct open_call *caller = self.stack.top;
    if (UNLIKELY(caller == self.stack.last || !thread_is_plain(thread) || !call_is_caller(caller, entry)))
        return false;
    const struct name *name = directory_find(entry->function);
    if (UNLIKELY(!name))
        return false;
    struct open_call *call = caller + 1;
    bool is_wanted = caller->room && name != &filtered_out;
    call->entry = *entry;
    call->node = NULL;
    call->room = caller->room - is_wanted;
    if (is_wanted && UNLIKELY(!try_open(thread, name, call)))
        return false;
    self.stack.top = call;
    return true;
}

TAP_EXPORT void __cyg_profile_func_enter(void *function, void *returns_to) {
    struct sighting entry = SIGHTING(function, returns_to);
    if (!UNLIKELY(self.busy_at)) {
        set_busy(entry.end);
        bool is_done = try_enter(&entry);
        set_busy(NULL);
        if (!UNLIKELY(!is_done))
            return;
    }
    enter_slowly(entry.function, entry.returns_to, entry.place, entry.end, entry.frame);
}

SLOW_PATH void exit_slowly(uintptr_t function, uintptr_t returns_to, uintptr_t place, const uintptr_t *end) {
    struct sighting exit = {function, returns_to, place, end, NULL};
    if (interrupts_hook(&exit) || self.stack.top == self.stack.bottom)
        return;
    set_busy(end);
    struct open_call *call =
        call_is_ending(self.stack.top, &exit) ? self.stack.top : stack_find_ending(&self.stack, &exit);
    if (call) {
        struct thread *thread = thread_self();
        close_skipped_calls(thread, call);
        close_node(thread, call->node, thread && call->node ? thread_ticks(thread) : 0);
        self.stack.top--;
    }
    set_busy(NULL);
}

/* As hot_close, but whatever ran before the clock is read would count for every call that this one stands for. */
FAST_PATH uint64_t read_fenced(void) {
    counter_fence();
    uint64_t now = counter_read();
    counter_fence();
    return now;
}

FAST_PATH bool try_close(struct thread *thread, struct zone *zone) {
    struct node *node = &zone->node;
    if (UNLIKELY(!thread_is_plain(thread) || current_node(thread) != node))
        return false;
    if (node->kind == KIND_HOT) {
        if (UNLIKELY(zone->timed_into || node->head.attention & (ATTEND_SKIP | ATTEND_IGNORED | ATTEND_TAP))) {
            nesting_close(thread, read_fenced());
            return true;
        }
    } else {
        uint64_t now = counter_read();
        if (UNLIKELY(!zone_try_finish(zone, now)))
            return false;
        if (UNLIKELY(thread->traces))
            ring_push(thread, node, zone->start, now);
    }
    set_current_node(thread, node->parent);
    return true;
}

FAST_PATH bool try_exit(const struct sighting *exit) {
    struct open_call *call = self.stack.top;
    if (UNLIKELY(!call || !call_is_ending(call, exit)) ||
        (call->node && UNLIKELY(!try_close(thread_unchecked(), (struct zone *)call->node))))
        return false;
    self.stack.top = call - 1;
    return true;
}

TAP_EXPORT void __cyg_profile_func_exit(void *function, void *returns_to) {
    struct sighting exit = SIGHTING(function, returns_to);
    if (!UNLIKELY(self.busy_at)) {
        set_busy(exit.end);
        bool is_done = try_exit(&exit);
        set_busy(NULL);
        if (!UNLIKELY(!is_done))
            return;
    }
    exit_slowly(exit.function, exit.returns_to, exit.place, exit.end);
}
