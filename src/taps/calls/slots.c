#include "taps/calls/slots.h"

#include "os/loader/dynamic.h"
#include "os/loader/images.h"
#include "os/loader/modules.h"
#include "taps/calls/choice.h"
#include "taps/calls/hooks.h"
#include "taps/calls/references.h"
#include "taps/calls/stubs.h"

#include <limits.h>

/* Those taps tell where a call came from by its return address or its slot, and their own work would be timed. */
static struct {
    const char *file, *option, *symbols;
    bool is_loaded;
} other_taps[] = {
    {"openmp.so", "--openmp", "GOMP_* __kmpc_* omp_*", false},
    {"heap.so", "--heap",
     "malloc calloc realloc free aligned_alloc memalign posix_memalign valloc pvalloc _Znw* _Zna* _Zdl* _Zda*", false},
    {"mpi.so", "--mpi", "MPI_* PMPI_* mpi_* pmpi_* ompi_*", false},
};

/* A library that is loaded again may lie where it did before, so the mark has to be in the module itself. */
#define FILLED ((uintptr_t)other_taps)

bool slots_are_filled(const struct link_map *module) {
    const uintptr_t *mark = dynamic_spare_word(module);
    return !mark || LOAD(*mark) == FILLED || image_is_system(module);
}

/* ---- Which functions ---- */

static bool is_left_to_another_tap(const char *symbol) {
    for (size_t i = 0; i < COUNT_OF(other_taps); i++) {
        if (other_taps[i].is_loaded && words_have(other_taps[i].symbols, symbol)) {
            probe_remark("--calls leaves out the functions that %s is there for", other_taps[i].option);
            return true;
        }
    }
    return false;
}

/* Its title and its hook are NULL if it needs no stub. */
static struct callee callee_named(const char *symbol) {
    const char *title = choice_title(symbol);
    /* The last two are what the C library asks of the loader, also on a tap's behalf. */
    if (title && (words_have("stint_* __cyg_profile_func_* __gmon_start__ _dl_* __tunable_*", symbol) ||
                  is_left_to_another_tap(symbol)))
        title = NULL;
    return (struct callee){.is_passed_on = !title, .symbol = symbol, .title = title, .hook = hooks_find(symbol)};
}

static bool is_wanted(const struct callee *callee) {
    return callee->title || callee->hook;
}

bool slots_want(const char *symbol) {
    struct callee callee = callee_named(symbol);
    return is_wanted(&callee);
}

static struct callee *find_or_add(const struct callee *wanted, bool has_own_convention) {
    if (has_own_convention) {
        probe_remark("%.500s is not timed, because it has a calling convention of its own", wanted->title);
        return NULL;
    }
    struct callee *callee = stubs_find(wanted->key, wanted->symbol);
    if (!callee && !(callee = stubs_add(wanted)))
        probe_warn("--calls misses some calls, because over %d stubs would be needed, or the system refuses them",
                   STUB_LIMIT);
    return callee;
}

/* ---- Addresses ---- */

static void note_pointers(const struct callee *wanted) {
    struct loaded_module library = {.name = ""};
    static const char *latest;
    module_at((uintptr_t)wanted->target, &library);
    if (wanted->title && library.name != latest)
        probe_remark("calls through pointers to some functions of %s, such as %.200s, are not timed, because that "
                     "library may compare those pointers with its own",
                     basename(library.name), wanted->title);
    latest = wanted->title ? library.name : latest;
}

/*
 * A stub can stand for a function's address only if it does so everywhere, or else equal pointers would differ. That
 * fails where the library takes the address directly. `slot` is NULL, or of the GOT of `module`, and may be only
 * called.
 */
static const void *stand_in_for(struct callee *wanted, const void *address, const struct link_map *module,
                                const struct dynamic_relocation *slot) {
    const struct link_map *library = image_at(address);
    if (!library || library == image_of_program())
        return address;
    struct dynamic_function function = dynamic_describe_function(library, wanted->symbol, address);
    if (!function.exists && !(slot && slot->is_function))
        return address;
    wanted->key = wanted->target = address;
    wanted->code = function.code;
    bool is_address = function.exists && !(function.code && references_have(library, address));
    if (!is_address && (!slot || references_have(module, slot->slot))) {
        note_pointers(wanted);
        return address;
    }
    struct callee *callee = find_or_add(wanted, function.has_own_convention);
    if (callee)
        callee->is_address |= is_address;
    return callee ? callee->stub : address;
}

/* A library of another namespace keeps its slots, so it keeps its addresses too. */
const void *slots_address_for(const char *symbol, const void *address) {
    struct callee wanted = callee_named(symbol);
    const struct link_map *library = image_at(address);
    return is_wanted(&wanted) && library && slots_are_filled(library) ? stand_in_for(&wanted, address, NULL, NULL)
                                                                      : address;
}

/* ---- Slots ---- */

static bool store(struct image_edit *edit, const void *place, uintptr_t value) {
    bool is_stored = image_store(edit, place, value);
    if (!is_stored)
        probe_warn("--calls misses some calls, because the system lets it change no read-only table");
    return is_stored;
}

static const void *value_at(const void *slot) {
    const void *value = NULL;
    memcpy(&value, slot, sizeof value);
    return value;
}

/* Where the loader is likely to find it. */
static const struct link_map *find_definition(const char *symbol, struct dynamic_function *function) {
    const struct link_map *module = image_of_program();
    while (module && !(*function = dynamic_describe_function(module, symbol, NULL)).exists)
        module = image_next(module);
    return module;
}

/*
 * Only the loader knows which library and version a call will be bound to, and the library may be yet to come. So the
 * stub leads on into the loader, whose relocation is changed to store the function in the callee, not in the slot.
 */
static void fill_lazy_call(struct image_edit *edit, const struct dynamic_relocation *relocation,
                           struct callee *wanted) {
    struct dynamic_function function;
    if (find_definition(wanted->symbol, &function) == image_of_program())
        return;
    wanted->key = relocation->slot;
    struct callee *callee = find_or_add(wanted, relocation->has_own_convention);
    if (!callee)
        return;
    callee->target = wanted->target;
    callee->code = function.code;
    if (store(edit, relocation->offset, (uintptr_t)&callee->target - image_bias(edit->module)))
        store(edit, relocation->slot, (uintptr_t)callee->stub);
}

static void fill_call(struct image_edit *edit, const struct dynamic_relocation *relocation, struct callee *wanted) {
    wanted->key = wanted->target = value_at(relocation->slot);
    const struct link_map *library = image_at(wanted->target);
    if (!library)
        return;
    wanted->code = dynamic_describe_function(library, wanted->symbol, wanted->target).code;
    if (library == edit->module && !wanted->code) {
        fill_lazy_call(edit, relocation, wanted);
    } else if (library != image_of_program()) {
        const struct callee *callee = find_or_add(wanted, relocation->has_own_convention);
        if (callee)
            store(edit, relocation->slot, (uintptr_t)callee->stub);
    }
}

static void fill_slot(struct image_edit *edit, const struct dynamic_relocation *relocation) {
    const void *address = value_at(relocation->slot);
    struct callee wanted = callee_named(relocation->name);
    if (!is_wanted(&wanted) || stubs_callee_at(address))
        return;
    if (relocation->kind == RELOCATION_CALL) {
        fill_call(edit, relocation, &wanted);
        return;
    }
    const void *stub =
        stand_in_for(&wanted, address, edit->module, relocation->kind == RELOCATION_GOT ? relocation : NULL);
    if (stub != address)
        store(edit, relocation->slot, (uintptr_t)stub);
}

/* The loader has copied a library's variable into the program, with the addresses that it held then. */
static void fill_copy(struct image_edit *edit, const struct dynamic_relocation *copy) {
    for (size_t at = 0; at + sizeof(void *) <= copy->size; at += sizeof(void *)) {
        const void *word = (const char *)copy->slot + at, *address = value_at(word);
        const struct callee *callee = address ? stubs_find(address, NULL) : NULL;
        if (callee)
            store(edit, word, (uintptr_t)callee->stub);
    }
}

/* ---- Modules ---- */

static bool find_path(const struct link_map *module, char path[static PATH_MAX]) {
    struct loaded_module found;
    uintptr_t address = (uintptr_t)dynamic_spare_word(module);
    return module_at(address, &found) && module_write_path(&found, address, path);
}

/* Its calls are not the program's. */
static bool is_stint_s_own(const struct link_map *module) {
    static char own[PATH_MAX];
    char path[PATH_MAX];
    if ((!*own && !find_path(image_at(own), own)) || module == image_of_program() || !find_path(module, path))
        return false;
    const char *file = basename(path);
    bool is_tap = file - path == basename(own) - own && strncmp(path, own, (size_t)(file - path)) == 0;
    for (size_t i = 0; is_tap && i < COUNT_OF(other_taps); i++)
        other_taps[i].is_loaded |= strcmp(file, other_taps[i].file) == 0;
    return is_tap || words_have("libstint.so* libstint-bench.so*", file);
}

static void fill_module(const struct link_map *module, bool is_own) {
    struct image_edit edit = {.module = module};
    size_t cursor = 0;
    for (struct dynamic_relocation relocation; !is_own && dynamic_next_relocation(module, &cursor, &relocation);) {
        if (relocation.kind == RELOCATION_COPY)
            fill_copy(&edit, &relocation);
        else if (relocation.kind != RELOCATION_OTHER && !relocation.is_data)
            fill_slot(&edit, &relocation);
    }
    store(&edit, dynamic_spare_word(module), FILLED);
    image_end_edit(&edit);
}

/* The program comes last, for the sake of its copies. */
void slots_fill(void) {
    const struct link_map *program = image_of_program();
    for (const struct link_map *module = program; module; module = image_next(module)) {
        if (slots_are_filled(module))
            continue;
        references_forget(module);
        if (is_stint_s_own(module))
            fill_module(module, true);
    }
    for (const struct link_map *module = program; (module = image_next(module));)
        if (!slots_are_filled(module))
            fill_module(module, false);
    if (!slots_are_filled(program))
        fill_module(program, false);
}
