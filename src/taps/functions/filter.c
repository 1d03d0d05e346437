/* Filters need names while the program runs, so with them the symbols are read inside it. */
#include "common/tap.h"
#include "functions/settings.h"
#include "record/recorder.h"
#include "symbols/symbol_reader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct module {
    const struct name *name;
    struct symbol_file *file; /* NULL if it cannot be read */
    struct module *next;
};

static struct {
    struct lock lock;
    bool is_compiled, has_include, has_exclude;
    regex_t include, exclude;
    struct module *modules;
} filter;

static void before_fork(void) {
    lock_take(&filter.lock);
}

static void after_fork(void) {
    lock_release(&filter.lock);
}

/* Not under the lock: a thread inside dlopen may be waiting for that, in an instrumented constructor. */
static const struct symbol_reader *load_reader(void) {
    static const struct symbol_reader *reader;
    Dl_info self;
    if (LOAD(reader) || !dladdr(&filter, &self))
        return LOAD(reader);
    char path[PATH_MAX + sizeof SYMBOL_READER_MODULE];
    if (!realpath(self.dli_fname, path))
        return NULL;
    memcpy(strrchr(path, '/') + 1, SYMBOL_READER_MODULE, sizeof SYMBOL_READER_MODULE);
    void *library = dlopen(path, RTLD_LAZY);
    if (library)
        STORE(reader, dlsym(library, SYMBOL_READER_SYMBOL));
    return LOAD(reader);
}

static struct symbol_file *file_of(const struct symbol_reader *reader, const struct name *name) {
    struct module *module = filter.modules;
    while (module && module->name != name)
        module = module->next;
    if (!module && (module = malloc(sizeof *module))) {
        int descriptor = open(name->text, O_RDONLY | O_CLOEXEC);
        *module = (struct module){name, descriptor < 0 ? NULL : reader->open(name->text, descriptor), filter.modules};
        filter.modules = module;
    }
    return module ? module->file : NULL;
}

static void compile(const struct settings *settings) {
    filter.has_include = *settings->include && !regcomp(&filter.include, settings->include, REG_EXTENDED | REG_NOSUB);
    filter.has_exclude = *settings->exclude && !regcomp(&filter.exclude, settings->exclude, REG_EXTENDED | REG_NOSUB);
    filter.is_compiled = true;
    pthread_atfork(before_fork, after_fork, after_fork);
}

static bool accepts_locked(const struct symbol_reader *reader, const struct name *place) {
    const struct name *module = place ? recorder_at(place->detail) : NULL;
    if (!module)
        return true;
    struct symbol_file *file = file_of(reader, module);
    const char *function = file ? reader->find_function(file, place->address).function : NULL;
    /* As the table shows a function that has no symbol. */
    char unnamed[NAME_MAX + 32];
    snprintf(unnamed, sizeof unnamed, "%s+%#" PRIx64, basename(module->text), place->address);
    function = function ? function : unnamed;
    return (!filter.has_include || regexec(&filter.include, function, 0, NULL, 0) == 0) &&
           (!filter.has_exclude || regexec(&filter.exclude, function, 0, NULL, 0) != 0);
}

bool filter_accepts(const struct name *name) {
    const struct settings *settings = settings_get();
    if (!*settings->include && !*settings->exclude)
        return true;
    const struct symbol_reader *reader = load_reader();
    if (!reader)
        tap_remark(TAP_FUNCTIONS, "the filters by name are ignored, because %s or libdw cannot be loaded",
                   SYMBOL_READER_MODULE);
    if (!reader || !lock_take(&filter.lock))
        return true;
    if (!filter.is_compiled)
        compile(settings);
    bool accepts = accepts_locked(reader, recorder_at(name->detail));
    lock_release(&filter.lock);
    return accepts;
}
