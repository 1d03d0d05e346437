#include "snapshot/walk.h"

#include "arena/meaning.h"

#include <inttypes.h>
#include <string.h>

/* A path's levels, and as many adoptions between them. */
enum { LONGEST_NODE_CHAIN = 2 * PATH_DEPTH_LIMIT, MOST_PROCESSES = 1 << 22 };

/* A text that is known by an address. */
struct known_text {
    const void *key;
    const char *text;
};

struct known_path {
    const struct node *node;
    const struct path *path;
};

void walk_free(struct walk *walk) {
    hash_set_free(&walk->first_threads);
    hash_set_free(&walk->functions);
    hash_set_free(&walk->paths);
    hash_set_free(&walk->thread_names);
    pool_free(&walk->pool);
}

void walk_fail(struct walk *walk, int status) {
    if (walk->status == 0 && status < 0)
        walk->status = status;
}

const void *walk_record(struct walk *walk, uint64_t offset, size_t size) {
    const void *record = offset && walk->status == 0 ? arena_view(walk->arena, offset, size) : NULL;
    if (offset && !record)
        walk_fail(walk, -EBADMSG);
    return record;
}

/* Lists run towards later records and parents lie in earlier ones, so no walk goes round in a circle. */
const void *walk_onward(struct walk *walk, const void *from, arena_offset offset, size_t size) {
    if (offset && offset <= arena_offset_of(walk->arena, from))
        walk_fail(walk, -EBADMSG);
    return walk_record(walk, offset, size);
}

static const struct node *walk_back(struct walk *walk, const struct node *from, arena_offset offset) {
    if (offset >= arena_offset_of(walk->arena, from))
        walk_fail(walk, -EBADMSG);
    return walk_node(walk, offset);
}

/* Processes race to join their list, so only a count of the steps bounds it. */
const struct process_record *walk_next_process(struct walk *walk, const struct process_record *process) {
    walk->processes = process ? walk->processes + 1 : 0;
    if (walk->processes > MOST_PROCESSES || walk->processes > LOAD(walk->arena->header->used) / sizeof *process)
        walk_fail(walk, -EBADMSG);
    return walk_record(walk, process ? process->older : LOAD(walk->arena->header->newest_process), sizeof *process);
}

const struct thread *walk_next_thread(struct walk *walk, const struct process_record *process,
                                      const struct thread *thread) {
    if (!thread) {
        hash_set_free(&walk->thread_names);
        walk->pooled_name = NULL;
    }
    return walk_onward(walk, thread, thread ? LOAD(thread->next) : LOAD(process->first_thread), sizeof *thread);
}

static arena_offset next_selected(const struct node_selection *selection, uint64_t thread, arena_offset node) {
    size_t low = 0;
    for (size_t high = selection->keys.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (selection->keys.items[middle] <= (thread << 32 | node))
            low = middle + 1;
        else
            high = middle;
    }
    return low < selection->keys.count && selection->keys.items[low] >> 32 == thread
               ? (arena_offset)selection->keys.items[low]
               : 0;
}

const struct node *walk_next_node(struct walk *walk, const struct thread *thread, const struct node *node) {
    if (walk->selection && node)
        return walk_node(walk, next_selected(walk->selection, arena_offset_of(walk->arena, thread),
                                             arena_offset_of(walk->arena, node)));
    return walk_onward(walk, node, node ? LOAD(node->next) : thread->root_offset, sizeof *node);
}

const struct node *walk_node(struct walk *walk, arena_offset offset) {
    return walk_record(walk, offset, sizeof(struct node));
}

const struct zone *walk_zone(struct walk *walk, const struct node *node) {
    bool is_zone = node && kind_is_zone(node->kind);
    return is_zone ? arena_view(walk->arena, arena_offset_of(walk->arena, node), sizeof(struct zone)) : NULL;
}

const struct node *walk_parent(struct walk *walk, const struct node *node) {
    return walk_back(walk, node, node->parent_offset);
}

const struct node *walk_current(struct walk *walk, const struct process_record *process, const struct thread *thread) {
    const struct node *node = walk_record(walk, (uintptr_t)LOAD(thread->head.current) - process->base, sizeof *node);
    if (node && node->kind == KIND_SINK)
        node = walk_record(walk, (uintptr_t)LOAD(node->parent) - process->base, sizeof *node);
    return node;
}

const char *walk_text(struct walk *walk, arena_offset offset) {
    const struct name *name = walk_record(walk, offset, sizeof *name);
    uint32_t length = name ? LOAD(name->length) : 0;
    if (length > NAME_LENGTH_LIMIT)
        walk_fail(walk, -EBADMSG);
    if (!name || !walk_record(walk, offset, sizeof *name + length))
        return NULL;
    const char *text = profile_text(walk->profile, name->text, length);
    if (!text)
        walk_fail(walk, -ENOMEM);
    return text;
}

static void write_own_name(struct walk *walk, const struct thread *thread, struct text *out) {
    uint32_t role = LOAD(thread->role);
    const char *given = walk_text(walk, LOAD(thread->name) ? LOAD(thread->name) : LOAD(thread->system_name));
    bool is_group = role == THREAD_POOLED || role == THREAD_MARKS;
    if (is_group)
        text_add(out, role == THREAD_POOLED ? "pooled" : "all");
    else if (given || role == THREAD_MAIN)
        text_add(out, given ? given : "main");
    else
        text_add_integer(out, thread->number);
    /* The main thread may record later than a worker that has its name. */
    if (role != THREAD_MAIN && given && !is_group && strcmp(given, "main") == 0)
        text_printf(out, "#%" PRIu32, thread->number);
    const char *name = NULL;
    /* Pooled records share their name on purpose, and a thread that comes later may not take it either. */
    while ((name = profile_text(walk->profile, text_string(out), out->length)) && !out->failure &&
           hash_set_find(&walk->thread_names, hash_pointer(name), hash_is_key, name)) {
        if (role == THREAD_POOLED && name == walk->pooled_name)
            return;
        text_printf(out, "#%" PRIu32, is_group ? 0 : thread->number);
    }
    if (role == THREAD_POOLED)
        walk->pooled_name = name;
    walk_fail(walk,
              name && !out->failure ? hash_set_add(&walk->thread_names, hash_pointer(name), (void *)name) : -ENOMEM);
}

static bool is_text_of_key(const void *known, const void *key) {
    return ((const struct known_text *)known)->key == key;
}

/* Finds it, or adds one with no text. NULL after a failure. */
static struct known_text *known_text(struct walk *walk, struct hash_set *set, const void *key) {
    struct known_text *known = hash_set_find(set, hash_pointer(key), is_text_of_key, key);
    if (!known && (known = pool_allocate(&walk->pool, sizeof *known))) {
        *known = (struct known_text){key, NULL};
        known = hash_set_add(set, hash_pointer(key), known) == 0 ? known : NULL;
    }
    walk_fail(walk, known ? 0 : -ENOMEM);
    return known;
}

void walk_write_thread_name(struct walk *walk, const struct thread *thread, struct text *out) {
    const struct thread *first = walk_record(walk, LOAD(thread->first), sizeof *first);
    struct known_text *name = first ? known_text(walk, &walk->first_threads, first) : NULL;
    if (name && name->text)
        text_add(out, name->text);
    else
        write_own_name(walk, thread, out);
    if (name)
        name->text = profile_text(walk->profile, text_string(out), out->length);
}

/* `words` is one of the lists in profile/metric.h. */
static uint8_t checked_choice(struct walk *walk, uint8_t choice, const char *words) {
    for (uint8_t i = 0; words && i < choice; i++)
        words = strchr(words + 1, '|');
    walk_fail(walk, words ? 0 : -EBADMSG);
    return words ? choice : 0;
}

/* The offset of the record in arena/meaning.h, or 0. */
static arena_offset meaning_of(struct walk *walk, const struct node *node, union meaning *meaning, const char **noun) {
    const struct name *name = walk_record(walk, node->name, sizeof *name);
    const struct name *record = name ? walk_record(walk, name->address, sizeof *record) : NULL;
    if (record) {
        meaning->bits = record->address;
        *noun = walk_text(walk, record->detail);
    }
    return arena_offset_of(walk->arena, record);
}

bool walk_declared_metric(struct walk *walk, const struct node *node, struct metric *metric) {
    union meaning meaning = {0};
    const char *noun = NULL, *unit = walk_text(walk, meaning_of(walk, node, &meaning, &noun));
    if (!unit)
        return false;
    *metric = (struct metric){.name = metric->name,
                              .unit = unit,
                              .better = checked_choice(walk, meaning.better, BETTER_WORDS),
                              .combine = checked_choice(walk, meaning.combine, COMBINE_WORDS),
                              .each = checked_choice(walk, meaning.each, SAMPLE_WORDS),
                              .figure = checked_choice(walk, meaning.figure, FIGURE_WORDS),
                              .role = checked_choice(walk, meaning.role, ROLE_WORDS),
                              .noun = noun,
                              .main = meaning.main,
                              .auxiliary = meaning.auxiliary,
                              .rounded = meaning.rounded,
                              .derived = meaning.derived};
    return true;
}

/* A zone of the user's may have the very path of a tap's. Whichever comes second gets a detail, and a row of its own.
 */
static const struct path *pass_on_state(struct walk *walk, const struct node *node, const struct path *path) {
    union meaning meaning = {0};
    const char *noun = NULL, *runtime = walk_text(walk, meaning_of(walk, node, &meaning, &noun));
    bool is_taken = runtime ? !path->state && path->first_series : path->state != NULL;
    if (is_taken && !path->detail)
        path = profile_path(walk->profile, path->parent, path->name,
                            !runtime   ? "the program's"
                            : *runtime ? runtime
                                       : "stint's");
    if (!path) {
        walk_fail(walk, -ENOMEM);
    } else if (runtime) {
        struct path_state state = {checked_choice(walk, meaning.category, CATEGORY_WORDS),
                                   checked_choice(walk, meaning.construct, CONSTRUCT_WORDS), *runtime ? runtime : NULL};
        walk_fail(walk, profile_set_state(walk->profile, path, &state));
    }
    return path;
}

static bool is_path_of_node(const void *known, const void *node) {
    return ((const struct known_path *)known)->node == node;
}

static const struct path *path_within(struct walk *walk, const struct node *node, size_t chain);

static place_namer *chosen_place_namer;

void walk_name_places_with(place_namer *namer) {
    chosen_place_namer = namer;
}

static const struct path *add_element(struct walk *walk, const struct path *parent, const struct path *like) {
    const struct path *path = profile_path(walk->profile, parent, like->name, like->detail);
    walk_fail(walk, profile_set_position(walk->profile, path, like->position));
    return path;
}

static void find_place_name(struct walk *walk, const struct name *record, bool is_function, struct place_name *name) {
    const struct name *module = walk_record(walk, record->detail, sizeof *module);
    const char *shown = walk_text(walk, record->detail);
    if (!module || !shown)
        return;
    /* The profile's copy has escapes where the path is not UTF-8. */
    char path[NAME_LENGTH_LIMIT + 1];
    snprintf(path, sizeof path, "%.*s", (int)module->length, module->text);
    struct place place = {path, module->address, record->address, is_function};
    if (chosen_place_namer)
        walk_fail(walk, chosen_place_namer(name, &place, walk->profile));
    const char *slash = strrchr(shown, '/');
    if (name->text.length == 0)
        text_printf(&name->text, "%s+%#" PRIx64, slash ? slash + 1 : shown, place.address);
}

static void add_to_detail(struct text *detail, const char *part) {
    if (part && *part)
        text_printf(detail, "%s%s", detail->length ? ", " : "", part);
}

static void note_function(struct walk *walk, struct walk *survey, const struct name *place) {
    struct place_name name = {0};
    find_place_name(survey, place, false, &name);
    struct known_text *known = name.function ? known_text(walk, &walk->functions, name.short_function) : NULL;
    if (known)
        known->text = !known->text || known->text == name.function ? name.function : "";
    text_finish(&name.text);
    text_finish(&name.distinction);
}

/* Finds which short names the statements of the whole arena share. The walk itself will report any damage. */
static void survey_functions(struct walk *walk) {
    struct walk survey = {.arena = walk->arena, .profile = walk->profile};
    struct hash_set places = {0};
    for (const struct process_record *process = NULL; (process = walk_next_process(&survey, process));
         survey.status = 0)
        for (const struct thread *thread = NULL; (thread = walk_next_thread(&survey, process, thread));
             survey.status = 0)
            for (const struct node *node = NULL; (node = walk_next_node(&survey, thread, node));) {
                const struct name *name =
                    kind_is_zone(node->kind) ? walk_record(&survey, node->name, sizeof *name) : NULL;
                const struct name *place =
                    name && name->length ? walk_record(&survey, name->detail, sizeof *place) : NULL;
                if (!place || !place->detail || hash_set_find(&places, hash_pointer(place), hash_is_key, place))
                    continue;
                walk_fail(walk, hash_set_add(&places, hash_pointer(place), (void *)place));
                note_function(walk, &survey, place);
            }
    hash_set_free(&places);
    walk_free(&survey);
}

/* A function keeps its parameters and template arguments only where another has its short name. */
static void write_statement(struct walk *walk, struct text *out, const struct place_name *name) {
    if (name->function != name->short_function && !walk->functions.count)
        survey_functions(walk);
    const struct known_text *known =
        hash_set_find(&walk->functions, hash_pointer(name->short_function), is_text_of_key, name->short_function);
    if (known && known->text == name->function && !name->text.failure)
        text_printf(out, "%s%s", name->short_function, text_string(&name->text) + name->function_length);
    else
        text_add(out, text_string(&name->text));
}

static const struct path *element_at_place(struct walk *walk, const struct path *parent, const struct path *given,
                                           const struct name *place) {
    bool is_function = !*given->name;
    struct place_name name = {0};
    find_place_name(walk, place, is_function, &name);
    struct text detail = {0};
    if (!is_function)
        write_statement(walk, &detail, &name);
    add_to_detail(&detail, text_string(&name.distinction));
    add_to_detail(&detail, given->detail);
    const struct path *path =
        add_element(walk, parent,
                    &(struct path){.name = is_function ? text_string(&name.text) : given->name,
                                   .detail = detail.length ? text_string(&detail) : NULL,
                                   .position = &(struct path_position){name.file, name.line, NULL}});
    walk_fail(walk, text_finish(&name.text));
    walk_fail(walk, text_finish(&name.distinction));
    walk_fail(walk, text_finish(&detail));
    return path;
}

static bool has_element(const char *path, const char *name) {
    size_t length = strlen(name);
    for (const char *at = path; length && (at = strstr(at, name)); at++)
        if ((at == path || at[-1] == ';') && (!at[length] || at[length] == ';'))
            return true;
    return false;
}

/* Leaves out the outer scopes that `path` leaves out. */
static const char *name_as_asked(const char *name, const char *path) {
    const char *end = name;
    while (end && !has_element(path, end))
        end = (end = strstr(end, "::")) ? end + 2 : NULL;
    return end ? end : name;
}

static const struct path *new_element(struct walk *walk, const struct node *node, const struct path *parent) {
    const struct name *name = walk_record(walk, node->name, sizeof *name);
    const char *text = walk_text(walk, node->name);
    if (!text || (parent && parent->depth >= PATH_DEPTH_LIMIT)) {
        walk_fail(walk, -EBADMSG);
        return NULL;
    }
    struct path given = {.name = text,
                         .detail = walk_text(walk, name->detail),
                         .position = &(struct path_position){walk_text(walk, name->file), name->line, NULL}};
    enum function_naming naming = walk->selection ? walk->selection->naming : NAMING_FULL;
    const struct name *family = walk_record(walk, name->family, sizeof *family);
    if (family && (naming != NAMING_FULL || LOAD(family->members) < 2 || !given.detail || !*given.detail))
        given.detail = NULL;
    if (family && naming == NAMING_AS_ASKED)
        given.name = name_as_asked(text, walk->selection->asked);
    if (family && naming == NAMING_PLAIN && !(given.name = walk_text(walk, family->detail)))
        return NULL;
    const struct name *detail = walk_record(walk, name->detail, sizeof *detail);
    const struct path *path =
        detail && detail->detail ? element_at_place(walk, parent, &given, detail) : add_element(walk, parent, &given);
    return path ? pass_on_state(walk, node, path) : NULL;
}

static const struct path *find_path(struct walk *walk, const struct node *node, size_t chain) {
    if (node->kind == KIND_ADOPTED)
        return path_within(walk, walk_back(walk, node, LOAD(node->original)), chain);
    if (node->kind == KIND_MARK)
        return new_element(walk, node, profile_path(walk->profile, NULL, MARKS_PATH, NULL));
    /* A zone that began again because it lacked its end is the same zone, not a deeper one. */
    const struct node *repeated = walk_back(walk, node, LOAD(node->repeats));
    if (repeated && LOAD(repeated->abandoned))
        return path_within(walk, repeated, chain);
    const struct path *parent = path_within(walk, walk_parent(walk, node), chain);
    return kind_is_zone(node->kind) && node->kind != KIND_HOT_SAMPLE ? new_element(walk, node, parent) : parent;
}

static const struct path *path_within(struct walk *walk, const struct node *node, size_t chain) {
    if (chain > LONGEST_NODE_CHAIN)
        walk_fail(walk, -EBADMSG);
    if (!node || walk->status < 0)
        return NULL;
    uint64_t hash = hash_pointer(node);
    struct known_path *known = hash_set_find(&walk->paths, hash, is_path_of_node, node);
    if (known)
        return known->path;
    const struct path *path = find_path(walk, node, chain + 1);
    known = pool_allocate(&walk->pool, sizeof *known);
    if (known)
        *known = (struct known_path){node, path};
    walk_fail(walk, known ? hash_set_add(&walk->paths, hash, known) : -ENOMEM);
    return path;
}

const struct path *walk_path(struct walk *walk, const struct node *node) {
    return path_within(walk, node, 0);
}
