#include "record/names.h"

#include "arena/meaning.h"
#include "base/hash.h"
#include "base/signature.h"
#include "record/line.h"
#include "record/nodes.h"
#include "record/threads.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

/* Outside the arena, so that a forked child has its own. An outgrown table stays mapped for threads still in it. */
struct name_table {
    size_t mask;
    const struct name *slots[];
};

enum { FIRST_NAME_SLOTS = 256, FIRST_NAME_CHECK = 10000, FEWEST_TELLING_ZONES = 32 };

struct name_query {
    const struct name_key *key;
    const char *text;
    size_t length;
    uint64_t hash;
};

static inline struct name_query name_query_of(const struct name_key *key) {
    struct name_query query = {.key = key, .text = key->text ? key->text : "(null)"};
    query.length = key->text ? strnlen(key->text, NAME_LENGTH_LIMIT) : strlen("(null)");
    query.hash = hash_bytes(query.text, query.length) + key->kind;
    if (key->detail || key->address)
        query.hash = hash_combine(hash_combine(query.hash, key->address), recorder_offset(key->detail));
    return query;
}

static inline const struct name *name_find(const struct name_query *query) {
    const struct name_table *table = LOAD(recorder->names);
    if (!table)
        return NULL;
    for (size_t slot = query->hash;; slot++) {
        const struct name *name = LOAD(table->slots[slot & table->mask]);
        if (!name || (name->hash == query->hash && name->length == query->length && name->kind == query->key->kind &&
                      name->address == query->key->address && name->detail == recorder_offset(query->key->detail) &&
                      memcmp(name->text, query->text, query->length) == 0))
            return name;
    }
}

static void name_table_insert(struct name_table *table, const struct name *name) {
    size_t slot = name->hash;
    while (table->slots[slot & table->mask])
        slot++;
    STORE(table->slots[slot & table->mask], name);
}

static bool name_table_make_room(void) {
    const struct name_table *old = recorder->names;
    if (old && recorder->name_count < old->mask / 2)
        return true;
    size_t slots = old ? (old->mask + 1) * 2 : FIRST_NAME_SLOTS;
    int saved_errno = errno;
    struct name_table *table = mmap(NULL, sizeof *table + slots * sizeof *table->slots, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (table == MAP_FAILED)
        return false;
    table->mask = slots - 1;
    for (size_t slot = 0; old && slot <= old->mask; slot++)
        if (old->slots[slot])
            name_table_insert(table, old->slots[slot]);
    STORE(recorder->names, table);
    return true;
}

const struct name *name_add_locked(const struct name_key *key) {
    struct name_query query = name_query_of(key);
    const struct name *known = name_find(&query);
    if (known)
        return known;
    const struct name *file = key->file ? name_add_locked(&(struct name_key){.text = key->file}) : NULL;
    struct name *name =
        name_table_make_room() ? arena_allocate(&recorder->arena, sizeof *name + query.length + 1) : NULL;
    if (!name)
        return NULL;
    *name = (struct name){.hash = query.hash,
                          .address = key->address,
                          .id = ++recorder->name_count,
                          .kind = key->kind,
                          .detail = recorder_offset(key->detail),
                          .file = recorder_offset(file),
                          .line = key->line,
                          .length = (uint32_t)query.length,
                          .family = recorder_offset(key->family)};
    memcpy(name->text, query.text, query.length);
    name_table_insert(recorder->names, name);
    return name;
}

/* Each name keeps its memory until the end, so the user hears of this while the program still runs. */
__attribute__((noinline)) static void warn_of_single_use(const struct name *example) {
    struct thread *thread = thread_unchecked();
    size_t zones = 0, repeated = 0;
    for (const struct node *node = thread->root; node; node = recorder_at(node->next)) {
        bool is_made_at_run_time = kind_is_zone(node->kind) && !node_name(node)->file && !node_name(node)->detail;
        zones += is_made_at_run_time;
        repeated += is_made_at_run_time && ((const struct zone *)node)->count > 1;
    }
    if (zones < FEWEST_TELLING_ZONES || repeated > zones / 10 ||
        __atomic_exchange_n(&recorder->has_warned_of_names, true, __ATOMIC_RELAXED))
        return;
    char cause[256];
    const char *cure = "each takes memory until the end, so leave ids out of names";
    snprintf(cause, sizeof cause, "there are %" PRIu32 " names so far, and most, like \"%.100s\", have not repeated",
             example->id, example->text);
    thread_warn(thread, "%s; %s", cause, cure);
    if (!recorder->output || strcasecmp(recorder->output, "none") != 0)
        line_warn(cause, cure);
}

const struct name *name_intern(const struct name_key *key) {
    struct name_query query = name_query_of(key);
    const struct name *name = name_find(&query);
    if (UNLIKELY(!name) && lock_take(&recorder->lock)) {
        name = name_add_locked(key);
        bool is_check_due =
            name && kind_is_zone(name->kind) && name->id >= FIRST_NAME_CHECK + recorder->checked_names * 2;
        if (is_check_due)
            recorder->checked_names = name->id;
        lock_release(&recorder->lock);
        if (is_check_due)
            warn_of_single_use(name);
    }
    return name;
}

__attribute__((flatten)) const struct name *name_of(enum name_kind kind, const char *text) {
    return name_intern(&(struct name_key){.kind = kind, .text = text});
}

/* Where the signature cannot tell two functions apart, the later one gets a number. */
__attribute__((noinline)) static const struct name *name_of_function_locked(const struct stint_site *site) {
    static struct signature signature; /* off the stack, which may be a fiber's */
    signature_parse(&signature, ((const struct stint_function_site *)site)->signature, site->name, site->line);
    const struct name *plain = name_add_locked(&(struct name_key){.text = site->name});
    struct name *family =
        plain ? (struct name *)name_add_locked(&(struct name_key){.text = signature.name, .detail = plain}) : NULL;
    struct name_key key = {KIND_ZONE, signature.name, .family = family, .file = site->file, .line = site->line};
    size_t length = strnlen(signature.detail, sizeof signature.detail - 16);
    for (unsigned number = 2; family && (key.detail = name_add_locked(&(struct name_key){.text = signature.detail}));
         number++) {
        struct name_query query = name_query_of(&key);
        const struct name *known = name_find(&query);
        if (!known)
            STORE(family->members, family->members + 1);
        if (!known || !signature.is_ambiguous)
            return name_add_locked(&key);
        snprintf(signature.detail + length, sizeof signature.detail - length, " #%u", number);
    }
    return NULL;
}

const struct name *name_of_site(enum name_kind kind, struct stint_site *site) {
    const struct name *name = LOAD(site->interned);
    if (name || !lock_take(&recorder->lock))
        return name;
    if (!(name = site->interned))
        name = site->id == STINT_NEW_FUNCTION_
                   ? name_of_function_locked(site)
                   : name_add_locked(
                         &(struct name_key){.kind = kind, .text = site->name, .file = site->file, .line = site->line});
    if (name) {
        STORE(site->interned, name);
        STORE(site->id, name->id);
    }
    lock_release(&recorder->lock);
    return name;
}

static bool name_declare(struct name_key *key, union meaning meaning, const char *text, const char *noun) {
    struct name_key record = {.text = text ? text : "", .address = meaning.bits};
    if (noun && !(record.detail = name_of(KIND_TEXT, noun)))
        return false;
    key->address = recorder_offset(name_intern(&record));
    return key->address != 0;
}

bool name_declare_state(struct name_key *key, const struct path_state *state) {
    union meaning meaning = {0};
    meaning.category = (uint8_t)state->category;
    meaning.construct = (uint8_t)state->construct;
    return name_declare(key, meaning, state->runtime, NULL);
}

const struct name *name_of_metric(enum name_kind kind, const struct metric *metric) {
    union meaning meaning = {0};
    meaning.better = (uint8_t)metric->better;
    meaning.combine = (uint8_t)metric->combine;
    meaning.each = (uint8_t)metric->each;
    meaning.figure = (uint8_t)metric->figure;
    meaning.role = (uint8_t)metric->role;
    meaning.main = metric->main;
    meaning.auxiliary = metric->auxiliary;
    meaning.rounded = metric->rounded;
    meaning.derived = metric->derived;
    struct name_key key = {.kind = kind, .text = metric->name};
    return name_declare(&key, meaning, metric->unit, metric->noun) ? name_intern(&key) : NULL;
}

void label_set_locked(const char *key, const char *value) {
    arena_offset key_name = recorder_offset(name_add_locked(&(struct name_key){.text = key}));
    arena_offset value_name = value ? recorder_offset(name_add_locked(&(struct name_key){.text = value})) : 0;
    for (size_t i = 0; key_name && i < PROCESS_LABEL_LIMIT; i++) {
        if (recorder->labels.items[i].key && recorder->labels.items[i].key != key_name)
            continue;
        recorder->labels.items[i].key = key_name;
        recorder->labels.items[i].value = value_name;
        if (recorder->process) {
            STORE(recorder->process->labels.items[i].value, value_name);
            STORE(recorder->process->labels.items[i].key, key_name);
        }
        return;
    }
    static bool complained;
    if (!complained)
        line_complain("stint_label has no room for another key, of which a process may have 64",
                      "further ones are left out");
    complained = true;
}

void stint_label(const char *key, const char *value) {
    if (recorder_start() && lock_take(&recorder->lock)) {
        label_set_locked(key, value);
        lock_release(&recorder->lock);
    }
}
