#include "taps/openmp/runtime.h"

#include "os/loader/binding.h"
#include "os/loader/imports.h"
#include "os/loader/modules.h"
#include "record/probe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct loaded_module active_runtime = {"", 0};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Packagers add to the names, as in libgomp-a34b3233.so.1; libompd and libomptarget are no runtimes. */
static bool is_runtime_name(const char *file) {
    const char *name = basename(file);
    return starts_with(name, "libgomp.") || starts_with(name, "libgomp-") || starts_with(name, "libiomp5") ||
           starts_with(name, "libomp.") || starts_with(name, "libomp-");
}

static bool is_gnu_runtime(const char *file) {
    return starts_with(basename(file), "libgomp");
}

bool runtime_is_needed(void) {
    return libraries_are_needed(is_runtime_name);
}

static bool is_harmless(const char *function) {
    return starts_with(function, "acc_") || starts_with(function, "GOACC_") || starts_with(function, "GOMP_error") ||
           starts_with(function, "GOMP_warning");
}

/* A function that would still come from gcc's runtime, which knows nothing of LLVM's teams and settings. */
static const char *function_left_to_gnu(void) {
    return imports_find_unreplaced(is_gnu_runtime, is_harmless);
}

/* Says whether the list had the entry. */
static bool remove_entry(char *list, const char *entry) {
    char *found = strstr(list, entry);
    if (found)
        memmove(found, found + strlen(entry), strlen(found + strlen(entry)) + 1);
    return found;
}

void runtime_check_swap(char **arguments) {
    const char *function = function_left_to_gnu(), *preload = getenv("LD_PRELOAD");
    char *list = function && preload ? strdup(preload) : NULL, program[PATH_MAX];
    if (list && remove_entry(list, module_self().name) && remove_entry(list, ":" OPENMP_RUNTIME) &&
        program_write_path(program) && setenv("LD_PRELOAD", list, 1) == 0) {
        probe_announce("openmp");
        probe_remark(
            "--openmp left %s alone: it calls %s, which LLVM's libomp does not offer to gcc's programs, and gcc's "
            "libgomp has no tool interface; built with clang it can be profiled",
            basename(arguments[0] ? arguments[0] : program), function);
        execv(program, arguments);
    }
    free(list);
}

/*
 * Under OMP_PROC_BIND or OMP_PLACES, libgomp binds the first thread as soon as it is loaded. libomp would take that one
 * place for the whole machine, and run all its threads there.
 */
static void undo_gnu_binding(const char *file) {
    int (*count_places)(void) = library_find_symbol(file, "omp_get_num_places");
    int (*count_cpus)(int) = library_find_symbol(file, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = library_find_symbol(file, "omp_get_place_proc_ids");
    int places = count_places && count_cpus && list_cpus ? count_places() : 0;
    ARRAY(int) cpus = {0};
    for (int place = 0; place < places && ARRAY_RESERVE(&cpus, cpus.count + (size_t)count_cpus(place)); place++) {
        list_cpus(place, cpus.items + cpus.count);
        cpus.count += (size_t)count_cpus(place);
    }
    if (places > 1)
        thread_bind_to_cpus(cpus.items, cpus.count);
    free(cpus.items);
}

void runtime_identify(uintptr_t address) {
    if (!module_at(address, &active_runtime) || !*active_runtime.name)
        return;
    const void *cursor = NULL;
    for (const char *own = NULL; (own = libraries_next(is_runtime_name, &cursor));) {
        if (strcmp(own, active_runtime.name) == 0)
            continue;
        probe_remark("The program ran on %s in place of its own %s, so the overheads shown are the former's.",
                     basename(active_runtime.name), basename(own));
        if (is_gnu_runtime(own))
            undo_gnu_binding(own);
    }
}

bool runtime_holds(uintptr_t address) {
    struct loaded_module module;
    return module_at(address, &module) && *module.name &&
           (module.name == active_runtime.name || module.name == module_self().name);
}

void runtime_note_gnu_code(void) {
    static bool noted;
    if (LOAD(noted) || __atomic_exchange_n(&noted, true, __ATOMIC_RELAXED) || !probe_thread())
        return;
    probe_remark("gcc compiles static loops and master blocks inline, so they have no rows and no counts: "
                 "their time is in the row around them. Its `single` lasts until the next barrier or loop.");
    const char *function = function_left_to_gnu();
    if (function)
        probe_warn("a library calls %s of libgomp, which knows nothing of the libomp that --openmp put in its place; "
                   "check the program's results",
                   function);
}
