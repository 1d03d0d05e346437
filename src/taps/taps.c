/* The options of all taps, and the environment that loads them. */
#include "taps/taps.h"

#include "base/random.h"
#include "left_out_taps.h"
#include "os/loader/modules.h"
#include "os/loader/starts.h"
#include "taps/list.h"
#include "taps/tap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define DECLARE_TAP(name) extern const struct tap tap_##name;
#define ADDRESS_OF_TAP(name) &tap_##name,
TAPS(DECLARE_TAP)
static const struct tap *const all_taps[] = {TAPS(ADDRESS_OF_TAP)};
_Static_assert(COUNT_OF(all_taps) <= TAP_LIMIT, "raise TAP_LIMIT");

struct option_spec tap_options[TAP_OPTION_LIMIT + 1];

static size_t settings_offset(size_t index) {
    size_t offset = 0, alignment = _Alignof(max_align_t);
    for (size_t i = 0; i < index; i++)
        offset += (all_taps[i]->settings_size + alignment - 1) / alignment * alignment;
    return offset;
}

__attribute__((constructor)) static void join_options(void) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all_taps); i++) {
        for (const struct option_spec *option = all_taps[i]->options; option->name; option++) {
            if (count == TAP_OPTION_LIMIT || settings_offset(i + 1) > TAP_SETTINGS_SIZE) {
                fprintf(stderr, "stint: --%s needs higher limits in taps/taps.h\n", option->name);
                abort();
            }
            tap_options[count] = *option;
            tap_options[count++].offset += settings_offset(i);
        }
    }
}

static bool is_wanted(const struct tap_settings *settings, size_t index) {
    const char *bytes = settings->bytes + settings_offset(index);
    return bytes[0] || memcmp(bytes, bytes + 1, all_taps[index]->settings_size - 1) != 0;
}

bool taps_are_wanted(const struct tap_settings *settings) {
    for (size_t i = 0; i < COUNT_OF(all_taps); i++)
        if (is_wanted(settings, i))
            return true;
    return false;
}

bool taps_take_samples(const struct tap_settings *settings) {
    for (size_t i = 0; i < COUNT_OF(all_taps); i++)
        if (all_taps[i]->samples && is_wanted(settings, i))
            return true;
    return false;
}

/* NULL if the tap can run. */
static const char *obstacle_of(const struct tap *tap) {
    if (tap->needs_lock_free_lookup && !module_lookup_is_lock_free())
        return "it needs glibc 2.35 or later, and this system's is older";
#define REFUSE(name, reason) \
    if (tap == &tap_##name)  \
        return reason;
    LEFT_OUT_TAPS(REFUSE)
    return NULL;
}

int taps_check(const struct tap_settings *settings, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(all_taps); i++) {
        const struct tap *tap = all_taps[i];
        const char *obstacle = is_wanted(settings, i) ? obstacle_of(tap) : NULL;
        if (obstacle)
            return error_set(error, ENOTSUP, "--%s is not available: %s%s", tap->name, obstacle,
                             tap->samples ? ". " SAMPLE_WITH_PERF : "");
    }
    return 0;
}

struct tap_launch {
    text_list *environment;
    struct pool *pool;
    struct text modules; /* for LD_PRELOAD */
    const char *first_symbol;
    bool failed, counts;
    struct tap_use *use; /* of the tap that is being prepared */
    char module[PATH_MAX];
};

static const char *own_variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

void tap_set_variable(struct tap_launch *launch, const char *format, ...) {
    struct text entry = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&entry, format, arguments);
    va_end(arguments);
    const char *copy = pool_copy_text(launch->pool, text_string(&entry), entry.length);
    launch->failed |= text_finish(&entry) < 0 || !copy || !ARRAY_PUSH(launch->environment, copy);
}

void tap_preload_module(struct tap_launch *launch) {
    text_printf(&launch->modules, "%s:", launch->module);
    launch->counts |= launch->use->counts = !launch->use->samples;
}

void tap_put_module_in_list(struct tap_launch *launch, const char *variable) {
    const char *own = own_variable(variable);
    tap_set_variable(launch, "%s=%s%s%s", variable, launch->module, *own ? ":" : "", own);
}

void tap_hold_descriptor(struct tap_launch *launch, int descriptor) {
    launch->use->held = descriptor;
}

static void prepare_tap(struct tap_launch *launch, const struct tap *tap, const void *settings) {
    char file[NAME_MAX];
    snprintf(file, sizeof file, "%s.so", tap->name);
    *launch->use = (struct tap_use){tap->name, .held = -1};
    if (!module_find_file(STINT_TAP_FOLDER, file, launch->module) ||
        !module_prepare_for_list(launch->module, &launch->use->module))
        return;
    launch->use->silence = tap->silence;
    launch->use->samples = tap->samples;
    launch->first_symbol = tap->first_symbol ? tap->first_symbol : launch->first_symbol;
    tap->prepare(launch, settings);
}

/* A larger file would raise SIGXFSZ. */
static bool within_file_limit(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/* Has the programs tell of those that they start without the modules. Where that fails, taps_add_notes says so. */
static void follow_starts(struct taps *taps, struct tap_launch *launch) {
    if (!module_find_file(STINT_TAP_FOLDER, "starts.so", launch->module) ||
        !module_prepare_for_list(launch->module, &taps->starts_module) ||
        (taps->starts_file = shared_file_create("stint-starts", sizeof *taps->starts)) < 0)
        return;
    struct starts *starts = mmap(NULL, sizeof *starts, PROT_READ | PROT_WRITE, MAP_SHARED, taps->starts_file, 0);
    if (starts == MAP_FAILED) {
        close(taps->starts_file);
        return;
    }
    taps->starts = starts;
    text_printf(&launch->modules, "%s:", launch->module);
    starts->token = random_seed();
    snprintf(starts->modules, sizeof starts->modules, "%s", text_string(&launch->modules));
    snprintf(starts->arena_variable, sizeof starts->arena_variable, ARENA_VARIABLE);
    snprintf(starts->first_symbol, sizeof starts->first_symbol, "%s", launch->first_symbol);
    char path[SHARED_FILE_PATH_SIZE];
    shared_file_path(path, taps->starts_file);
    tap_set_variable(launch, STARTS_VARIABLE "=%" PRIx64 ":%s", starts->token, path);
}

int taps_open(struct taps *taps, const struct tap_settings *settings, text_list *environment, struct pool *pool) {
    struct tap_launch launch = {.environment = environment, .pool = pool, .first_symbol = ""};
    for (size_t i = 0; i < COUNT_OF(all_taps); i++) {
        if (is_wanted(settings, i)) {
            launch.use = &taps->uses[taps->count++];
            prepare_tap(&launch, all_taps[i], settings->bytes + settings_offset(i));
        }
    }
    if (launch.counts && within_file_limit(sizeof *taps->starts))
        follow_starts(taps, &launch);
    if (launch.modules.length) {
        taps->modules = pool_copy_text(pool, launch.modules.bytes, launch.modules.length);
        launch.failed |= !taps->modules;
        tap_set_variable(&launch, "LD_PRELOAD=%s%s", text_string(&launch.modules), own_variable("LD_PRELOAD"));
        /* A program built with AddressSanitizer would refuse to start, though the taps pass on all that they take. */
        tap_set_variable(&launch, "ASAN_OPTIONS=verify_asan_link_order=0:%s", own_variable("ASAN_OPTIONS"));
    }
    launch.failed |= text_finish(&launch.modules) < 0;
    return launch.failed ? -ENOMEM : 0;
}

void taps_close(struct taps *taps) {
    if (taps->starts_module)
        fclose(taps->starts_module);
    if (taps->starts) {
        munmap(taps->starts, sizeof *taps->starts);
        close(taps->starts_file);
    }
    for (size_t i = 0; i < taps->count; i++) {
        if (taps->uses[i].module)
            fclose(taps->uses[i].module);
        if (taps->uses[i].held >= 0)
            close(taps->uses[i].held);
    }
}
