/* Timing a call. One function serves them all, since it can pass on more arguments than the callee takes. */
#include "os/loader/interpose.h"
#include "os/loader/site_cache.h"
#include "taps/mpi/bytes.h"
#include "taps/mpi/entry_points.h"
#include "taps/mpi/library.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* OpenMP's states have the lowest numbers. */
enum { IN_MPI = PROBE_STRICT - 1 };
/* Shorter gaps between calls are saved up, which makes a loop of cheap calls cheaper. */
enum { LONG_GAP_TICKS = 1 << 13 };

static const struct metric bytes_metric = {"bytes",     UNIT_BYTES,  BETTER_LOWER,
                                           COMBINE_SUM, SAMPLE_CALL, .figure = FIGURE_SUM};
static const struct metric between_metric = {"between",   UNIT_TIME,  BETTER_LOWER, COMBINE_SUM,
                                             SAMPLE_CALL, FIGURE_SUM, ROLE_BETWEEN, .auxiliary = true};

static STINT_THREAD_LOCAL_ struct {
    struct site_cache sites;    /* by return address and entry point; a site's mark says that it has bytes */
    const uintptr_t *open_slot; /* where the open call's return address lies; NULL outside MPI */
    uintptr_t open_return;
    uint64_t returned; /* when the previous call did; 0 if it was not recorded */
    int64_t gaps;      /* the ticks between calls that are not counted yet */
    const struct probe_name *bytes, *between;
    handle_list requests;
    int64_t error_code;
    struct library library;
} self;

static pthread_key_t thread_key;
static bool has_thread_key;

static void release_thread(void *unused) {
    (void)unused;
    site_cache_free(&self.sites);
    free(self.requests.items);
    self.requests = (handle_list){0};
}

__attribute__((constructor)) static void create_thread_key(void) {
    has_thread_key = pthread_key_create(&thread_key, release_thread) == 0;
}

TAP_EXPORT int dlclose(void *library) {
    int status = NEXT(dlclose)(library);
    site_caches_forget();
    return status;
}

static void repeat_calls(const void *name, unsigned calls) {
    for (struct probe_thread *thread = probe_thread(); calls; calls--) {
        probe_enter_state(thread, IN_MPI, name, probe_now(thread));
        probe_leave_state(thread, IN_MPI, probe_now(thread));
    }
}

static probe_calibration calibration = {.repeat = repeat_calls};

static void name_site(struct probe_thread *thread, struct site *site) {
    const struct entry_point *entry = site->tag;
    uint64_t start = probe_begin_overhead(thread);
    probe_announce("mpi");
    self.bytes = probe_counter_name(&bytes_metric);
    self.between = probe_counter_name(&between_metric);
    site->name = entry_point_zone(entry, site->key);
    site->has_mark = entry->layout != LAYOUT_NONE && library_find(&self.library, entry->binding, site->callee);
    if (entry->layout != LAYOUT_NONE && !site->has_mark)
        probe_remark("This MPI library is built like neither Open MPI nor MPICH, so its calls have no bytes.");
    probe_end_overhead(thread, start);
    probe_calibrate(thread, site->name, &calibration);
}

SLOW_PATH struct site add_site(const struct entry_point *entry, uintptr_t return_address) {
    int saved_errno = errno;
    struct probe_thread *thread = entry->kind == FUNCTION_UNTIMED && !self.returned ? NULL : probe_thread();
    uint64_t start = thread ? probe_begin_overhead(thread) : 0;
    struct site site = {return_address, entry, .callee = entry_point_callee(entry, return_address - 1)};
    if (thread && entry->kind != FUNCTION_UNTIMED)
        name_site(thread, &site);
    /* It can take milliseconds, which are not the rank's work. */
    if (thread && self.returned && !self.open_slot)
        self.returned += probe_begin_overhead(thread) - start;
    if (has_thread_key)
        pthread_setspecific(thread_key, &self);
    site_cache_keep(&self.sites, site);
    errno = saved_errno;
    return site;
}

/*
 * MPI calls its own functions, as MPICH's Fortran does those of C. But an error handler may also have left the open
 * call for good, by an exception or longjmp. Its end is then unknown, so it is taken back.
 */
__attribute__((no_sanitize("address"))) SLOW_PATH bool is_inside_open_call(const uintptr_t *slot) {
    if (slot < self.open_slot && *self.open_slot == self.open_return)
        return true;
    struct probe_thread *thread = probe_thread();
    probe_suspended_zones zones = {0};
    if (thread && probe_is_in_state(thread, IN_MPI))
        probe_suspend(thread, &zones, probe_current(thread), 0);
    free(zones.items);
    probe_remark("An MPI call was left by an exception or longjmp, and is not counted.");
    self.returned = 0;
    return false;
}

FAST_PATH void count_gap(struct probe_thread *thread, struct probe_zone *zone, const struct entry_point *entry,
                         uint64_t now) {
    uint64_t reset = probe_reset_time();
    if (UNLIKELY(self.returned < reset))
        self.gaps = 0;
    if (self.returned)
        self.gaps += (int64_t)(now - (self.returned < reset ? reset : self.returned));
    if (UNLIKELY(self.gaps > LONG_GAP_TICKS || entry->kind == FUNCTION_LIFETIME) && self.gaps > 0) {
        probe_count(thread, zone, self.between, (int64_t)((double)self.gaps * probe_tick_ns()));
        self.gaps = 0;
    }
}

FAST_PATH uintptr_t pass_on(void *callee, void *const a[static MOST_ARGUMENTS]) {
    return ((__typeof__(&take_call))callee)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                                            a[12], a[13]);
}

FAST_PATH void count_bytes(struct probe_thread *thread, struct probe_zone *zone, const struct mpi_call *call,
                           uintptr_t result) {
    const struct entry_point *entry = call->entry;
    if (UNLIKELY(entry->binding & FORTRAN ? *(const int *)call->arguments[entry->parameters] : (int)result))
        return;
    if (UNLIKELY(entry->kind == FUNCTION_PERSISTENT))
        call_keep_bytes(call);
    else
        probe_count(thread, zone, self.bytes, (int64_t)call_bytes(call));
}

FAST_PATH uintptr_t time_call(struct probe_thread *thread, const struct site *site, struct mpi_call *call) {
    /* `use mpi_f08` may leave the error code out. */
    if (site->has_mark && call->entry->binding & FORTRAN && !call->arguments[call->entry->parameters])
        call->arguments[call->entry->parameters] = &self.error_code;
    if (UNLIKELY(call->entry->layout == LAYOUT_START) && site->has_mark)
        call_note_requests(call);
    uint64_t start = probe_now(thread);
    struct probe_zone *zone = probe_enter_state(thread, IN_MPI, site->name, start);
    probe_set_cost(zone, &calibration);
    count_gap(thread, zone, call->entry, start);
    uintptr_t result = pass_on(site->callee, call->arguments);
    uint64_t end = probe_now(thread);
    if (site->has_mark)
        count_bytes(thread, zone, call, result);
    if (zone)
        probe_leave_state(thread, IN_MPI, end);
    self.returned = zone ? end : 0;
    return result;
}

uintptr_t take_call(ALL_ARGUMENTS) {
    struct mpi_call call = {
        &entry_points[entry_point_index], &self.library, &self.requests, {a, b, c, d, e, f, g, h, i, j, k, l, m, n}};
    uintptr_t return_address = (uintptr_t)__builtin_return_address(0);
    const struct site *known = site_cache_recall(&self.sites, return_address, call.entry);
    const struct site site = UNLIKELY(!known) ? add_site(call.entry, return_address) : *known;
    const uintptr_t *slot = (const uintptr_t *)__builtin_frame_address(0) + 1;
    struct probe_thread *thread = UNLIKELY(call.entry->kind == FUNCTION_UNTIMED) ? NULL : probe_thread();
    if (UNLIKELY(!thread || (self.open_slot && is_inside_open_call(slot))))
        return pass_on(site.callee, call.arguments);
    self.open_slot = slot;
    self.open_return = *slot;
    uintptr_t result = time_call(thread, &site, &call);
    self.open_slot = NULL;
    return result;
}
