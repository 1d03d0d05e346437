#include "symbols/symbols.h"

#include "snapshot/walk.h"
#include "symbols/loader.h"
#include "symbols/short_name.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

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

static int name_function(struct place_name *name, const char *function, struct profile *profile) {
    struct signature signature;
    short_name_find(&signature, &(struct source_place){function, .language = LANGUAGE_CPP});
    name->function_length = strlen(function);
    name->short_function = profile_text(profile, signature.name, strlen(signature.name));
    name->function = name->short_function ? profile_text(profile, function, name->function_length) : NULL;
    return name->function ? 0 : -ENOMEM;
}

/* NULL, with a note, if it cannot be read. */
static struct symbol_file *open_file(const struct place *place, const struct symbol_reader **reader,
                                     struct profile *notes, int *status) {
    *reader = symbol_reader_load(STINT_TAP_FOLDER);
    struct symbol_file *file = *reader ? symbol_file_of(*reader, place) : NULL;
    *status = file      ? 0
              : *reader ? profile_note(notes, NOTE_REMARK, "%s is gone or has changed, so its code is named by address",
                                       place->module)
                        : profile_note(notes, NOTE_WARNING,
                                       "stint's module %s or libdw cannot be loaded, so code is named by its address",
                                       SYMBOL_READER_MODULE);
    return file;
}

int symbols_find_frames(const struct place *place, source_visitor *visit, void *context, struct source_place *line,
                        struct profile *notes) {
    const struct symbol_reader *reader = NULL;
    int status = 0;
    struct symbol_file *file = open_file(place, &reader, notes, &status);
    if (file)
        *line = reader->find_frames(file, place->address, visit, context);
    return status;
}

struct known_place {
    uint64_t stamp, address, is_function;
    struct source_place source;
};

static bool is_same_place(const void *known, const void *key) {
    return memcmp(known, key, offsetof(struct known_place, source)) == 0;
}

static bool keep_text(struct pool *pool, const char **text) {
    return !*text || (*text = pool_copy_text(pool, *text, strlen(*text)));
}

/* A search takes a millisecond or more, and each interval and each run asks again. NULL when memory is short. */
static const struct source_place *find_source(const struct symbol_reader *reader, struct symbol_file *file,
                                              const struct place *place) {
    static struct hash_set index;
    static struct pool pool;
    struct known_place key = {place->stamp, place->address, place->is_function, {0}};
    uint64_t hash = hash_combine(hash_combine(0, key.stamp), key.address);
    struct known_place *known = hash_set_find(&index, hash, is_same_place, &key);
    if (known)
        return &known->source;
    key.source = (place->is_function ? reader->find_function : reader->find_statement)(file, place->address);
    if (!keep_text(&pool, &key.source.function) || !keep_text(&pool, &key.source.file) ||
        !(known = pool_allocate(&pool, sizeof key)))
        return NULL;
    *known = key;
    return hash_set_add(&index, hash, known) < 0 ? NULL : &known->source;
}

static int name_place(struct place_name *name, const struct place *place, struct profile *profile) {
    const struct symbol_reader *reader = NULL;
    int status = 0;
    struct symbol_file *file = open_file(place, &reader, profile, &status);
    if (!file)
        return status;
    const struct source_place *found = find_source(reader, file, place);
    if (!found)
        return -ENOMEM;
    const struct source_place source = *found;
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
    return !place->is_function && (source.function_line || !source.file) ? name_function(name, source.function, profile)
                                                                         : 0;
}

void symbols_enable(void) {
    walk_name_places_with(name_place);
}
