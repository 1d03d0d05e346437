#include "stacks/functions.h"

#include "os/loader/modules.h"
#include "symbols/short_name.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Template arguments can take thousands of characters, and every row below repeats them. */
enum { SIGNATURE_LIMIT = 80 };

/* The functions of one short name. */
struct function_family {
    const char *name, *signature, *origin; /* the last two are the first that were seen */
    bool has_other_signatures, has_other_origins;
};

struct lookup {
    struct function_index *index;
    const struct place *place;
    ARRAY(struct site_call) calls;
    bool failed;
};

static const char *keep(struct lookup *lookup, const char *text) {
    const char *kept = text ? profile_text(&lookup->index->texts, text, strlen(text)) : NULL;
    lookup->failed |= text && !kept;
    return kept;
}

static const char *keep_signature(struct lookup *lookup, const char *signature) {
    char cut[SIGNATURE_LIMIT + 1];
    if (strlen(signature) <= SIGNATURE_LIMIT)
        return keep(lookup, signature);
    snprintf(cut, sizeof cut, "%.*s... #%06" PRIx64, SIGNATURE_LIMIT - (int)strlen("... #123456"), signature,
             hash_bytes(signature, strlen(signature)) >> 40);
    return keep(lookup, cut);
}

static bool is_family_of(const void *family, const void *name) {
    return ((const struct function_family *)family)->name == name;
}

/* Two builds of one stripped file may have different functions at one address. */
static bool is_same_function(const void *item, const void *key) {
    const struct function *one = item, *other = key;
    return one->name == other->name && one->signature == other->signature && one->origin == other->origin &&
           (one->origin || one->position.full_name == other->position.full_name);
}

static struct function_family *join_family(struct function_index *index, const struct function *function) {
    uint64_t hash = hash_pointer(function->name);
    struct function_family *family = hash_set_find(&index->families, hash, is_family_of, function->name);
    if (!family) {
        if (!(family = pool_allocate(&index->texts.pool, sizeof *family)) ||
            hash_set_add(&index->families, hash, family) < 0)
            return NULL;
        *family = (struct function_family){function->name, .origin = function->origin};
    }
    family->signature = family->signature ? family->signature : function->signature;
    bool has_other_signature = function->signature && function->signature != family->signature;
    family->has_other_signatures |= has_other_signature;
    family->has_other_origins |= !has_other_signature && function->origin != family->origin;
    return family;
}

static void add_function(struct lookup *lookup, struct function like) {
    struct function_index *index = lookup->index;
    uint64_t hash =
        hash_combine(hash_combine(hash_pointer(like.name), (uintptr_t)like.signature), (uintptr_t)like.origin);
    struct function *function = lookup->failed ? NULL : hash_set_find(&index->functions, hash, is_same_function, &like);
    if (!function && !lookup->failed && (function = pool_allocate(&index->texts.pool, sizeof *function))) {
        *function = like;
        if (!(function->family = join_family(index, function)) || hash_set_add(&index->functions, hash, function) < 0)
            function = NULL;
    }
    lookup->failed |= !function || !ARRAY_PUSH(&lookup->calls, (struct site_call){function, NULL});
}

/* Says where the latest function is running. `file` may be NULL. */
static void set_line(struct lookup *lookup, const char *file, uint32_t line) {
    if (!file || !lookup->calls.count)
        return;
    char text[NAME_MAX + 16];
    snprintf(text, sizeof text, "%s:%" PRIu32, basename(file), line);
    lookup->calls.items[lookup->calls.count - 1].line = keep(lookup, text);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_allocator(const char *name) {
    return starts_with(name, "operator new") || !strcmp(name, "malloc") || !strcmp(name, "calloc") ||
           !strcmp(name, "realloc");
}

/* Without lines, a template may have the user's lambda inlined in it unseen. A template's name follows its result. */
static bool is_cpp_library(const struct source_place *source) {
    if (source->language != LANGUAGE_CPP && source->language != LANGUAGE_CPP_SCOPES)
        return false;
    if (source->file && strstr(source->file, "/include/c++/"))
        return true;
    if (!source->file && strstr(source->function, "{lambda"))
        return false;
    const char *name = source->function, *at = name;
    for (size_t depth = 0; *at && (depth || (*at != '(' && !starts_with(at, "::operator"))); at++) {
        depth += (size_t)(*at == '<') - (size_t)(*at == '>' && depth);
        name = *at == ' ' && !depth ? at + 1 : name;
    }
    return !starts_with(at, "(anonymous") && (starts_with(name, "std::") || starts_with(name, "__gnu_cxx::"));
}

static void add_named_function(void *context, const struct source_place *source) {
    struct lookup *lookup = context;
    const struct place *place = lookup->place;
    struct signature signature;
    short_name_find(&signature, source);
    char address[24];
    snprintf(address, sizeof address, "%#" PRIx64, source->start);
    const char *file = source->file ? source->file : place->module;
    struct function function = {keep(lookup, signature.name),
                                *signature.detail ? keep_signature(lookup, signature.detail) : NULL,
                                keep(lookup, source->has_namesake && !source->file ? address : basename(file)),
                                {keep(lookup, file), source->line,
                                 strcmp(signature.name, source->function) ? keep(lookup, source->function) : NULL},
                                .allocates_for_caller = is_cpp_library(source) || is_allocator(source->function)};
    set_line(lookup, source->call_file, source->call_line);
    add_function(lookup, function);
}

/* Without a symbol, it is still one row for each function, since the unwind information says where that begins. */
static void add_unnamed_function(struct lookup *lookup, uint32_t start, uint64_t layout) {
    const char *module = lookup->place->module;
    struct text name = {0};
    text_add(&name, basename(module));
    if (start && *module != '[')
        text_printf(&name, "+%#" PRIx32, start);
    const char *kept = keep(lookup, text_string(&name));
    lookup->failed |= text_finish(&name) < 0;
    char full_name[32];
    snprintf(full_name, sizeof full_name, "%012" PRIx64 "+%#" PRIx32, layout >> 16, start);
    add_function(lookup, (struct function){kept, .position = {keep(lookup, module), 0,
                                                              start && layout ? keep(lookup, full_name) : NULL}});
}

static bool is_tap(struct function_index *index, const char *module) {
    if (!index->tap_folder[0] && !module_find_file(STINT_TAP_FOLDER, ".", index->tap_folder))
        return false;
    size_t length = strlen(index->tap_folder);
    return strncmp(module, index->tap_folder, length) == 0 && module[length] == '/';
}

static bool is_site_of(const void *site, const void *key) {
    const struct place *place = key;
    return ((const struct call_site *)site)->stamp == place->stamp &&
           ((const struct call_site *)site)->address == place->address;
}

const struct call_site *function_index_find(struct function_index *index, const struct place *place, uint32_t start,
                                            struct profile *notes) {
    struct place key = *place;
    key.stamp = place->stamp ? place->stamp : hash_bytes(place->module, strlen(place->module));
    uint64_t hash = hash_combine(key.stamp, key.address);
    struct call_site *site = hash_set_find(&index->sites, hash, is_site_of, &key);
    if (site)
        return site;
    struct lookup lookup = {index, .place = place};
    struct source_place source = {0};
    bool is_own = is_tap(index, place->module);
    if (is_own)
        add_function(&lookup, (struct function){.name = keep(&lookup, "(stint)")});
    else if (*place->module != '[')
        lookup.failed = symbols_find_frames(place, add_named_function, &lookup, &source, notes) < 0 || lookup.failed;
    if (!lookup.calls.count)
        add_unnamed_function(&lookup, start, source.layout);
    set_line(&lookup, source.file, source.line);
    size_t size = lookup.calls.count * sizeof *lookup.calls.items;
    if (!lookup.failed && (site = pool_allocate(&index->texts.pool, sizeof *site + size))) {
        *site = (struct call_site){key.stamp, key.address, is_own, lookup.calls.count};
        memcpy(site->calls, lookup.calls.items, size);
    }
    free(lookup.calls.items);
    return site && hash_set_add(&index->sites, hash, site) == 0 ? site : NULL;
}

struct path function_element(const struct function *function, struct profile *profile) {
    const char *signature = function->family->has_other_signatures ? function->signature : NULL;
    const char *origin = function->family->has_other_origins ? function->origin : NULL;
    struct path element = {.name = profile_text(profile, function->name, strlen(function->name))};
    if (!signature && !origin)
        return element;
    struct text detail = {0};
    text_printf(&detail, "%s%s%s", signature ? signature : "", signature && origin ? ", " : "", origin ? origin : "");
    element.detail = profile_text(profile, text_string(&detail), detail.length);
    return text_finish(&detail) == 0 && element.detail ? element : (struct path){0};
}

const struct path *function_path(const struct function *function, struct profile *profile, const struct path *parent) {
    struct path element = function_element(function, profile);
    const struct path *path = element.name ? profile_path(profile, parent, element.name, element.detail) : NULL;
    return profile_set_position(profile, path, &function->position) == 0 ? path : NULL;
}

const struct path *site_call_line_path(const struct site_call *call, struct profile *profile) {
    const struct path *function = function_path(call->function, profile, NULL);
    return function ? profile_path(profile, function, call->line, NULL) : NULL;
}

void function_index_free(struct function_index *index) {
    hash_set_free(&index->sites);
    hash_set_free(&index->functions);
    hash_set_free(&index->families);
    profile_free(&index->texts);
}
