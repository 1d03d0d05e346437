/* The summary's sentences. Times and counts are means for one run. */
#include "render/openmp_summary.h"

#include "profile/quantity.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A region shares its loop's imbalance, so it is named only where it has clearly more. */
#define REGION_DISCOUNT 0.8

const struct openmp_counter openmp_counters[OPENMP_COUNTS] = {{"omp_parallel_regions", "parallel region"},
                                                              {"omp_serial_regions", "serial region"},
                                                              {"omp_nested_regions", "nested region"},
                                                              {"omp_loops", "loop"},
                                                              {"omp_barriers", "barrier"},
                                                              {"omp_criticals", "critical"},
                                                              {"omp_tasks", "task"}};

void openmp_hide_counters(struct profile *profile) {
    for (size_t i = 0; i < profile->metrics.count; i++)
        for (size_t counter = 0; counter < OPENMP_COUNTS; counter++)
            profile->metrics.items[i]->auxiliary |=
                !strcmp(profile->metrics.items[i]->name, openmp_counters[counter].metric);
}

static void write_time(struct text *out, const char *before, double ns) {
    text_add(out, before);
    quantity_write(out, ns, UNIT_TIME, (struct quantity_style){0});
}

static void write_construct(struct text *out, const struct path *element) {
    path_write_element(out, element);
    if (element->file)
        text_printf(out, " at %s:%" PRIu32, basename(element->file), element->line);
}

/* A count of 0 is left out, since a compiler may have hidden the constructs. */
static void write_counts(struct text *out, const struct openmp_case *sums) {
    for (size_t i = 0; i < OPENMP_COUNTS; i++) {
        uint64_t count = (uint64_t)ceil(sums->counts[i] / sums->runs);
        if (count == 0)
            continue;
        text_add(out, out->length ? ", " : "");
        quantity_write_count(out, count);
        text_printf(out, " %s%s", openmp_counters[i].noun, count == 1 ? "" : "s");
    }
}

/* Amdahl's law wants the serial share of the work, which is what one thread would see. */
static void write_serial(struct text *out, const struct openmp_case *sums) {
    double work = sums->serial + sums->region_work;
    if (sums->lacks_serial) {
        text_add(out, "the serial share is unknown, since a part of the program's life was not recorded");
    } else if (sums->has_many_starters) {
        text_add(out, "the serial share is unknown, since several threads of one process start regions");
    } else if (sums->life == 0) {
        text_add(out, "no parallel region ran, so all the time is serial");
    } else if (sums->serial > 0) {
        text_printf(out, "%.1f%% of the time is serial, which is %.1f%% of the work and allows a speedup of at most ",
                    100 * sums->serial / sums->life, 100 * sums->serial / work);
        quantity_write_rounded(out, work / sums->serial, 3);
        text_add_char(out, 'x');
    }
}

static double imbalance(const struct openmp_construct *construct) {
    return (construct->busiest - construct->mean) *
           (strcmp(construct->element->name, "omp loop") ? REGION_DISCOUNT : 1);
}

static double contention(const struct openmp_construct *construct) {
    return construct->waited;
}

static const struct openmp_construct *worst(const struct openmp_case *sums,
                                            double cost(const struct openmp_construct *)) {
    const struct openmp_construct *found = NULL;
    for (size_t i = 0; i < sums->constructs.count; i++)
        if (cost(sums->constructs.items[i]) > (found ? cost(found) : 0))
            found = sums->constructs.items[i];
    return found;
}

static void write_imbalance(struct text *out, const struct openmp_case *sums) {
    const struct openmp_construct *construct = worst(sums, imbalance);
    if (!construct)
        return;
    text_add(out, "the worst imbalance is in ");
    write_construct(out, construct->element);
    text_add(out, ": the busiest thread");
    if (construct->busiest_thread)
        text_printf(out, ", %s,", construct->busiest_thread);
    write_time(out, " works ", construct->busiest / sums->runs);
    text_printf(out, ", %.0f%% above the mean", 100 * (construct->busiest / construct->mean - 1));
}

static void write_contention(struct text *out, const struct openmp_case *sums) {
    const struct openmp_construct *construct = worst(sums, contention);
    if (!construct)
        return;
    text_add(out, "the most contended critical section is ");
    write_construct(out, construct->element);
    write_time(out, ": threads wait ", construct->waited / sums->runs);
    write_time(out, " in all, and hold it for ", construct->held / sums->runs);
}

int openmp_summary_note(const struct openmp_summary *summary, struct profile *notes) {
    void (*const sentences[])(struct text *, const struct openmp_case *) = {write_counts, write_serial, write_imbalance,
                                                                            write_contention};
    int status = 0;
    for (size_t i = 0; i < summary->cases.count; i++) {
        const struct openmp_case *sums = summary->cases.items[i];
        for (size_t sentence = 0; status == 0 && sentence < COUNT_OF(sentences); sentence++) {
            struct text words = {0};
            sentences[sentence](&words, sums);
            if (words.length)
                status = profile_note(notes, NOTE_REMARK, "OpenMP%s%s: %s.", *sums->title ? ", " : "", sums->title,
                                      text_string(&words));
            status = text_finish(&words) < 0 ? -ENOMEM : status;
        }
    }
    return status;
}

int openmp_summarize(struct profile *profile) {
    struct openmp_summary summary = {0};
    int status = openmp_summary_add(&summary, NULL, profile);
    if (status == 0)
        status = openmp_summary_note(&summary, profile);
    openmp_summary_free(&summary);
    return status;
}
