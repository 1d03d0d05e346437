#include "symbols/symbols.h"

#include "snapshot/walk.h"
#include "symbols/symbol_reader.h"
#include "taps/taps.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct module {
    uint64_t stamp;
    struct symbol_file *file; /* NULL if it could not be read */
};

/* Files stay open for later runs and later refreshes. Beyond this many, the oldest gives way. */
enum { KEPT_MODULES = 128 };

static struct module modules[KEPT_MODULES];
static size_t modules_opened;

static const struct symbol_reader *load_reader(void) {
    static const struct symbol_reader *reader;
    struct text path = {0};
    int file =
        !reader && tap_write_path(&path, SYMBOL_READER_MODULE) ? open(text_string(&path), O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        /* dlopen would expand a $ in the path. */
        text_clear(&path);
        text_printf(&path, "/proc/self/fd/%d", file);
        void *library = dlopen(text_string(&path), RTLD_LAZY);
        close(file);
        reader = library ? dlsym(library, SYMBOL_READER_SYMBOL) : NULL;
    }
    text_finish(&path);
    return reader;
}

static struct symbol_file *open_unchanged(const struct symbol_reader *reader, const struct place *place) {
    struct stat status;
    if (stat(place->module, &status) != 0 || !S_ISREG(status.st_mode) || module_stamp(&status) != place->stamp)
        return NULL;
    int descriptor = open(place->module, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? NULL : reader->open(place->module, descriptor);
}

static struct symbol_file *file_of(const struct symbol_reader *reader, const struct place *place) {
    for (size_t i = 0; i < modules_opened && i < KEPT_MODULES; i++)
        if (modules[i].stamp == place->stamp)
            return modules[i].file;
    struct module *module = &modules[modules_opened++ % KEPT_MODULES];
    reader->close(module->file);
    *module = (struct module){place->stamp, open_unchanged(reader, place)};
    return module->file;
}

/* A line is counted from its function's first, so that a statement keeps its name when the code above it changes. */
static void write_statement(struct place_name *name, const struct place *place, const struct source_place *source) {
    if (source->function_line)
        text_printf(&name->text, "%s+%" PRIu32, source->function, source->line - source->function_line);
    else if (source->file)
        text_printf(&name->text, "%s:%" PRIu32, basename(source->file), source->line);
    else
        text_printf(&name->text, "%s at %#" PRIx64, source->function, place->address);
    if (source->earlier_twins)
        text_printf(&name->text, "#%" PRIu32, source->earlier_twins + 1);
}

static int name_place(struct place_name *name, const struct place *place, struct profile *profile) {
    const struct symbol_reader *reader = load_reader();
    if (!reader)
        return profile_note(profile, NOTE_WARNING,
                            "stint's module %s or libdw cannot be loaded, so code is named by its address",
                            SYMBOL_READER_MODULE);
    struct symbol_file *file = file_of(reader, place);
    if (!file)
        return profile_note(profile, NOTE_REMARK, "%s is gone or has changed, so its code is named by address",
                            place->module);
    struct source_place source =
        (place->is_function ? reader->find_function : reader->find_statement)(file, place->address);
    if (!source.function)
        return profile_note(profile, NOTE_REMARK, "%s lacks symbols, so its code is named by address", place->module);
    name->file = source.file;
    name->line = source.line;
    if (place->is_function)
        text_add(&name->text, source.function);
    else
        write_statement(name, place, &source);
    if (source.has_namesake && source.file)
        text_add(&name->distinction, basename(source.file));
    else if (source.has_namesake && place->is_function)
        text_printf(&name->distinction, "%#" PRIx64, place->address);
    return 0;
}

void symbols_enable(void) {
    walk_name_places_with(name_place);
}
