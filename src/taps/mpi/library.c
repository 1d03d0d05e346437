#include "taps/mpi/library.h"

#include "os/loader/dynamic.h"
#include "os/loader/modules.h"
#include "taps/mpi/call.h"

#include <dlfcn.h>
#include <string.h>

/* The program may have its own copy of a library's variable, which is then the one in use. */
static void *find(void *scope, const char *name) {
    void *found = dlsym(RTLD_DEFAULT, name);
    return found || !scope ? found : dlsym(scope, name);
}

#define FIND(member, name) (found.member = (__typeof__(found.member))find(scope, name))

/* Intel MPI, Cray MPICH and MVAPICH keep to MPICH's interface, of which MPIR_Dup_fn is a part. */
static struct library find_for_c(void *scope) {
    struct library found = {.proc_null = -2, .root = -4, .cartesian = 1, .has_pointer_handles = true, .in_place = 1};
    bool is_known = FIND(null_type, "ompi_mpi_datatype_null") && FIND(type_from_fortran, "PMPI_Type_f2c") &&
                    FIND(communicator_from_fortran, "PMPI_Comm_f2c");
    if (!is_known && (is_known = find(scope, "MPIR_Dup_fn")))
        found = (struct library){.proc_null = -1, .root = -3, .cartesian = 2, .null_type = 0x0c000000, .in_place = -1};
    is_known = is_known && FIND(type_size, "PMPI_Type_size_x") && FIND(envelope, "PMPI_Type_get_envelope") &&
               FIND(size, "PMPI_Comm_size") && FIND(remote_size, "PMPI_Comm_remote_size") &&
               FIND(rank, "PMPI_Comm_rank") && FIND(is_inter, "PMPI_Comm_test_inter") &&
               FIND(topology, "PMPI_Topo_test") && FIND(dimensions, "PMPI_Cartdim_get") &&
               FIND(graph_degree, "PMPI_Graph_neighbors_count") &&
               FIND(distributed_degrees, "PMPI_Dist_graph_neighbors_count");
    return is_known ? found : (struct library){0};
}

/* Each module that uses a common block defines it, and only the loader's choice among those tells. */
static const void *find_as_imported(const void *function, const char *name) {
    Dl_info unused;
    void *module = NULL;
    size_t cursor = 0;
    if (!function || !dladdr1(function, &unused, &module, RTLD_DL_LINKMAP))
        return NULL;
    for (struct dynamic_import import; dynamic_next_import(module, &cursor, &import);)
        if (strcmp(import.name, name) == 0)
            return import.target;
    return NULL;
}

static void find_for_fortran(struct library *library, void *scope) {
    bool is_open_mpi = library->has_pointer_handles;
    library->fortran_in_place = is_open_mpi ? find_as_imported(find(scope, "pmpi_allreduce_"), "mpi_fortran_in_place_")
                                            : find(scope, "MPIR_F08_MPI_IN_PLACE");
    library->fortran_in_place_set = is_open_mpi ? NULL : find(scope, "MPIR_F_MPI_IN_PLACE");
    library->knows_fortran = library->fortran_in_place_set || (is_open_mpi && library->fortran_in_place);
}

static bool serves(const struct library *library, unsigned binding) {
    return library->type_size && (library->knows_fortran || !(binding & FORTRAN));
}

bool library_find(struct library *library, unsigned binding, const void *callee) {
    if (serves(library, binding))
        return true;
    struct loaded_module module;
    void *scope = module_at((uintptr_t)callee, &module) ? dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library->type_size)
        *library = find_for_c(scope);
    if (library->type_size && binding & FORTRAN)
        find_for_fortran(library, scope);
    dlerror();
    return serves(library, binding);
}

/*
 * MPICH's handles have their kind in the top bits. Asking it would be an error for a type that was made with large
 * counts.
 */
bool library_is_predefined(const struct library *library, mpi_handle type) {
    if (!library->has_pointer_handles)
        return type >> 30 == 1;
    int counts[3], combiner = -1;
    library->envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
    return combiner == 0;
}
