/* Standing in front of the runtimes' entry points. A call that this module does not define never passes through it. */
#ifndef STINT_OPENMP_ENTRY_POINTS_H
#define STINT_OPENMP_ENTRY_POINTS_H

#include "os/loader/interpose.h"
#include "taps/openmp/regions.h"

/* All of libomp's symbols have this version. Those that it shares with libgomp have libgomp's too. */
#define LLVM_VERSION "VERSION"

struct entry_point {
    const char *name, *version;
    struct callee for_all_callers; /* where the program started with a runtime that has it */
};

struct callee callee_find_slowly(struct entry_point *entry, uintptr_t caller);

/* `caller` lies in the calling module or in its runtime, because libraries may each bring their own. It may be 0. */
static inline struct callee callee_find(struct entry_point *entry, const void *caller) {
    void *function = LOAD(entry->for_all_callers.function);
    return UNLIKELY(!function) ? callee_find_slowly(entry, (uintptr_t)caller)
                               : (struct callee){function, LOAD(entry->for_all_callers.has_tool_interface)};
}

/* The same for a function that is known by name at this place only. */
#define CALLEE(name, version, caller)                            \
    ({                                                           \
        static struct entry_point entry = {#name, version, {0}}; \
        callee_find(&entry, caller);                             \
    })

#define RETURN_ADDRESS __builtin_return_address(0)

// NOLINTBEGIN(bugprone-macro-parentheses): these define functions
#define EXPORT_AS(symbol, name, version) __asm__(".symver " #symbol ", " #name "@" version)

/* Older assemblers give a symbol only one version, so this takes an alias. */
#define EXPORT_UNVERSIONED(symbol, name)                                               \
    __asm__(".globl " #symbol "_unversioned\n.set " #symbol "_unversioned, " #symbol); \
    EXPORT_AS(symbol##_unversioned, name, "UNVERSIONED")

/* The statements see the runtime's function as `callee`, and with its type as `next`. */
#define DEFINE_ENTRY_POINT(symbol, type, name, version, parameters, caller, ...) \
    TAP_EXPORT type symbol parameters {                                          \
        struct callee callee = CALLEE(name, version, caller);                    \
        __typeof__(&symbol) next = (__typeof__(&symbol))callee.function;         \
        __VA_ARGS__;                                                             \
    }                                                                            \
    EXPORT_AS(symbol, name, version)

#define ENTRY_POINT(type, name, version, ...)                           \
    DEFINE_ENTRY_POINT(entry_##name, type, name, version, __VA_ARGS__); \
    EXPORT_UNVERSIONED(entry_##name, name)

/* One of libgomp's, also for a gcc program that was linked with libomp. */
#define SHARED_ENTRY_POINT(type, name, version, ...) \
    ENTRY_POINT(type, name, version, __VA_ARGS__);   \
    DEFINE_ENTRY_POINT(entry_llvm_##name, type, name, LLVM_VERSION, __VA_ARGS__)

/* One that leaves the stack as it was. See FORWARD. */
#define FORWARDING_ENTRY_POINT(name, version, ...) \
    FORWARD(entry_##name, __VA_ARGS__);            \
    EXPORT_AS(entry_##name, name, version);        \
    EXPORT_UNVERSIONED(entry_##name, name)
// NOLINTEND(bugprone-macro-parentheses)

#endif
