#include "scan/filter.h"

#include "scan/vector.h"

enum { TUNING_SIZE = 16 << 10 };

void filter_add(struct filter *filter, struct span text) {
    if (!text.length || filter->count == FILTER_LITERAL_LIMIT) {
        filter->passes_all = true;
        return;
    }
    filter->literals[filter->count++] = (struct literal){text, 0, (uint32_t)text.length - 1};
    if (text.length > filter->longest)
        filter->longest = text.length;
}

/* Neighbours tend to come together in other words too, so they count as more common than they are. */
static void pick_rare_bytes(struct literal *literal, const size_t *frequencies) {
    const uint8_t *bytes = (const uint8_t *)literal->text.bytes;
    for (uint32_t at = 0; at < literal->text.length; at++)
        if (frequencies[bytes[at]] < frequencies[bytes[literal->first]])
            literal->first = at;
    size_t lowest = SIZE_MAX;
    for (uint32_t at = 0; at < literal->text.length; at++) {
        bool neighbour = at + 1 == literal->first || at == literal->first + 1;
        size_t cost = (frequencies[bytes[at]] + 1) * (neighbour ? 8 : 1);
        if (at != literal->first && cost < lowest) {
            lowest = cost;
            literal->second = at;
        }
    }
}

void filter_tune(struct filter *filter, struct span sample) {
    if (filter->passes_all || sample.length < TUNING_SIZE)
        return;
    sample = span_from(sample, sample.length - TUNING_SIZE); /* a log's opening lines are not like the rest */
    size_t frequencies[256] = {0};
    for (size_t at = 0; at < sample.length; at++)
        frequencies[(uint8_t)sample.bytes[at]]++;
    for (size_t index = 0; index < filter->count; index++)
        pick_rare_bytes(&filter->literals[index], frequencies);

    size_t passing = 0;
    for (struct span line; filter_take_line(filter, &sample, &line);)
        passing++;
    filter->passes_all = passing * 10 > frequencies['\n'] * 9 + 10;
}

bool filter_take_line(const struct filter *filter, struct span *rest, struct span *line) {
    if (!filter->passes_all && rest->length) {
        const char *found = filter->count ? vector_best()->find(*rest, filter) : NULL;
        if (!found) {
            *rest = span_from(*rest, rest->length);
            return false;
        }
        const char *newline = memrchr(rest->bytes, '\n', (size_t)(found - rest->bytes));
        if (newline)
            *rest = span_between(newline + 1, span_end(*rest));
    }
    return span_take_line(rest, line);
}
