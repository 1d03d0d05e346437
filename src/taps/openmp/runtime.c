#include "taps/openmp/runtime.h"

#include "os/loader/binding.h"
#include "os/loader/interpose.h"
#include "os/loader/modules.h"
#include "os/loader/site_cache.h"
#include "taps/openmp/call_target.h"
#include "taps/openmp/regions.h"

#include <pthread.h>
#include <string.h>

static struct loaded_module active_runtime = {.name = ""};

static void start_once(void) {
    states_make_names();
    pthread_atfork(NULL, NULL, regions_forget_parent);
    probe_announce("openmp");
}

bool runtime_start_recording(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return probe_thread() && pthread_once(&once, start_once) == 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Packagers add to the names, as in libgomp-a34b3233.so.1; libompd and libomptarget are no runtimes. */
static bool is_runtime_name(const char *file) {
    const char *name = basename(file);
    return starts_with(name, "libgomp.") || starts_with(name, "libgomp-") || starts_with(name, "libiomp5") ||
           starts_with(name, "libomp.") || starts_with(name, "libomp-");
}

/* The runtime starts only at the first construct, but the serial time before that counts too. */
__attribute__((constructor)) static void begin_early(void) {
    binding_note_first_libraries();
    if (binding_is_linked_with(is_runtime_name) && runtime_start_recording())
        regions_begin_serial(probe_thread());
}

TAP_EXPORT int dlclose(void *library) {
    int status = NEXT(dlclose)(library);
    site_caches_forget();
    return status;
}

void runtime_identify(uintptr_t address) {
    module_at(address, &active_runtime);
}

bool runtime_holds(uintptr_t address) {
    struct loaded_module module;
    return module_at(address, &module) && *module.name &&
           (module.name == active_runtime.name || module.name == module_self().name);
}

/* Unlike runtime_holds, this accepts a runtime that is linked into the program. */
bool runtime_is_called_before(uintptr_t return_address) {
    struct loaded_module module;
    return module_at(call_target_before(return_address), &module) &&
           (module.name == active_runtime.name || module.name == module_self().name);
}
