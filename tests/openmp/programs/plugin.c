/* A library with a runtime of its own. It prints 6 wherever all its calls reach one runtime. */
#include <omp.h>
#include <stdio.h>

static int sum;

void work(void) {
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 3; i++) {
#pragma omp critical
            sum++;
        }
#pragma omp critical
        sum += omp_get_thread_num();
    }
}

/* Its last call is a jump, whose return address lies in the program. */
void finish(void) {
#pragma omp critical
    {
        printf("%d ", sum);
        sum = 0;
    }
}

/* The first runs while the loader holds its lock, and the second after the tap's own destructor. */
__attribute__((constructor, destructor)) static void run_unasked(void) {
#ifdef UNASKED
    work();
    finish();
#endif
}
