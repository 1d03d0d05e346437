/* Programs with planted times, in milliseconds of a clock that each thread sets for itself. */
#include <stint/stint.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MS = 1000000, MOST_AT_ONCE = 64 };

static _Thread_local uint64_t now = MS;

static uint64_t read_clock(void) {
    return now;
}

static void spend(const char *zone, uint64_t milliseconds) {
    stint_begin(zone);
    now += milliseconds * MS;
    stint_end();
}

static uint64_t number(const char *text) {
    return strtoull(text, NULL, 10);
}

struct job {
    uint64_t start, milliseconds;
    const char *zone, *thread;
    pthread_barrier_t *together; /* NULL, or all jobs of its batch meet there before they end */
};

static void *run_job(void *argument) {
    const struct job *job = argument;
    now = MS + job->start * MS;
    if (job->thread)
        stint_thread_name(job->thread);
    if (job->zone[0] == '~') {
        uint64_t start = stint_now();
        now += job->milliseconds * MS;
        stint_record(job->zone + 1, start);
    } else {
        spend(job->zone, job->milliseconds);
    }
    if (job->together)
        pthread_barrier_wait(job->together);
    return NULL;
}

static void run_batch(struct job *jobs, size_t count) {
    pthread_t threads[MOST_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, run_job, &jobs[i]) != 0)
            abort();
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* JOBS AT_ONCE MILLISECONDS [THREAD_NAME] */
static void thread_for_each_job(char **words) {
    size_t at_once = number(words[1]);
    pthread_barrier_t together;
    pthread_barrier_init(&together, NULL, (unsigned)at_once);
    for (uint64_t batch = 0; batch < number(words[0]) / at_once; batch++) {
        struct job jobs[MOST_AT_ONCE];
        for (size_t i = 0; i < at_once; i++)
            jobs[i] = (struct job){batch * number(words[2]), number(words[2]), "job", words[3], &together};
        run_batch(jobs, at_once);
    }
}

/* ZONE START MILLISECONDS..., each on a thread of its own. ~ZONE is a span. */
static void threads(char **words) {
    for (; *words; words += 3)
        run_batch(&(struct job){number(words[1]), number(words[2]), .zone = words[0]}, 1);
}

/* KEY=VALUE sets a label, ZONE:MILLISECONDS is a zone, +ZONE begins one, - ends it, ~SPAN:MILLISECONDS is a span,
 * and &ZONE:MILLISECONDS is a zone on another thread, which this one waits for. #NAME:N counts, and %NAME:N is a value.
 * >FILE saves and resets.
 */
static void script(char **words) {
    for (; *words; words++) {
        char *rest = strpbrk(*words, "=:");
        bool is_label = rest && *rest == '=';
        if (rest)
            *rest++ = '\0';
        uint64_t start = stint_now();
        if (is_label) {
            stint_label(*words, rest);
        } else if (**words == '>') {
            stint_save(*words + 1);
            stint_reset();
        } else if (!rest) {
            **words == '+' ? stint_begin(*words + 1) : stint_end();
        } else if (**words == '#') {
            stint_count(*words + 1, (int64_t)number(rest));
        } else if (**words == '%') {
            stint_value(*words + 1, (double)number(rest));
        } else if (**words == '&') {
            run_batch(&(struct job){now / MS - 1, number(rest), .zone = *words + 1}, 1);
            now += number(rest) * MS;
        } else if (**words == '~') {
            now += number(rest) * MS;
            stint_record(*words + 1, start);
        } else {
            spend(*words, number(rest));
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 2 || stint_set_clock(read_clock) != 0)
        return 1;
    (strcmp(argv[1], "jobs") == 0 ? thread_for_each_job : strcmp(argv[1], "threads") == 0 ? threads : script)(argv + 2);
    return 0;
}
