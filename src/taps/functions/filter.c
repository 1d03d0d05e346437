/* Filters need names while the program runs, so with them the symbols are read inside it. */
#include "os/guards.h"
#include "os/stack.h"
#include "symbols/loader.h"
#include "taps/functions/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <regex.h>
#include <string.h>

static struct {
    struct lock lock;
    bool is_compiled, has_include, has_exclude;
    regex_t include, exclude;
} filter;

static void before_fork(void) {
    lock_take(&filter.lock);
}

static void after_fork(void) {
    lock_release(&filter.lock);
}

static void compile(const struct settings *settings) {
    filter.has_include = *settings->include && !regcomp(&filter.include, settings->include, REG_EXTENDED | REG_NOSUB);
    filter.has_exclude = *settings->exclude && !regcomp(&filter.exclude, settings->exclude, REG_EXTENDED | REG_NOSUB);
    filter.is_compiled = true;
    pthread_atfork(before_fork, after_fork, after_fork);
}

static bool accepts_locked(const struct symbol_reader *reader, const struct place *place) {
    struct symbol_file *file = symbol_file_of(reader, place);
    const char *function = file ? reader->find_function(file, place->address).function : NULL;
    /* As the table shows a function that has no symbol. */
    char unnamed[NAME_MAX + 32];
    snprintf(unnamed, sizeof unnamed, "%s+%#" PRIx64, basename(place->module), place->address);
    function = function ? function : unnamed;
    return (!filter.has_include || regexec(&filter.include, function, 0, NULL, 0) == 0) &&
           (!filter.has_exclude || regexec(&filter.exclude, function, 0, NULL, 0) != 0);
}

static int apply_filters(void *name) {
    GUARDED_IO;
    /* Not under the lock: a thread inside dlopen may be waiting for that, in an instrumented constructor. */
    const struct symbol_reader *reader = symbol_reader_load(".");
    if (!reader)
        probe_remark("the filters by name are ignored, because %s or libdw cannot be loaded", SYMBOL_READER_MODULE);
    if (!reader || !lock_take(&filter.lock))
        return true;
    if (!filter.is_compiled)
        compile(settings_get());
    struct place place = probe_place_of(name);
    bool accepts = accepts_locked(reader, &place);
    lock_release(&filter.lock);
    return accepts;
}

/* The loader, libdw, the demangler and regexec each need more stack than a small thread has. */
bool filter_accepts(const struct probe_name *name) {
    const struct settings *settings = settings_get();
    return (!*settings->include && !*settings->exclude) || stack_call_on_another(apply_filters, (void *)name);
}
