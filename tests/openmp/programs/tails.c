/* Constructs that end a function, so that an optimising compiler jumps to the runtime. */
#include <omp.h>

#define APART __attribute__((noinline))

volatile int sink;
static omp_lock_t lock;

APART void ends_with_taskwait(void) {
    sink = 1;
#pragma omp taskwait
}

APART void ends_with_barrier(void) {
    sink = 2;
#pragma omp barrier
}

APART void ends_with_taskgroup(void) {
#pragma omp taskgroup
    sink = 3;
}

APART void ends_with_lock(void) {
    sink = 4;
    omp_set_lock(&lock);
}

APART void goes_on(void) {
    sink = 5;
#pragma omp taskwait
    sink = 6;
#pragma omp barrier
    omp_set_lock(&lock);
    omp_unset_lock(&lock);
    sink = 7;
}

void (*volatile pointer)(void) = ends_with_taskwait;

APART void caller(void) {
    ends_with_taskwait();
    pointer();
    ends_with_barrier();
    ends_with_taskgroup();
    ends_with_lock();
    omp_unset_lock(&lock);
    goes_on();
    sink = 8;
}

int main(void) {
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    caller();
}
