#include "os/loader/binding.h"

#include "os/loader/dynamic.h"
#include "os/loader/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

static size_t first_library_count;

void binding_note_first_libraries(void) {
    size_t count = 0;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        count++;
    __atomic_store_n(&first_library_count, count, __ATOMIC_RELEASE);
}

bool binding_is_linked_with(bool (*is_wanted)(const char *library)) {
    const struct link_map *module = _r_debug.r_map;
    for (size_t i = 0; i < first_library_count; i++, module = module->l_next) {
        size_t cursor = 0;
        for (const char *needed = NULL; (needed = dynamic_next_needed(module, &cursor));)
            if (is_wanted(needed))
                return true;
    }
    return false;
}

static bool holds(const struct link_map *module, uintptr_t address) {
    struct loaded_module found;
    return module_at(address, &found) && found.name == module->l_name && found.bias == module->l_addr;
}

static struct binding bind_to(const struct link_map *library, const struct binding_request *request) {
    void *function = dynamic_find_function(library, request->name, request->version);
    return (struct binding){function, .has_mark = function &&
                                                  dynamic_find_function(library, request->mark, request->mark_version)};
}

/* The loader lists the first libraries in the order in which it searches them. */
static struct binding find_in_first_libraries(const struct binding_request *request) {
    size_t count = __atomic_load_n(&first_library_count, __ATOMIC_ACQUIRE);
    const struct link_map *module = _r_debug.r_map;
    struct binding found = {0};
    bool is_past_self = false;
    for (size_t i = 0; i < count && module && !found.function; i++, module = module->l_next) {
        if (is_past_self)
            found = bind_to(module, request);
        is_past_self = is_past_self || module->l_ld == _DYNAMIC;
    }
    found.is_for_all_callers = found.function != NULL;
    return found;
}

static bool has_bound_sibling(const struct link_map *caller, const struct link_map *library, const char *prefix) {
    size_t cursor = 0;
    for (struct dynamic_import import; dynamic_next_import(caller, &cursor, &import);)
        if (strncmp(import.name, prefix, strlen(prefix)) == 0 && holds(library, (uintptr_t)import.target))
            return true;
    return false;
}

struct search {
    const struct binding_request *request;
    struct binding certain; /* in the caller itself, or in the library that the loader has bound it to */
    struct binding needed;  /* in a library that it was linked with */
    struct binding first;
    size_t library_count;
};

/* It runs under dl_iterate_phdr, so that no module goes meanwhile. */
static int search_modules(struct dl_phdr_info *unused, size_t size, void *context) {
    (void)unused, (void)size;
    struct search *search = context;
    const struct link_map *caller = _r_debug.r_map, *library = _r_debug.r_map;
    while (caller && !holds(caller, search->request->caller))
        caller = caller->l_next;
    while (library && library->l_ld != _DYNAMIC)
        library = library->l_next;
    while (library && (library = library->l_next) && !search->certain.function) {
        struct binding found = bind_to(library, search->request);
        if (!found.function)
            continue;
        if (search->library_count++ == 0)
            search->first = found;
        if (caller && (caller == library || has_bound_sibling(caller, library, search->request->sibling_prefix)))
            search->certain = found;
        else if (caller && !search->needed.function && dynamic_needs(caller, library))
            search->needed = found;
    }
    return 1;
}

static struct search search_all(const struct binding_request *request) {
    struct search search = {.request = request};
    dl_iterate_phdr(search_modules, &search);
    return search;
}

/* A library that came with RTLD_GLOBAL goes before the caller's own, and only the loader knows which did. */
static struct binding prefer_global(struct binding_request request, struct binding own) {
    request.caller = (uintptr_t)dlvsym(RTLD_NEXT, request.name, request.version);
    if (request.caller)
        return search_all(&request).certain;
    dlerror();
    return own;
}

static struct binding find_for_caller(const struct binding_request *request) {
    struct search search = search_all(request);
    if (!request->caller)
        return search.first;
    if (search.certain.function)
        return search.certain;
    return search.needed.function && search.library_count > 1 ? prefer_global(*request, search.needed) : search.needed;
}

struct binding binding_find(const struct binding_request *request) {
    int saved_errno = errno;
    struct binding found = find_in_first_libraries(request);
    if (!found.function)
        found = find_for_caller(request);
    errno = saved_errno;
    return found;
}
