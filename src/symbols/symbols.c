#include "symbols/symbols.h"

#include "base/signature.h"
#include "snapshot/walk.h"
#include "symbols/loader.h"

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

/* The demangler puts tags such as [abi:cxx11] after a name, which a signature does not have. */
static int name_function(struct place_name *name, const char *function, struct profile *profile) {
    struct text untagged = {0};
    const char *rest = function;
    for (const char *tag; (tag = strstr(rest, "[abi:")) && strchr(tag, ']'); rest = strchr(tag, ']') + 1)
        text_printf(&untagged, "%.*s", (int)(tag - rest), rest);
    text_add(&untagged, rest);
    struct signature signature;
    signature_parse(&signature, text_string(&untagged), function, 0);
    name->function_length = strlen(function);
    name->short_function = profile_text(profile, signature.name, strlen(signature.name));
    name->function = name->short_function ? profile_text(profile, function, name->function_length) : NULL;
    return text_finish(&untagged) < 0 || !name->function ? -ENOMEM : 0;
}

static int name_place(struct place_name *name, const struct place *place, struct profile *profile) {
    const struct symbol_reader *reader = symbol_reader_load(STINT_TAP_FOLDER);
    if (!reader)
        return profile_note(profile, NOTE_WARNING,
                            "stint's module %s or libdw cannot be loaded, so code is named by its address",
                            SYMBOL_READER_MODULE);
    struct symbol_file *file = symbol_file_of(reader, place);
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
    return !place->is_function && (source.function_line || !source.file) ? name_function(name, source.function, profile)
                                                                         : 0;
}

void symbols_enable(void) {
    walk_name_places_with(name_place);
}
