/* The taps' options, and the environment that loads them. */
#include "taps/taps.h"

#include "base/name_filter.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int set_function_mode(void *field, const char *const *values, struct error *error) {
    int status = values[0] ? option_choose(values[0], "hot", error) : 0;
    *(enum function_mode *)field = values[0] ? FUNCTIONS_HOT : FUNCTIONS_ALL;
    return status;
}

static int add_filter(void *field, const char *const *values, struct error *error) {
    regex_t regex;
    int status = name_filter_compile(&regex, values[0], error);
    if (status < 0)
        return status;
    regfree(&regex);
    char *filter = field;
    size_t length = strlen(filter), room = TAP_FILTER_SIZE - length;
    if ((size_t)snprintf(filter + length, room, "%s(%s)", length ? "|" : "", values[0]) >= room)
        return error_set(error, E2BIG, "the expressions may have %d bytes in all", TAP_FILTER_SIZE);
    return 0;
}

static int set_depth(void *field, const char *const *values, struct error *error) {
    int status = option_set_count(field, values, error);
    return status == 0 && *(uint64_t *)field == 0 ? error_set(error, EINVAL, "the depth is at least 1") : status;
}

#define AT(field) offsetof(struct tap_settings, field)

const struct option_spec tap_options[] = {
    {"openmp", 0, NULL, option_set_flag, AT(openmp),
     "divide each OpenMP thread's life into work, waiting and overhead"},
    {"opencl", 0, NULL, option_set_flag, AT(opencl), "time OpenCL's compiler, kernels, transfers and waits"},
    {"functions", 0, "[=hot]", set_function_mode, AT(functions),
     "time the functions of a program built with -finstrument-functions; hot times a share of the shortest calls"},
    {"functions-include", 0, "REGEX", add_filter, AT(functions_include),
     "time only the functions whose names match; may be repeated"},
    {"functions-exclude", 0, "REGEX", add_filter, AT(functions_exclude),
     "leave out the functions whose names match; may be repeated"},
    {"functions-depth", 0, "N", set_depth, AT(functions_depth), "leave out calls that lie deeper than N functions"},
    {0},
};

const char *tap_name(enum tap tap) {
    return tap == TAP_OPENMP ? "openmp" : tap == TAP_OPENCL ? "opencl" : "functions";
}

bool tap_write_path(struct text *path, const char *file) {
    char command[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        return false;
    struct text wanted = {0};
    text_printf(&wanted, "%.*s/" STINT_TAP_FOLDER "/%s", (int)(strrchr(command, '/') - command), command, file);
    bool exists = realpath(text_string(&wanted), found) != NULL;
    text_finish(&wanted);
    if (exists)
        text_add(path, found);
    return exists;
}

/* The loader splits its list at spaces and colons, and expands $LIB and the like, with no way to escape them. */
static void add_tap(struct text *list, enum tap tap, struct tap_use *use) {
    char file[32];
    snprintf(file, sizeof file, "%s.so", tap_name(tap));
    struct text path = {0};
    use->is_missing = !tap_write_path(&path, file);
    if (!use->is_missing && !strpbrk(text_string(&path), " :$"))
        text_printf(list, "%s:", text_string(&path));
    else if (!use->is_missing && (use->module = fopen(text_string(&path), "re")))
        text_printf(list, "/proc/%ld/fd/%d:", (long)getpid(), fileno(use->module));
    else
        use->is_missing = true;
    text_finish(&path);
}

struct entries {
    text_list *list;
    struct pool *pool;
    bool failed;
};

PRINTF_LIKE(2) static void add_entry(struct entries *entries, const char *format, ...) {
    struct text entry = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&entry, format, arguments);
    va_end(arguments);
    const char *copy = pool_copy_text(entries->pool, text_string(&entry), entry.length);
    entries->failed |= text_finish(&entry) < 0 || !copy || !ARRAY_PUSH(entries->list, copy);
}

static const char *own_variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

/*
 * gcc's runtime starts no tool, so LLVM's, which has gcc's entry points too, goes in front of it. The tap passes calls
 * on to that runtime. Where there is none, the tap is left for a runtime that the program may bring to load.
 */
static const char *add_openmp(struct entries *entries, struct text *preload, struct tap_use *use) {
    const char *own = own_variable("LD_PRELOAD");
    bool brings_runtime = strstr(own, "libomp.") || strstr(own, "libomp-") || strstr(own, "libiomp5");
    use->lacks_runtime = !brings_runtime && !dlopen(OPENMP_RUNTIME, RTLD_LAZY);
    struct text tools = {0};
    add_tap(use->lacks_runtime ? &tools : preload, TAP_OPENMP, use);
    add_entry(entries, "OMP_TOOL=enabled");
    if (tools.length)
        add_entry(entries, "OMP_TOOL_LIBRARIES=%s%s", text_string(&tools), own_variable("OMP_TOOL_LIBRARIES"));
    entries->failed |= text_finish(&tools) < 0;
    return brings_runtime || use->lacks_runtime || use->is_missing ? "" : ":" OPENMP_RUNTIME;
}

static void add_preload(struct entries *entries, struct taps *taps) {
    struct text list = {0};
    const char *runtime = taps->uses[TAP_OPENMP].is_wanted ? add_openmp(entries, &list, &taps->uses[TAP_OPENMP]) : "";
    if (taps->uses[TAP_FUNCTIONS].is_wanted)
        add_tap(&list, TAP_FUNCTIONS, &taps->uses[TAP_FUNCTIONS]);
    if (list.length) {
        add_entry(entries, "LD_PRELOAD=%s%s%s", text_string(&list), own_variable("LD_PRELOAD"), runtime);
        /* A program built with AddressSanitizer would refuse to start, though the taps pass on all that they take. */
        add_entry(entries, "ASAN_OPTIONS=verify_asan_link_order=0:%s", own_variable("ASAN_OPTIONS"));
    }
    entries->failed |= text_finish(&list) < 0;
}

/* The first layer lies nearest to the driver, so the user's own layers are not in its times. */
static void add_opencl_layer(struct entries *entries, struct tap_use *use) {
    struct text list = {0};
    add_tap(&list, TAP_OPENCL, use);
    const char *own = own_variable("OPENCL_LAYERS");
    if (list.length)
        add_entry(entries, "OPENCL_LAYERS=%.*s%s", (int)list.length - !*own, text_string(&list), own);
    entries->failed |= text_finish(&list) < 0;
}

int taps_open(struct taps *taps, const struct tap_settings *settings, text_list *environment, struct pool *pool) {
    struct entries entries = {environment, pool, false};
    taps->uses[TAP_OPENMP].is_wanted = settings->openmp;
    taps->uses[TAP_OPENCL].is_wanted = settings->opencl;
    taps->uses[TAP_FUNCTIONS].is_wanted = settings->functions || *settings->functions_include ||
                                          *settings->functions_exclude || settings->functions_depth;
    add_preload(&entries, taps);
    if (settings->opencl)
        add_opencl_layer(&entries, &taps->uses[TAP_OPENCL]);
    if (taps->uses[TAP_FUNCTIONS].is_wanted) {
        add_entry(&entries, "STINT_FUNCTIONS=%s", settings->functions == FUNCTIONS_HOT ? "hot" : "all");
        add_entry(&entries, "STINT_FUNCTIONS_INCLUDE=%s", settings->functions_include);
        add_entry(&entries, "STINT_FUNCTIONS_EXCLUDE=%s", settings->functions_exclude);
        add_entry(&entries, "STINT_FUNCTIONS_DEPTH=%" PRIu64, settings->functions_depth);
    }
    return entries.failed ? -ENOMEM : 0;
}

void taps_close(struct taps *taps) {
    for (enum tap tap = TAP_OPENMP; tap < TAP_COUNT; tap++)
        if (taps->uses[tap].module)
            fclose(taps->uses[tap].module);
}

bool taps_are_wanted(const struct tap_settings *settings) {
    return settings->openmp || settings->opencl || settings->functions || *settings->functions_include ||
           *settings->functions_exclude || settings->functions_depth;
}
