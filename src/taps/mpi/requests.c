#include "taps/mpi/requests.h"

#include "base/hash.h"
#include "record/probe.h"

#include <pthread.h>

struct request {
    mpi_handle handle;
    uint64_t bytes;
};

/* None is removed. Both libraries reuse their handles, so there are as many as were ever alive at once. */
static struct hash_set requests;
static struct pool pool;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_handle(const void *request, const void *handle) {
    return ((const struct request *)request)->handle == *(const mpi_handle *)handle;
}

void request_set_bytes(mpi_handle handle, uint64_t bytes) {
    pthread_mutex_lock(&lock);
    uint64_t hash = hash_combine(0, handle);
    struct request *request = hash_set_find(&requests, hash, has_handle, &handle);
    if (!request && (request = pool_allocate(&pool, sizeof *request)) && hash_set_add(&requests, hash, request) < 0)
        request = NULL;
    if (request)
        *request = (struct request){handle, bytes};
    pthread_mutex_unlock(&lock);
    if (!request)
        probe_count_drop();
}

uint64_t request_bytes(mpi_handle handle) {
    pthread_mutex_lock(&lock);
    const struct request *request = hash_set_find(&requests, hash_combine(0, handle), has_handle, &handle);
    uint64_t bytes = request ? request->bytes : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}
