/* Each series' slowest samples, with their lines. Lines are counted only for a sample that gets in. */
#include "scan/engine/scanner.h"

#include <math.h>

/* The largest of a rate are its fastest, and a weight is no event. */
static bool has_slowest(const struct metric *metric) {
    return metric->better != BETTER_HIGHER && metric->each != SAMPLE_WEIGHT;
}

void slowest_offer(struct scan_file *file, uint32_t owner, const struct sample *sample) {
    struct scanner *scanner = file->scanner;
    while (scanner->floors.count <= owner) {
        if (!ARRAY_PUSH(&scanner->floors,
                        has_slowest(scanner->series.items[scanner->floors.count]->metric) ? -INFINITY : INFINITY)) {
            scan_no_memory(file);
            return;
        }
    }
    double *floor = &scanner->floors.items[owner];
    if (sample->value < *floor)
        return;
    struct series *series = scanner->series.items[owner];
    const char *named = label_set_value(series->labels, "file");
    struct slow_call call = {sample->value + 0.0, sample->has_start ? sample->start_ns : NAN,
                             .file = named && strcmp(named, file->name) == 0 ? NULL : file->name,
                             .line = sample->line ? sample->line : scan_line_number(file)};
    /* Of equal samples the earliest are kept. Once one loses to a sample from before, all that are to come would. */
    if (series->slowest && series->slowest->count == SLOW_CALL_LIMIT &&
        !slow_call_precedes(&call, &series->slowest->items[SLOW_CALL_LIMIT - 1]))
        *floor = nextafter(call.value, INFINITY);
    else if (slow_calls_add(&series->slowest, scanner->profile, &call) < 0)
        scan_no_memory(file);
    else if (series->slowest->count == SLOW_CALL_LIMIT)
        *floor = series->slowest->items[SLOW_CALL_LIMIT - 1].value;
}

/*
 * It goes backwards, or each value of a log that keeps rising would get in. A series' first sample is never routed, so
 * each series that keeps any has its floor.
 */
void slowest_offer_routed(struct scan_file *file, const struct parsed_sample *before,
                          const struct parsed_sample *routed, size_t count) {
    const double *floors = file->scanner->floors.items;
    size_t owners = file->scanner->floors.count;
    for (size_t index = count; index-- > 0;) {
        if (LIKELY(routed[index].owner >= owners || routed[index].value < floors[routed[index].owner]))
            continue;
        file->line = file->worker->batch.text.bytes + before[index].offset;
        slowest_offer(file, routed[index].owner, &(struct sample){.value = routed[index].value});
    }
}
