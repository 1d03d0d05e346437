#include "openmp/runtime.h"

#include "common/tap.h"
#include "record/nodes.h"
#include "record/threads.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192 };

static struct link_map *active_runtime;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Packagers add to the names, as in libgomp-a34b3233.so.1; libompd and libomptarget are no runtimes. */
static bool is_runtime_name(const char *file) {
    const char *name = basename(file);
    return starts_with(name, "libgomp.") || starts_with(name, "libgomp-") || starts_with(name, "libiomp5") ||
           starts_with(name, "libomp.") || starts_with(name, "libomp-");
}

static struct link_map *object_at(uintptr_t address) {
    Dl_info info;
    struct link_map *object = NULL;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up
    return dladdr1((void *)address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* 0 if the object has no such entry. */
static uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the object's base to some of these tables' addresses, and leaves others as they are. */
static const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_value(object, tag);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    return (const void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

static bool needs_runtime(const struct link_map *object) {
    const char *strings = dynamic_table(object, DT_STRTAB);
    for (const ElfW(Dyn) *entry = object->l_ld; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_runtime_name(strings + entry->d_un.d_val))
            return true;
    return false;
}

bool runtime_is_needed(void) {
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
        if (needs_runtime(object))
            return true;
    return false;
}

/* The name of a version that the object wants from gcc's runtime, by its number; otherwise NULL. */
static const char *gnu_version(const struct link_map *object, const char *strings, unsigned number) {
    for (const char *at = dynamic_table(object, DT_VERNEED); at;) {
        const ElfW(Verneed) *library = (const ElfW(Verneed) *)at;
        const char *next = at + library->vn_aux;
        for (size_t i = 0; starts_with(strings + library->vn_file, "libgomp") && i < library->vn_cnt; i++) {
            const ElfW(Vernaux) *version = (const ElfW(Vernaux) *)next;
            if (version->vna_other == number)
                return strings + version->vna_name;
            next += version->vna_next;
        }
        at = library->vn_next ? at + library->vn_next : NULL;
    }
    return NULL;
}

static bool is_offered(const char *function, const char *version) {
    const struct link_map *source = object_at((uintptr_t)dlvsym(RTLD_NEXT, function, version));
    dlerror();
    return source && !starts_with(basename(source->l_name), "libgomp");
}

static bool is_harmless(const char *function) {
    return starts_with(function, "acc_") || starts_with(function, "GOACC_") || starts_with(function, "GOMP_error") ||
           starts_with(function, "GOMP_warning");
}

/* By its relocations, because nothing says how many symbols an object has that exports none. */
static const char *relocation_left_to_gnu(const struct link_map *object, ElfW(Sxword) table, ElfW(Sxword) size) {
    const char *strings = dynamic_table(object, DT_STRTAB);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const ElfW(Versym) *versions = dynamic_table(object, DT_VERSYM);
    const ElfW(Rela) *relocations = dynamic_table(object, table);
    size_t count = versions && relocations ? dynamic_value(object, size) / sizeof *relocations : 0;
    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        const char *version = symbol ? gnu_version(object, strings, versions[symbol]) : NULL;
        const char *name = strings + symbols[symbol].st_name;
        if (version && !is_harmless(name) && !is_offered(name, version))
            return name;
    }
    return NULL;
}

/* A function that would still come from gcc's runtime, which knows nothing of LLVM's teams and settings. */
static const char *function_left_to_gnu(void) {
    const char *name = NULL;
    for (const struct link_map *object = _r_debug.r_map; object && !name; object = object->l_next)
        if (needs_runtime(object) && !(name = relocation_left_to_gnu(object, DT_JMPREL, DT_PLTRELSZ)))
            name = relocation_left_to_gnu(object, DT_RELA, DT_RELASZ);
    return name;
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
    const struct link_map *own = object_at((uintptr_t)runtime_check_swap);
    char *list = function && preload && own ? strdup(preload) : NULL, program[PATH_MAX];
    if (list && remove_entry(list, own->l_name) && remove_entry(list, ":" OPENMP_RUNTIME) &&
        realpath("/proc/self/exe", program) && setenv("LD_PRELOAD", list, 1) == 0) {
        tap_remark(
            TAP_OPENMP,
            "--openmp left %s alone: it calls %s, which LLVM's libomp does not offer to gcc's programs, and gcc's "
            "libgomp has no tool interface; built with clang it can be profiled",
            program_invocation_short_name, function);
        execv(program, arguments);
    }
    free(list);
}

/*
 * Under OMP_PROC_BIND or OMP_PLACES, libgomp binds the first thread as soon as it is loaded. libomp would take that one
 * place for the whole machine, and run all its threads there.
 */
static void undo_gnu_binding(const char *file) {
    void *gnu = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    int (*count_places)(void) = gnu ? dlsym(gnu, "omp_get_num_places") : NULL;
    int (*count_cpus)(int) = gnu ? dlsym(gnu, "omp_get_place_num_procs") : NULL;
    void (*list_cpus)(int, int *) = gnu ? dlsym(gnu, "omp_get_place_proc_ids") : NULL;
    int places = count_places && count_cpus && list_cpus ? count_places() : 0;
    cpu_set_t all[MOST_CPUS / CPU_SETSIZE] = {0};
    for (int place = 0; place < places; place++) {
        int count = count_cpus(place), *cpus = calloc((size_t)count, sizeof *cpus);
        if (cpus)
            list_cpus(place, cpus);
        for (int i = 0; cpus && i < count; i++)
            CPU_SET_S((size_t)cpus[i], sizeof all, all);
        free(cpus);
    }
    if (places > 1)
        sched_setaffinity(0, sizeof all, all);
    if (gnu)
        dlclose(gnu);
}

void runtime_identify(uintptr_t address) {
    active_runtime = object_at(address);
    for (const struct link_map *object = _r_debug.r_map; active_runtime && object; object = object->l_next) {
        if (object == active_runtime || !is_runtime_name(object->l_name) || !*active_runtime->l_name)
            continue;
        tap_remark(TAP_OPENMP, "The program ran on %s in place of its own %s, so the overheads shown are the former's.",
                   basename(active_runtime->l_name), basename(object->l_name));
        if (starts_with(basename(object->l_name), "libgomp"))
            undo_gnu_binding(object->l_name);
    }
}

bool runtime_holds(uintptr_t address) {
    const struct link_map *object = object_at(address);
    return object && *object->l_name && (object == active_runtime || object == object_at((uintptr_t)runtime_holds));
}

void runtime_note_gnu_code(void) {
    static bool noted;
    if (LOAD(noted) || __atomic_exchange_n(&noted, true, __ATOMIC_RELAXED) || !thread_self())
        return;
    tap_remark(TAP_OPENMP, "gcc compiles static loops and master blocks inline, so they have no rows and no counts: "
                           "their time is in the row around them. Its `single` lasts until the next barrier or loop.");
    const char *function = function_left_to_gnu();
    if (function)
        thread_warn(thread_self(),
                    "a library calls %s of libgomp, which knows nothing of the libomp that --openmp put in its place; "
                    "check the program's results",
                    function);
}
