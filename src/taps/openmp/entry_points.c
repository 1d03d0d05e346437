#include "taps/openmp/entry_points.h"

#include "os/loader/binding.h"
#include "os/loader/modules.h"

#include <unistd.h>

/* In the runtime that this thread called last. */
static STINT_THREAD_LOCAL_ uintptr_t latest_callee;

/* A worker need not ask the loader about the module of its region, whose constructor may be holding the loader's lock.
 */
static bool is_in_module_of_region(uintptr_t caller, const struct team *team) {
    struct loaded_module own, of_region;
    return team && team->gnu.callee && module_at(caller, &own) && module_at(team->facts.place, &of_region) &&
           own.name == of_region.name;
}

static struct callee look_up(struct entry_point *entry, uintptr_t caller) {
    struct callee callee = {0};
    if (site_recall_callee(entry, caller, &callee))
        return callee;
    const struct team *team = current_level()->team;
    uintptr_t asker = is_in_module_of_region(caller, team) ? (uintptr_t)team->gnu.callee : caller;
    struct binding found = binding_find(
        &(struct binding_request){entry->name, entry->version, asker, "omp_", "__kmpc_fork_call", LLVM_VERSION});
    callee = (struct callee){found.function, found.has_mark};
    if (found.is_for_all_callers) {
        STORE(entry->for_all_callers.has_tool_interface, callee.has_tool_interface);
        STORE(entry->for_all_callers.function, callee.function);
    } else {
        site_keep_callee(entry, caller, callee);
    }
    return callee;
}

/* After a tail call, the return address may lie in a module that has no runtime. */
struct callee callee_find_slowly(struct entry_point *entry, uintptr_t caller) {
    const struct team *team = current_level()->team;
    const uintptr_t callers[] = {caller, team ? (uintptr_t)team->gnu.callee : 0, latest_callee};
    struct callee callee = {0};
    for (size_t i = 0; i < COUNT_OF(callers) && !callee.function; i++)
        if (callers[i])
            callee = look_up(entry, callers[i]);
    if (!callee.function && !(callee = look_up(entry, 0)).function) {
        /* The loader would have ended the program likewise. */
        dprintf(STDERR_FILENO, "%s: undefined symbol: %s\n", program_invocation_name, entry->name);
        _exit(127);
    }
    latest_callee = (uintptr_t)callee.function;
    return callee;
}
