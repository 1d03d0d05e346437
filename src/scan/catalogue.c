#include "scan/catalogue.h"

#include "scan/engine/regex_literal.h"
#include "scan/general/aligned_header.h"
#include "scan/general/csv_header.h"
#include "scan/general/pair_evidence.h"
#include "scan/input/clean.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { PIECE_OVERLAP = 4 << 10 };

static const struct reader *const general_readers[] = {&reader_jsonl,   &reader_logfmt, &reader_csv,
                                                       &reader_aligned, &reader_pairs,  NULL};

static const struct reader *find_reader(const struct reader *const *readers, const char *name) {
    while (*readers && strcasecmp((*readers)->name, name) != 0)
        readers++;
    return *readers;
}

static const struct reader *reader_named(const char *name) {
    name = strcasecmp(name, "tsv") == 0 ? "csv" : strcasecmp(name, "ndjson") == 0 ? "jsonl" : name;
    const struct reader *reader = find_reader(general_readers, name);
    return reader ? reader : find_reader(tool_readers, name);
}

static struct recipe_format *recipe_named(const struct catalogue *catalogue, const char *name) {
    for (size_t index = 0; index < catalogue->recipes.count; index++)
        if (strcasecmp(catalogue->recipes.items[index].name, name) == 0)
            return &catalogue->recipes.items[index];
    return NULL;
}

static int use_recipe(struct catalogue *catalogue, struct recipe_format *recipe, struct format *format,
                      struct error *error) {
    const char *reader = recipe->recipe.settings.format;
    *format = (struct format){reader ? reader_named(reader) : &reader_pattern, &recipe->plan, recipe->name};
    if (recipe->planned)
        return 0;
    recipe->planned = true;
    struct scan_settings settings = recipe_under(&recipe->recipe, &catalogue->plan.settings);
    return plan_make(&recipe->plan, &settings, error);
}

static int load_builtin_recipes(struct catalogue *catalogue, struct error *error) {
    for (const struct builtin_recipe *builtin = builtin_recipes; builtin->name; builtin++) {
        if (!ARRAY_PUSH(&catalogue->recipes, (struct recipe_format){.name = builtin->name}))
            return error_no_memory(error);
        struct recipe *recipe = &catalogue->recipes.items[catalogue->recipes.count - 1].recipe;
        int status = recipe_parse(recipe, builtin->name, span_of(builtin->text), error);
        if (status < 0)
            return status;
    }
    return 0;
}

static int refuse_format(const char *name, struct error *error) {
    return error_set(error, EINVAL,
                     "--as: '%s' is neither a format nor a recipe file; `stint scan --list` shows the "
                     "formats",
                     name);
}

static int choose(struct catalogue *catalogue, struct error *error) {
    const struct plan *plan = &catalogue->plan;
    const char *name = plan->settings.format;
    catalogue->chosen = (struct format){plan_has_regexes(plan) ? &reader_pattern : NULL, plan, NULL};
    if (!name)
        return 0;
    struct recipe_format *recipe = recipe_named(catalogue, name);
    if (recipe)
        return use_recipe(catalogue, recipe, &catalogue->chosen, error);
    if (!(catalogue->chosen.reader = reader_named(name)))
        return refuse_format(name, error);
    if (plan_has_regexes(plan))
        return error_set(error, EINVAL, "--as %s and a regex are two ways to read a file; give one", name);
    if (plan_has_fields(plan) && !catalogue->chosen.reader->takes_fields)
        return error_set(error, EINVAL,
                         "--name, --value and --label are for formats with fields, such as csv, not for %s", name);
    return 0;
}

int catalogue_open(struct catalogue *catalogue, const struct scan_settings *given, struct error *error) {
    *catalogue = (struct catalogue){0};
    struct scan_settings settings = given ? *given : (struct scan_settings){0};
    int status = load_builtin_recipes(catalogue, error);
    const char *name = settings.format;
    if (status == 0 && name && !reader_named(name) && !recipe_named(catalogue, name)) {
        status = access(name, F_OK) ? refuse_format(name, error) : recipe_load(&catalogue->users_recipe, name, error);
        settings = recipe_under(&catalogue->users_recipe, &settings);
    }
    if (status == 0)
        status = plan_make(&catalogue->plan, &settings, error);
    return status < 0 ? status : choose(catalogue, error);
}

void catalogue_close(struct catalogue *catalogue) {
    for (size_t index = 0; index < catalogue->recipes.count; index++) {
        struct recipe_format *recipe = &catalogue->recipes.items[index];
        plan_free(&recipe->plan);
        regex_free(recipe->recogniser);
        recipe_free(&recipe->recipe);
    }
    free(catalogue->recipes.items);
    plan_free(&catalogue->plan);
    recipe_free(&catalogue->users_recipe);
    matcher_free(catalogue->matcher);
    free(catalogue->cleaned.items);
}

int catalogue_nest_containers(const struct catalogue *catalogue, struct profile *profile) {
    int status = declarations_nest_containers(&catalogue->plan.declarations, profile);
    for (size_t index = 0; index < catalogue->recipes.count && status == 0; index++)
        status = declarations_nest_containers(&catalogue->recipes.items[index].plan.declarations, profile);
    return status;
}

/* A CI stamps a table's header as well. Below a header with no stamp, the stamps are the table's own first column. */
static bool stamps_are_cells(struct span text, const struct plan *plan) {
    struct span rest = text, line, above = {0};
    while (span_take_line(&rest, &line) && !clean_prefix_length(line, PREFIX_TIMESTAMP))
        above = span_trim(line).length ? line : above;
    if (!above.bytes)
        return false;
    text = span_between(above.bytes, span_end(text));
    struct csv_header csv = {0};
    bool is_csv = csv_header_find(&csv, text, &plan->settings) > 0 && csv.text.bytes <= span_end(above) &&
                  (plan_has_fields(plan) || csv_header_is_convincing(&csv, text));
    free(csv.columns.items);
    struct aligned_header aligned;
    return is_csv || (aligned_header_find(&aligned, text, &plan->settings) && aligned.line.bytes <= span_end(above) &&
                      (plan_has_fields(plan) || aligned.measurements));
}

int catalogue_clean(struct catalogue *catalogue, struct span *text, bool keeps_prefixes, unsigned *prefixes,
                    struct error *error) {
    if (!ARRAY_RESERVE(&catalogue->cleaned, text->length + 2 * BATCH_PADDING))
        return error_no_memory(error);
    char *bytes = catalogue->cleaned.items + BATCH_PADDING;
    memmove(bytes, text->bytes, text->length);
    *text = (struct span){bytes, clean_text(bytes, text->length, 0)};
    memset(catalogue->cleaned.items, '\n', BATCH_PADDING);
    memset(bytes + text->length, 0, BATCH_PADDING);
    *prefixes = clean_find_prefixes(*text);
    if (*prefixes == PREFIX_TIMESTAMP && !keeps_prefixes && stamps_are_cells(*text, &catalogue->plan))
        *prefixes = 0;
    if (*prefixes && !keeps_prefixes) {
        text->length = clean_text(bytes, text->length, *prefixes);
        memset(bytes + text->length, 0, BATCH_PADDING);
    }
    return 0;
}

/* Returns 1 if the recipe recognises the file's name or a line of `text`, 0 if not, or a negative errno. */
static int try_recipe(struct catalogue *catalogue, struct recipe_format *recipe, const char *path, struct span text,
                      struct error *error) {
    const char *slash = strrchr(path, '/');
    if (recipe->recipe.recognise_name && fnmatch(recipe->recipe.recognise_name, slash ? slash + 1 : path, 0) == 0)
        return 1;
    if (!recipe->recipe.recognise)
        return 0;
    /* Compiling the regex takes longer than scanning a small file, so it waits for a line that has its literal. */
    const char *pattern = recipe->recipe.recognise;
    if (!recipe->literals) {
        if (!(recipe->literals = pool_allocate(&recipe->recipe.pool, strlen(pattern) + 1)))
            return error_no_memory(error);
        regex_find_literals(pattern, recipe->literals, &recipe->filter);
    }
    int status = 0;
    for (struct span line; status == 0 && filter_take_line(&recipe->filter, &text, &line);) {
        if (!recipe->recogniser && (status = regex_compile(&recipe->recogniser, pattern, "recognise", error)) < 0)
            return status;
        if (!catalogue->matcher && !(catalogue->matcher = matcher_new()))
            return error_no_memory(error);
        status = regex_match(recipe->recogniser, catalogue->matcher, line, error);
    }
    return status;
}

struct best_match {
    struct span text;
    bool first_piece, fields_only;
    enum confidence confidence;
    const struct reader *reader;
};

/* None of the `readers` is ever more confident than `highest`. */
static void try_readers(struct best_match *match, const struct reader *const *readers, enum confidence highest) {
    for (const struct reader *reader; match->confidence < highest && (reader = *readers); readers++) {
        if (!reader->recognise || (match->fields_only && !reader->takes_fields) ||
            (!match->first_piece && (reader->read || reader == &reader_csv || reader == &reader_aligned)))
            continue;
        enum confidence confidence = reader->recognise(match->text);
        if (confidence > match->confidence) {
            match->confidence = confidence;
            match->reader = reader;
        }
    }
}

static int recognise_piece(struct catalogue *catalogue, const char *path, struct span piece, bool first, bool is_xml,
                           struct format *format, struct error *error) {
    unsigned prefixes;
    int status = catalogue_clean(catalogue, &piece, false, &prefixes, error);
    if (status < 0)
        return status;
    struct best_match match = {piece, first, plan_has_fields(&catalogue->plan), CONFIDENCE_NONE, NULL};
    try_readers(&match, tool_readers, CONFIDENCE_WRAPPER);
    for (size_t index = 0; index < catalogue->recipes.count; index++) {
        struct recipe_format *recipe = &catalogue->recipes.items[index];
        if (!match.fields_only && match.confidence < CONFIDENCE_CERTAIN &&
            (status = try_recipe(catalogue, recipe, path, piece, error)) != 0)
            return status < 0 ? status : use_recipe(catalogue, recipe, format, error);
    }
    if (!is_xml)
        try_readers(&match, general_readers, CONFIDENCE_GENERAL);
    if (!match.reader && !is_xml && !match.fields_only) {
        bool has_unit = catalogue->plan.notation.unit.dimension != DIMENSION_NONE;
        if (pair_lines_weigh(piece, first) >= (has_unit ? ENOUGH_WITH_UNIT : ENOUGH_EVIDENCE))
            match.reader = &reader_pairs;
    }
    format->reader = match.reader;
    return 0;
}

/* Named fields can stand in a file that looks like no table, such as one column, or prose with key=value in it. */
static const struct reader *reader_of_fields(const struct scan_settings *settings, struct span text) {
    if (span_starts(text, "[") || span_starts(text, "{"))
        return &reader_jsonl;
    char key[256];
    snprintf(key, sizeof key, "%s=", settings->values.count ? settings->values.items[0] : "\n");
    if (span_find(text, key))
        return &reader_logfmt;
    text.length = text.length < HEAD_SIZE ? text.length : HEAD_SIZE;
    struct aligned_header header;
    return aligned_header_find(&header, text, settings) ? &reader_aligned : &reader_csv;
}

/* Weak evidence counts only once no reader has known any piece of the text. */
static int recognise_weakly(struct catalogue *catalogue, struct span text, struct format *format, struct error *error) {
    unsigned prefixes;
    int status = catalogue_clean(catalogue, &text, false, &prefixes, error);
    if (status == 0 && plan_has_fields(&catalogue->plan))
        format->reader = reader_of_fields(&catalogue->plan.settings, text);
    else if (status == 0 && pair_lines_are_timed(text))
        format->reader = &reader_timed_pairs;
    return status;
}

int catalogue_recognise(struct catalogue *catalogue, const char *path, struct span text, bool last_try,
                        struct format *format, struct error *error) {
    *format = catalogue->chosen;
    const struct reader *other = format->reader ? format->reader->other_form : NULL;
    if (other && !format->reader->recognise(text) && other->recognise(text))
        format->reader = other;
    /* The texts in a document may look like a log, but are not its results. */
    bool is_xml = span_starts(text, "<?xml");
    int status = 0;
    for (size_t start = 0; !format->reader && status == 0 && start < text.length; start += HEAD_SIZE - PIECE_OVERLAP) {
        struct span piece = span_from(text, start), cut;
        piece.length = piece.length < HEAD_SIZE ? piece.length : HEAD_SIZE;
        if (start)
            span_take_line(&piece, &cut);
        status = recognise_piece(catalogue, path, piece, start == 0, is_xml, format, error);
        if (start + HEAD_SIZE >= text.length)
            break;
    }
    return status == 0 && !format->reader && last_try && !is_xml ? recognise_weakly(catalogue, text, format, error)
                                                                 : status;
}

int scan_settings_check(const struct scan_settings *settings, struct error *error) {
    struct catalogue catalogue;
    int status = catalogue_open(&catalogue, settings, error);
    catalogue_close(&catalogue);
    return status;
}

static void list_format(struct text *out, const char *name, const char *summary) {
    text_printf(out, "%-12s %s\n", name, summary ? summary : "");
}

int scan_list_formats(struct text *out, struct error *error) {
    struct catalogue catalogue;
    int status = catalogue_open(&catalogue, NULL, error);
    for (size_t index = COUNT_OF(general_readers) - 1; index--;)
        list_format(out, general_readers[index]->name, general_readers[index]->summary);
    for (const struct reader *const *reader = tool_readers; *reader; reader++)
        list_format(out, (*reader)->name, (*reader)->summary);
    for (size_t index = 0; index < catalogue.recipes.count; index++)
        list_format(out, catalogue.recipes.items[index].name, catalogue.recipes.items[index].recipe.summary);
    catalogue_close(&catalogue);
    return status;
}

int scan_find_section(const struct scan_settings *settings, const char *file_name, struct span head, struct pool *pool,
                      const char **regex, struct error *error) {
    struct catalogue catalogue;
    int status = catalogue_open(&catalogue, settings, error);
    struct format format = catalogue.chosen;
    if (status == 0 && !catalogue.plan.settings.section)
        status = catalogue_recognise(&catalogue, file_name, head, true, &format, error);
    if (status == 0) {
        const char *found = format.plan->settings.section;
        if (!found && format.reader)
            found = format.reader->section;
        if (!found)
            status = error_at(error, EINVAL, file_name, 0, "%s; say where to cut with --section '(?<name>...)'",
                              format.reader ? "its format has no sections" : "its format is not recognised");
        else if (!(*regex = pool_copy_text(pool, found, strlen(found))))
            status = error_no_memory(error);
    }
    catalogue_close(&catalogue);
    return status;
}
