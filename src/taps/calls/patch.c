#include "taps/calls/patch.h"

#include "os/guards.h"
#include "os/loader/images.h"
#include "os/loader/imports.h"
#include "os/stack.h"
#include "record/probe.h"
#include "taps/calls/choice.h"
#include "taps/calls/slots.h"
#include "taps/calls/timing.h"

#include <pthread.h>
#include <unistd.h>

static struct lock lock;
static bool is_working;

/* Work that a fork has cut short is simply done again. */
static void after_fork_in_child(void) {
    lock = (struct lock){0};
}

static void take_turn(int (*work)(void *), void *context, bool needs_large_stack) {
    if (!LOAD(is_working) || !timing_begin_own_work())
        return;
    int saved_errno = errno;
    if (lock_take(&lock)) {
        needs_large_stack ? stack_call_on_another(work, context) : work(context);
        lock_release(&lock);
    }
    errno = saved_errno;
    timing_end_own_work();
}

static int fill_slots(void *unused) {
    (void)unused;
    GUARDED_IO;
    slots_fill();
    return 0;
}

static void fill_slots_in_turn(void) {
    take_turn(fill_slots, NULL, true);
}

void patch_library(const struct link_map *module) {
    if (!LOAD(is_working) || !module || slots_are_filled(module))
        return;
    struct probe_thread *thread = timing_thread();
    uint64_t start = thread ? probe_begin_overhead(thread) : 0;
    images_hold(fill_slots_in_turn);
    if (thread)
        probe_end_overhead(thread, start);
}

struct lookup {
    const char *symbol;
    const void *address;
    bool is_wanted;
};

static int look_up(void *context) {
    struct lookup *lookup = context;
    if (lookup->address)
        lookup->address = slots_address_for(lookup->symbol, lookup->address);
    else
        lookup->is_wanted = slots_want(lookup->symbol);
    return 0;
}

bool patch_wants(const char *symbol) {
    struct lookup lookup = {.symbol = symbol};
    take_turn(look_up, &lookup, choice_is_mangled(symbol));
    return lookup.is_wanted;
}

const void *patch_address(const char *symbol, const void *address) {
    struct lookup lookup = {symbol, address, false};
    patch_library(image_at(address));
    take_turn(look_up, &lookup, choice_is_mangled(symbol));
    return lookup.address;
}

/* Before the C library's own constructor there is no environment. Starting the recorder may lead back here. */
__attribute__((constructor)) static void start(void) {
    static bool has_begun;
    if (has_begun || !environ)
        return;
    has_begun = true;
    int saved_errno = errno;
    imports_bypass_program();
    if (choice_start() && stint_now()) {
        STORE(is_working, timing_start() && pthread_atfork(NULL, NULL, after_fork_in_child) == 0);
        if (!is_working)
            probe_warn("--calls can time nothing, because the system refuses it memory for code");
    }
    patch_library(image_of_program());
    errno = saved_errno;
}

/*
 * Each module's _init calls this, which is meant for gprof. By then the loader has relocated all that it is loading,
 * and has yet to run that module's constructors. So dlopen needs no wrapper, which would change whose paths it
 * searches.
 */
TAP_EXPORT void __gmon_start__(void);  // NOLINT
TAP_EXPORT void __gmon_start__(void) { // NOLINT
    start();
    patch_library(image_at(__builtin_return_address(0)));
}
