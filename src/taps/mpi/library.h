/* What the tap needs of MPI's binary interface, which is Open MPI's or MPICH's. It is looked up in the running program.
 */
#ifndef STINT_MPI_LIBRARY_H
#define STINT_MPI_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

/* A pointer in Open MPI, and an int in MPICH. A register passes either. */
typedef uintptr_t mpi_handle;

/* Both libraries number them so. */
enum { TOPOLOGY_DISTRIBUTED = 3 };

enum { KNOWN_TYPE_BITS = 3 };

struct known_type {
    mpi_handle handle;
    uint64_t size; /* 0 if it may change */
};

/* Each thread has its own. All zeros is one that was not found, as are its last members before the first call from
 * Fortran. */
struct library {
    int proc_null, root, cartesian;
    bool has_pointer_handles;
    mpi_handle null_type;
    intptr_t in_place;

    /* The PMPI_ forms, so that no other tool sees these calls. */
    int (*type_size)(mpi_handle type, int64_t *size);
    int (*envelope)(mpi_handle type, int *integers, int *addresses, int *types, int *combiner);
    int (*size)(mpi_handle communicator, int *size), (*remote_size)(mpi_handle communicator, int *size);
    int (*rank)(mpi_handle communicator, int *rank), (*is_inter)(mpi_handle communicator, int *is_inter);
    int (*topology)(mpi_handle communicator, int *kind), (*dimensions)(mpi_handle communicator, int *count);
    int (*graph_degree)(mpi_handle communicator, int rank, int *count);
    int (*distributed_degrees)(mpi_handle communicator, int *in, int *out, int *is_weighted);
    /* NULL where a handle is the same number in both languages. */
    mpi_handle (*type_from_fortran)(int), (*communicator_from_fortran)(int);

    const void *fortran_in_place;            /* NULL where only the next tells */
    const void *const *fortran_in_place_set; /* MPICH's mpif.h has it in a common block, and notes where */
    bool knows_fortran;

    struct known_type types[1 << KNOWN_TYPE_BITS];
};

/*
 * Fills in what calls of that binding need, from the libraries that `callee` or the whole program uses, which then stay
 * loaded. False if they are of no known kind.
 */
bool library_find(struct library *library, unsigned binding, const void *callee);
bool library_is_predefined(const struct library *library, mpi_handle type);

#endif
