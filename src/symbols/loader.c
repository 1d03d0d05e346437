#include "symbols/loader.h"

#include "os/loader/modules.h"

#include <fcntl.h>

struct module {
    uint64_t stamp;
    struct symbol_file *file; /* NULL if it could not be read */
};

/* Files stay open for later runs and later refreshes. Beyond this many, the oldest gives way. */
enum { KEPT_MODULES = 128 };

static struct module modules[KEPT_MODULES];
static size_t modules_opened;

const struct symbol_reader *symbol_reader_load(const char *folder) {
    static const struct symbol_reader *loaded;
    const struct symbol_reader *reader = __atomic_load_n(&loaded, __ATOMIC_ACQUIRE);
    char path[PATH_MAX];
    if (!reader && module_find_file(folder, SYMBOL_READER_MODULE, path) &&
        (reader = module_load_symbol(path, SYMBOL_READER_SYMBOL)))
        __atomic_store_n(&loaded, reader, __ATOMIC_RELEASE);
    return reader;
}

static struct symbol_file *open_unchanged(const struct symbol_reader *reader, const struct place *place) {
    struct stat status;
    if (stat(place->module, &status) != 0 || !S_ISREG(status.st_mode) || module_stamp(&status) != place->stamp)
        return NULL;
    int descriptor = open(place->module, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? NULL : reader->open(place->module, descriptor);
}

struct symbol_file *symbol_file_of(const struct symbol_reader *reader, const struct place *place) {
    for (size_t i = 0; i < modules_opened && i < KEPT_MODULES; i++)
        if (modules[i].stamp == place->stamp)
            return modules[i].file;
    struct module *module = &modules[modules_opened++ % KEPT_MODULES];
    reader->close(module->file);
    *module = (struct module){place->stamp, open_unchanged(reader, place)};
    return module->file;
}
