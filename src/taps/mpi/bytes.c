/* The numbers here are the places of arguments, from 0. They are the same in all bindings. */
#include "taps/mpi/bytes.h"

#include "taps/mpi/library.h"
#include "taps/mpi/requests.h"

#include <stddef.h>

static bool is_fortran(const struct mpi_call *call) {
    return call->entry->binding & FORTRAN;
}

static int integer(const struct mpi_call *call, int place) {
    return is_fortran(call) ? *(const int *)call->arguments[place] : (int)(intptr_t)call->arguments[place];
}

static uint64_t count_in(const struct mpi_call *call, int array, int index) {
    const void *counts = call->arguments[array];
    return call->entry->binding & LARGE_COUNTS ? ((const uint64_t *)counts)[index] : ((const uint32_t *)counts)[index];
}

static uint64_t wide_count(const struct mpi_call *call, int place) {
    return is_fortran(call) ? *(const uint64_t *)call->arguments[place] : (uintptr_t)call->arguments[place];
}

static uint64_t count(const struct mpi_call *call, int place) {
    return call->entry->binding & LARGE_COUNTS ? wide_count(call, place) : (uint32_t)integer(call, place);
}

/* Handles stay in the call's own language until MPI is asked about them. */
static mpi_handle handle_in(const struct mpi_call *call, int array, size_t index) {
    const void *handles = call->arguments[array];
    return call->library->has_pointer_handles && !is_fortran(call) ? ((const mpi_handle *)handles)[index]
                                                                   : ((const uint32_t *)handles)[index];
}

static mpi_handle handle(const struct mpi_call *call, int place) {
    return call->library->has_pointer_handles && !is_fortran(call) ? (mpi_handle)call->arguments[place]
                                                                   : (uint32_t)integer(call, place);
}

static mpi_handle in_c(const struct mpi_call *call, mpi_handle handle, mpi_handle from_fortran(int)) {
    return is_fortran(call) && from_fortran ? from_fortran((int)handle) : handle;
}

static mpi_handle communicator_at(const struct mpi_call *call, int place) {
    return in_c(call, handle(call, place), call->library->communicator_from_fortran);
}

static bool is_in_place(const struct mpi_call *call) {
    const struct library *library = call->library;
    const void *buffer = call->arguments[0];
    if (!is_fortran(call))
        return (intptr_t)buffer == library->in_place;
    buffer = call->entry->binding & DESCRIPTORS ? *(const void *const *)buffer : buffer;
    return buffer && (buffer == library->fortran_in_place ||
                      (library->fortran_in_place_set && buffer == *library->fortran_in_place_set));
}

static bool is_nobody(const struct mpi_call *call, int rank) {
    return integer(call, rank) == call->library->proc_null;
}

/* Only an intercommunicator's root says so. */
static bool says_root(const struct mpi_call *call, int root) {
    return integer(call, root) == call->library->root;
}

static int ask(const struct mpi_call *call, int question(mpi_handle, int *), int communicator) {
    int answer = 0;
    question(communicator_at(call, communicator), &answer);
    return answer;
}

static int own_rank(const struct mpi_call *call, int communicator) {
    return ask(call, call->library->rank, communicator);
}

static int peers(const struct mpi_call *call, int communicator) {
    const struct library *library = call->library;
    return ask(call, ask(call, library->is_inter, communicator) ? library->remote_size : library->size, communicator);
}

/* The communicator follows the root. */
static bool is_root(const struct mpi_call *call, int root) {
    return says_root(call, root) ||
           (!ask(call, call->library->is_inter, root + 1) && integer(call, root) == own_rank(call, root + 1));
}

static int neighbors(const struct mpi_call *call, int place) {
    const struct library *library = call->library;
    mpi_handle communicator = communicator_at(call, place);
    int topology = ask(call, library->topology, place), in = 0, out = 0, is_weighted = 0;
    if (topology == library->cartesian)
        return 2 * ask(call, library->dimensions, place);
    if (topology == TOPOLOGY_DISTRIBUTED)
        library->distributed_degrees(communicator, &in, &out, &is_weighted);
    else if (topology > 0)
        library->graph_degree(communicator, own_rank(call, place), &out);
    return out;
}

/* A derived type's handle may be freed and given to another, so only a predefined one's size is kept. */
__attribute__((noinline)) static uint64_t ask_size(const struct mpi_call *call, mpi_handle given,
                                                   struct known_type *known) {
    const struct library *library = call->library;
    mpi_handle type = in_c(call, given, library->type_from_fortran);
    int64_t size = 0;
    if (!type || type == library->null_type || library->type_size(type, &size) != 0 || size < 0)
        return 0;
    if (known->handle != given)
        *known = (struct known_type){given, library_is_predefined(library, type) ? (uint64_t)size : 0};
    return (uint64_t)size;
}

static uint64_t size_of(const struct mpi_call *call, mpi_handle type) {
    struct known_type *known = &call->library->types[type * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KNOWN_TYPE_BITS)];
    return known->handle == type && known->size ? known->size : ask_size(call, type, known);
}

/* With no elements, the type may be anything. */
static uint64_t bytes_of(const struct mpi_call *call, uint64_t elements, int type) {
    return elements ? elements * size_of(call, handle(call, type)) : 0;
}

/* The type follows the count. */
static uint64_t block(const struct mpi_call *call, int place) {
    return bytes_of(call, count(call, place), place + 1);
}

static uint64_t blocks(const struct mpi_call *call, int place, int times) {
    return times ? block(call, place) * (uint64_t)times : 0;
}

static uint64_t total(const struct mpi_call *call, int counts, int length) {
    uint64_t sum = 0;
    for (int i = 0; i < length; i++)
        sum += count_in(call, counts, i);
    return sum;
}

/* In these three, displacements and then the type or types follow the counts. */
static uint64_t uneven_blocks(const struct mpi_call *call, int counts, int length) {
    return bytes_of(call, total(call, counts, length), counts + 2);
}

static uint64_t own_block(const struct mpi_call *call, int counts, int communicator) {
    return bytes_of(call, count_in(call, counts, own_rank(call, communicator)), counts + 2);
}

static uint64_t typed_blocks(const struct mpi_call *call, int counts, int length) {
    uint64_t sum = 0;
    for (int i = 0; i < length; i++)
        if (count_in(call, counts, i))
            sum += count_in(call, counts, i) * size_of(call, handle_in(call, counts + 2, (size_t)i));
    return sum;
}

void call_note_requests(const struct mpi_call *call) {
    int array = call->entry->parameters - 1, length = array ? integer(call, 0) : 1;
    call->requests->count = 0;
    for (int i = 0; call->arguments[array] && i < length; i++)
        if (!ARRAY_PUSH(call->requests, handle_in(call, array, (size_t)i)))
            return;
}

__attribute__((noinline)) static uint64_t started(const struct mpi_call *call) {
    uint64_t sum = 0;
    for (size_t i = 0; i < call->requests->count; i++) {
        uint64_t bytes = request_bytes(call->requests->items[i]);
        mpi_handle request = handle_in(call, call->entry->parameters - 1, i);
        if (request != call->requests->items[i])
            request_set_bytes(request, bytes);
        sum += bytes;
    }
    return sum;
}

/* With MPI_IN_PLACE, a rank sends from its receive buffer, and the arguments of the send buffer mean nothing. */
__attribute__((noinline)) static uint64_t collective_bytes(const struct mpi_call *call) {
    switch (call->entry->layout) {
    case LAYOUT_BCAST:
        return is_nobody(call, 3) ? 0 : block(call, 1);
    case LAYOUT_REDUCE:
        return is_nobody(call, 5) ? 0 : block(call, 2);
    case LAYOUT_REDUCE_SCATTER:
        return bytes_of(call, total(call, 2, ask(call, call->library->size, 5)), 3);
    case LAYOUT_REDUCE_BLOCKS:
        return blocks(call, 2, ask(call, call->library->size, 5));
    case LAYOUT_GATHER:
        if (is_nobody(call, 6) || says_root(call, 6))
            return blocks(call, 4, says_root(call, 6) ? peers(call, 7) : 0);
        return block(call, is_in_place(call) ? 4 : 1);
    case LAYOUT_GATHERV:
        if (is_nobody(call, 7) || says_root(call, 7))
            return uneven_blocks(call, 4, says_root(call, 7) ? peers(call, 8) : 0);
        return is_in_place(call) ? own_block(call, 4, 8) : block(call, 1);
    case LAYOUT_SCATTER:
        return is_nobody(call, 6) ? 0 : is_root(call, 6) ? blocks(call, 1, peers(call, 7)) : block(call, 4);
    case LAYOUT_SCATTERV:
        return is_nobody(call, 7) ? 0 : is_root(call, 7) ? uneven_blocks(call, 1, peers(call, 8)) : block(call, 5);
    case LAYOUT_ALLGATHER:
        return block(call, is_in_place(call) ? 4 : 1);
    case LAYOUT_ALLGATHERV:
        return is_in_place(call) ? own_block(call, 4, 7) : block(call, 1);
    case LAYOUT_ALLTOALL:
        return blocks(call, is_in_place(call) ? 4 : 1, peers(call, 6));
    case LAYOUT_ALLTOALLV:
        return uneven_blocks(call, is_in_place(call) ? 5 : 1, peers(call, 8));
    case LAYOUT_ALLTOALLW:
        return typed_blocks(call, is_in_place(call) ? 5 : 1, peers(call, 8));
    case LAYOUT_NEIGHBORS:
        return blocks(call, 1, neighbors(call, 6));
    case LAYOUT_NEIGHBORSV:
        return uneven_blocks(call, 1, neighbors(call, 8));
    case LAYOUT_NEIGHBORSW:
        return typed_blocks(call, 1, neighbors(call, 8));
    default:
        return 0;
    }
}

__attribute__((flatten)) uint64_t call_bytes(const struct mpi_call *call) {
    switch (call->entry->layout) {
    case LAYOUT_SECOND:
        return block(call, 1);
    case LAYOUT_THIRD:
        return block(call, 2);
    case LAYOUT_FOURTH:
        return block(call, 3);
    case LAYOUT_MESSAGE:
        return is_nobody(call, 3) ? 0 : block(call, 1);
    case LAYOUT_EXCHANGE:
        return !is_nobody(call, 3) ? block(call, 1) : is_nobody(call, 8) ? 0 : block(call, 6);
    case LAYOUT_REPLACE:
        return is_nobody(call, 3) && is_nobody(call, 5) ? 0 : block(call, 1);
    case LAYOUT_PARTITIONS:
        return is_nobody(call, 4) ? 0 : bytes_of(call, (uint32_t)integer(call, 1) * wide_count(call, 2), 3);
    case LAYOUT_START:
        return started(call);
    case LAYOUT_FETCH: /* the result is as large as the origin, which means nothing with MPI_NO_OP */
        return is_nobody(call, 6) ? 0 : block(call, 4);
    case LAYOUT_FETCH_ONE:
        return bytes_of(call, !is_nobody(call, 3), 2);
    case LAYOUT_SWAP_ONE:
        return bytes_of(call, !is_nobody(call, 4), 3);
    default:
        return collective_bytes(call);
    }
}

void call_keep_bytes(const struct mpi_call *call) {
    request_set_bytes(handle_in(call, call->entry->parameters - 1, 0), call_bytes(call));
}
