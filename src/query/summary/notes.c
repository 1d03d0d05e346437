/* The summary's sentences. Times and counts are means for one run. */
#include "query/summary.h"

#include "profile/quantity.h"
#include "query/summary/sentences.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A region shares the imbalance of a loop inside it, which is named instead where it has this much of it. */
#define INNER_SHARE 0.8
/* The busiest thread over the mean. */
#define LEAST_IMBALANCE 1.01
/* Of a process's life. Less is not worth a sentence. */
#define LEAST_SHARE_OF_LIFE 0.01

void sentence_add_time(struct text *out, const char *before, double ns) {
    text_add(out, before);
    quantity_write(out, ns, UNIT_TIME, (struct quantity_style){.utf8 = locale_wants_utf8()});
}

void sentence_add_construct(struct text *out, const struct path *element) {
    path_write_element(out, element);
    if (element->position)
        text_printf(out, " at %s:%" PRIu32, basename(element->position->file), element->position->line);
}

static int by_count(const void *left_address, const void *right_address) {
    const struct summary_count *left = left_address, *right = right_address;
    return left->count != right->count ? (left->count < right->count) - (left->count > right->count)
                                       : strcmp(left->noun, right->noun);
}

/* A count of 0 is left out, since a compiler may have hidden the constructs. */
static void write_counts(struct text *out, const struct summary_case *sums) {
    array_sort(sums->counts.items, sums->counts.count, sizeof *sums->counts.items, by_count);
    for (size_t i = 0; i < sums->counts.count; i++) {
        double count = sums->counts.items[i].count / sums->runs;
        if (count == 0)
            continue;
        text_add(out, out->length ? ", " : "");
        if (summary_count_is_whole(count))
            quantity_write_count(out, (uint64_t)round(count));
        else
            quantity_write_rounded(out, count, 3);
        text_printf(out, " %s%s", sums->counts.items[i].noun, count == 1 ? "" : "s");
    }
}

/* Amdahl's law wants the serial share of the work, which is what one thread would see. */
static void write_serial(struct text *out, const struct summary_case *sums) {
    double work = sums->serial + sums->region_work;
    if (!sums->runtime)
        return;
    if (sums->lacks_threads) {
        text_add(out, "the serial share is unknown, since --where leaves out some of the threads");
    } else if (sums->has_many_starters) {
        text_add(out, "the serial share is unknown, since several threads of one process start regions");
    } else if (sums->lacks_serial) {
        text_add(out, "the serial share is unknown, since a part of the program's life was not recorded");
    } else if (sums->life == 0) {
        text_add(out, "no parallel region ran, so all the time is serial");
    } else if (sums->serial > 0) {
        text_printf(out, "%.1f%% of the time is serial, which is %.1f%% of the work and allows a speedup of at most ",
                    100 * sums->serial / sums->life, 100 * sums->serial / work);
        quantity_write_rounded(out, work / sums->serial, 3);
        text_add(out, sums->lacks_calls ? "x; but any time in MPI counts as serial here, unless you add --mpi" : "x");
    }
}

static void write_categories(struct text *out, const struct summary_case *sums) {
    static const char *const names[] = {"work", "waiting", "communication", "overhead"};
    double whole = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        whole += sums->by_category[i];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (whole > 0 && sums->by_category[i] != 0)
            text_printf(out, "%s%.1f%% %s", out->length ? ", " : "", 100 * sums->by_category[i] / whole, names[i]);
}

static double imbalance(const struct summary_construct *construct) {
    return construct->busiest - construct->mean;
}

static double contention(const struct summary_construct *construct) {
    return construct->waited;
}

static const struct summary_construct *worst(const struct summary_case *sums,
                                             double cost(const struct summary_construct *)) {
    const struct summary_construct *found = NULL;
    for (size_t i = 0; i < sums->constructs.count; i++)
        if (cost(sums->constructs.items[i]) > (found ? cost(found) : 0))
            found = sums->constructs.items[i];
    return found;
}

static bool is_negligible(const struct summary_case *sums, double time) {
    return time / sums->runs * sums->processes < LEAST_SHARE_OF_LIFE * sums->life;
}

static double unmatched_work(const struct summary_construct *construct) {
    return construct->element->state->construct == CONSTRUCT_REGION ? construct->unmatched_work : 0;
}

static void write_unknown_imbalance(struct text *out, const struct summary_case *sums) {
    const struct summary_construct *construct = worst(sums, unmatched_work);
    if (!construct)
        return;
    size_t others = 0;
    for (size_t i = 0; i < sums->constructs.count; i++)
        others += sums->constructs.items[i] != construct && unmatched_work(sums->constructs.items[i]) > 0;
    text_add(out, "the imbalance is unknown in ");
    sentence_add_construct(out, construct->element);
    if (others)
        text_printf(out, " and %zu more region%s", others, others == 1 ? "" : "s");
    text_add(out, ", since several teams with different threads ran there");
}

static void write_imbalance(struct text *out, const struct summary_case *sums) {
    const struct summary_construct *construct = worst(sums, imbalance);
    if (!construct || is_negligible(sums, imbalance(construct)))
        return;
    if (construct->inner && imbalance(construct->inner) >= INNER_SHARE * imbalance(construct))
        construct = construct->inner;
    if (construct->busiest < construct->mean * LEAST_IMBALANCE)
        return;
    text_add(out, "the worst imbalance is in ");
    sentence_add_construct(out, construct->element);
    text_add(out, ": the busiest thread");
    if (construct->busiest_thread)
        text_printf(out, ", %s,", construct->busiest_thread);
    sentence_add_time(out, " works ", construct->busiest / sums->runs);
    text_printf(out, ", %.0f%% above the mean", 100 * (construct->busiest / construct->mean - 1));
}

static void write_contention(struct text *out, const struct summary_case *sums) {
    const struct summary_construct *construct = worst(sums, contention);
    if (!construct)
        return;
    text_add(out, "the most contended critical section is ");
    sentence_add_construct(out, construct->element);
    sentence_add_time(out, ": threads wait ", construct->waited / sums->runs);
    sentence_add_time(out, " in all, and hold it for ", construct->held / sums->runs);
}

static int write_case(const struct summary_case *sums, sentence_writer *const *sentences, const char *title,
                      struct profile *notes) {
    int status = 0;
    for (; status == 0 && *sentences; sentences++) {
        struct text words = {0};
        (*sentences)(&words, sums);
        if (words.length)
            status =
                profile_note(notes, NOTE_REMARK, "%s%s%s%s%s: %s.", sums->runtime ? sums->runtime : "Time by category",
                             *title ? ", " : "", title, *sums->title ? ", " : "", sums->title, text_string(&words));
        status = text_finish(&words) < 0 ? -ENOMEM : status;
    }
    return status;
}

/* What is about all ranks comes first, since a large job has more sentences about each than are shown. */
int summary_write_notes(const struct summary *summary, const struct view *view, const char *title,
                        struct profile *notes) {
    sentence_writer *const of_ranks[] = {view_names(&view->by, "rank") ? sentence_of_each_rank : sentence_of_ranks,
                                         sentence_of_costly_calls, sentence_of_awaited_rank, NULL};
    sentence_writer *const of_threads[] = {write_categories,        write_counts,     write_serial, write_imbalance,
                                           write_unknown_imbalance, write_contention, NULL};
    struct summary_case *const *cases = summary->cases.items;
    int status = 0;
    for (size_t i = 0; status == 0 && i < summary->cases.count; i++)
        if (cases[i]->ranks.count)
            status = write_case(cases[i], of_ranks, title, notes);
    for (size_t i = 0; status == 0 && i < summary->cases.count; i++)
        if (!cases[i]->runtime || cases[i]->runs > 0)
            status = write_case(cases[i], of_threads, title, notes);
    return status;
}
