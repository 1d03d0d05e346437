#include "scan/engine/filter.h"

#include "scan/engine/vector.h"

enum { TUNING_SIZE = 16 << 10, WINDOW_HASH_BITS = 13, BYTES_WORTH_A_SEARCH = 1500 };

static void enter_window(struct filter *filter, size_t index) {
    const struct literal *literal = &filter->literals[index];
    uint8_t bit = (uint8_t)(1 << index % 8);
    for (size_t place = 0; place < FILTER_WINDOW; place++) {
        bool any = place >= literal->text.length;
        uint8_t byte = any ? 0 : (uint8_t)literal->text.bytes[literal->window + place];
        for (int bits = 0; bits < 128; bits++)
            filter->seven_bits[place][bits] |= any || bits == byte % 128 ? bit : 0;
        for (int half = 0; half < 16; half++) {
            filter->low_halves[place][half] |= any || half == byte % 16 ? bit : 0;
            filter->high_halves[place][half] |= any || half == byte / 16 ? bit : 0;
        }
    }
}

void filter_add(struct filter *filter, struct span text) {
    if (!text.length || filter->count == FILTER_LITERAL_LIMIT) {
        filter->passes_all = true;
        return;
    }
    filter->literals[filter->count] =
        (struct literal){text, text.length > FILTER_WINDOW ? (text.length - FILTER_WINDOW) / 2 : 0};
    enter_window(filter, filter->count++);
}

/* Of the low half of each byte, which is all that some CPUs look at first. */
static size_t hash_window(const char *bytes) {
    uint32_t window = 0;
    memcpy(&window, bytes, FILTER_WINDOW);
    return (window & 0x0f0f0f0f) * 0x9e3779b1 >> (32 - WINDOW_HASH_BITS);
}

static void pick_rare_windows(struct filter *filter, struct span sample) {
    uint16_t frequencies[1 << WINDOW_HASH_BITS] = {0};
    for (size_t at = 0; at + FILTER_WINDOW <= sample.length; at++)
        frequencies[hash_window(sample.bytes + at)]++;
    memset(filter->seven_bits, 0, sizeof filter->seven_bits);
    memset(filter->low_halves, 0, sizeof filter->low_halves);
    memset(filter->high_halves, 0, sizeof filter->high_halves);
    for (size_t index = 0; index < filter->count; index++) {
        struct literal *literal = &filter->literals[index];
        const char *text = literal->text.bytes;
        for (size_t at = 0; at + FILTER_WINDOW <= literal->text.length; at++)
            if (frequencies[hash_window(text + at)] < frequencies[hash_window(text + literal->window)])
                literal->window = at;
        enter_window(filter, index);
    }
}

void filter_tune(struct filter *filter, struct span sample) {
    if (filter->passes_all || sample.length < TUNING_SIZE)
        return;
    sample = span_from(sample, sample.length - TUNING_SIZE); /* a log's opening lines are not like the rest */
    pick_rare_windows(filter, sample);
    size_t lines = vector_best()->survey(sample).newlines;
    size_t passing = 0;
    for (struct span line; filter_take_line(filter, &sample, &line);)
        passing++;
    filter->passes_all = passing * 10 > lines * 9 + 10;
    filter->passes_many = passing * BYTES_WORTH_A_SEARCH > filter->count * TUNING_SIZE;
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
