/* One region that several of the program's threads start. */
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { JOBS = 4, STEP_US = 100000 };

static pthread_barrier_t all_inside;
static int is_together, is_uneven, team_size = 2;

static void *job(void *unused) {
#pragma omp parallel num_threads(team_size)
    {
        if (is_together)
            pthread_barrier_wait(&all_inside);
#pragma omp for schedule(runtime)
        for (int i = 0; i < team_size; i++)
            usleep(is_uneven && i == 0 ? 3 * STEP_US : STEP_US);
    }
    return unused;
}

int main(int argc, char **argv) {
    const char *scene = argc == 2 ? argv[1] : "";
    is_together = strcmp(scene, "together") == 0;
    is_uneven = strcmp(scene, "uneven") == 0;
    pthread_barrier_init(&all_inside, NULL, 2 * JOBS);
    omp_set_max_active_levels(2);
    if (strcmp(scene, "nested") == 0) {
#pragma omp parallel num_threads(2)
        job(NULL);
        return 0;
    }
    pthread_t threads[JOBS];
    for (int i = 0; i < JOBS; i++) {
        if (strcmp(scene, "growing") == 0)
            team_size = 2 + i;
        pthread_create(&threads[i], NULL, job, NULL);
        if (!is_together)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; is_together && i < JOBS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
