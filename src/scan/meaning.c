#include "scan/meaning.h"

#include "base/memory.h"

#include <stdio.h>
#include <strings.h>

enum { WORD_LIMIT = 24, POWER_LIMIT = 18, RESPELLED_LIMIT = 256 };

static const char time_words[] = "time times duration elapsed latency runtime walltime wallclock took delay rtt lat";
static const char average_words[] = "avg average mean median med";
static const char rate_words[] = "throughput bandwidth bw goodput speed speedup efficiency accuracy fps qps rps tps "
                                 "iops flops mflops gflops tflops kops mops gops tops bps kbps mbps gbps mips "
                                 "pps kpps mpps";
/* Before `_s` or `_sec` these make a rate. Things do so only alone: `load_images_sec` may well be a time. */
static const char amount_words[] = "ops kops mops gops req reqs tok toks tokens msgs img imgs mpix flop mflop gflop "
                                   "tflop flops mflops gflops tflops bits kbit mbit gbit";
static const char thing_words[] = "requests items rows samples images frames records queries events nodes hashes pages "
                                  "docs steps updates messages packets transactions operations iterations iters evals";
/* Before a slash, one of a thing counts like many. */
static const char single_words[] =
    "op it iter iteration tx txn io msg token frame request query item sample image step event row record";
/* A time for each of these is still a time. */
static const char piece_words[] = "epoch batch run loop req";
static const char size_words[] = "size sizes memory mem rss res virt shr vsz heap length len";
static const char counting_words[] =
    "count counts cnt num number calls instances invocations iterations iters "
    "repetitions reps samples requests errors failures retries hits misses faults "
    "allocs allocations ops operations items rows tokens threads cores cycles instructions";
/* A count of these is chosen before a run, and one of outcomes is found by it. */
static const char setting_words[] = "thread threads proc procs process processes rank ranks worker workers core cores "
                                    "cpu cpus gpu gpus node nodes job jobs client clients";
static const char outcome_words[] =
    "calls instances invocations iterations iters repetitions reps runs run trial samples "
    "requests errors failures retries hits misses faults allocs allocations cycles instructions";
/* A rate of these is not better for being higher. */
static const char unwanted_words[] =
    "error errors failed failures misses faults retries drops dropped timeouts allocs allocations reciprocal inverse "
    "power energy joules j cost";
/* Nor is that of these, where the name has the word `rate`. Without it, `alloc` may be the work that is measured. */
static const char unwanted_rate_words[] = "alloc allocation gc fail failure miss fault retry drop loss timeout";
/* A time with one of these in its name was chosen, and not measured. */
static const char limit_words[] =
    "timeout deadline ttl limit threshold budget interval period expires expiry target window";
static const char ratio_words[] = "percent percentage pct ratio fraction share rate utilization utilisation";
static const char statistic_words[] = "max total sum taken spent";
static const char summary_words[] = "avg average mean median min minimum max maximum peak stddev stdev percentile";
static const char percentile_words[] = "p50 p75 p90 p95 p99 p999 p9999";
static const char function_words[] = "log log2 log10 ln lg exp sqrt squared var variance inv inverse reciprocal";
static const char unread_time_units[] = "ks cs tick ticks jiffies clocks hz";
static const char magnitude_words[] =
    "tenths hundredths thousandths tens hundreds thousand thousands million millions billion billions";
static const char prefix_words[] = "femto pico nano micro milli centi deci kilo mega giga tera kibi mebi gibi tebi mu";
static const char prefixed_words[] = "s sec secs second seconds byte bytes";
/* `(s)` after one of these is a plural. After a word that may name some work, such as `Query`, it is seconds. */
static const char noun_words[] = "thread core socket node rank worker client user device error warning failure file "
                                 "item row record packet sample iteration";
static const char instant_words[] =
    "timestamp ts date datetime epoch unix at start started starttime end endtime begin created updated modified";
static const char identifier_words[] = "id pid tid uid gid port status code level lvl loglevel levelno severity "
                                       "priority line lineno index idx seq version v "
                                       "year run trial rep repeat iter iteration";

struct words {
    struct span items[WORD_LIMIT];
    size_t count;
};

static bool is_listed(struct span word, const char *list) {
    for (const char *at = list; word.length && (at = strchr(at, word.bytes[0] | 0x20)); at++)
        if ((at == list || at[-1] == ' ') && !strncasecmp(at, word.bytes, word.length) && strlen(at) >= word.length &&
            (at[word.length] == ' ' || !at[word.length]))
            return true;
    return false;
}

static bool has_word(const struct words *words, const char *list) {
    for (size_t index = 0; index < words->count; index++)
        if (is_listed(words->items[index], list))
            return true;
    return false;
}

static bool is_in_word(char character) {
    return is_letter(character) || is_digit(character) || (character & 0x80);
}

static bool is_lower(char character) {
    return character >= 'a' && character <= 'z';
}

/* In camel case a capital starts a word, except for the B of kB and KiB. */
static bool starts_word(struct span name, size_t start, size_t at) {
    struct unit unit;
    return is_lower(name.bytes[at - 1]) && is_letter(name.bytes[at]) && !is_lower(name.bytes[at]) &&
           !(name.bytes[at] == 'B' && unit_parse((struct span){name.bytes + start, at + 1 - start}, &unit));
}

/* Of a long name it keeps the first words and the last. */
static struct words split_words(struct span name) {
    struct words words = {0};
    for (size_t at = 0; at < name.length;) {
        size_t start = at++;
        if (!is_in_word(name.bytes[start]))
            continue;
        while (at < name.length && is_in_word(name.bytes[at]) && !starts_word(name, start, at))
            at++;
        words.count -= words.count == WORD_LIMIT;
        words.items[words.count++] = (struct span){name.bytes + start, at - start};
    }
    return words;
}

/* In a name, `min` may be a minimum, `m` metres, and `day` or `hour` a part of a date. */
static bool parse_certain_unit(struct span word, struct unit *unit) {
    if (is_listed(word, "mbytes mbyte kbytes kbyte gbytes gbyte"))
        word.length = 2;
    char bytes[3];
    if (unit_may_be_bits(word)) { /* `peakMb` is in bytes; doubt_unit sees to the others */
        word.bytes = memcpy(bytes, word.bytes, word.length);
        bytes[word.length - 1] = 'B';
    }
    return !is_listed(word, "min m d h hr week day hour minute second ps micro milli nano") && unit_parse(word, unit);
}

static bool is_period(struct span word) {
    struct unit unit;
    return is_listed(word, "s") || (unit_parse(word, &unit) && unit.dimension == DIMENSION_TIME && word.length > 1);
}

static bool has_dimension(struct span word, enum dimension dimension) {
    struct unit unit;
    return parse_certain_unit(word, &unit) && unit.dimension == dimension;
}

/* As `ns/day` and `hour/ns` are. Either of the two may be the time that was spent. */
static bool is_time_per_time(struct span above, struct span below) {
    struct unit upper, lower;
    return !span_is(above, "m") && unit_parse(above, &upper) && upper.dimension == DIMENSION_TIME &&
           !span_is(below, "m") && unit_parse(below, &lower) && lower.dimension == DIMENSION_TIME;
}

/* Unknown unless what it is divided by is a period, a cycle or a size. */
static enum field_kind kind_of_quotient(struct span above, struct span below) {
    bool is_time = has_dimension(above, DIMENSION_TIME);
    if (is_time_per_time(above, below))
        return FIELD_RATIO;
    if (is_period(below))
        return is_time ? FIELD_RATIO : FIELD_RATE;
    if (is_listed(below, "cycle clock clk"))
        return is_time || is_listed(above, time_words) ? FIELD_UNKNOWN : FIELD_RATE;
    if (!has_dimension(below, DIMENSION_BYTES))
        return FIELD_UNKNOWN;
    return is_time || is_listed(above, time_words) || is_listed(above, "cycles") ? FIELD_COST : FIELD_RATIO;
}

/* `MiB/s/rank` means what `MiB/s` does. */
static struct span drop_further_divisors(struct span unit) {
    const char *first = memchr(unit.bytes, '/', unit.length);
    const char *second = first ? memchr(first + 1, '/', (size_t)(span_end(unit) - first - 1)) : NULL;
    return second && is_period(span_trim(span_between(first + 1, second))) ? span_between(unit.bytes, second) : unit;
}

/* Takes a factor such as `10^-6 ` or `1e-3 ` off the front, and returns its power of ten, or 0. */
static int take_power(struct span *text) {
    struct span rest = *text;
    if (!span_skip(&rest, "10^") && !span_skip(&rest, "10**") && !span_skip(&rest, "1e") && !span_skip(&rest, "1E"))
        return 0;
    bool is_negative = span_skip(&rest, "-");
    uint64_t power;
    if (!value_take_count(&rest, &power) || power > POWER_LIMIT)
        return 0;
    *text = span_trim(rest);
    return is_negative ? -(int)power : (int)power;
}

/* Reads text that stands where a unit does, as in brackets. False if it is none that is known. */
static bool read_unit(struct meaning *meaning, struct span whole) {
    struct span text = drop_further_divisors(whole), further = span_from(whole, text.length);
    const char *slash = memrchr(text.bytes, '/', text.length);
    struct span above = span_trim(slash ? span_between(text.bytes, slash) : text), word = above;
    struct span below = slash ? span_trim(span_between(slash + 1, span_end(text))) : (struct span){0};
    struct unit unit = PLAIN_NUMBER;
    int power = take_power(&word);
    bool is_certain_here = span_is(word, "ps") || is_listed(word, "h hr hour minute second");
    bool known = parse_certain_unit(word, &unit) || (is_certain_here && unit_parse(word, &unit));
    enum field_kind quotient = slash ? kind_of_quotient(word, below) : FIELD_UNKNOWN;
    /* It says which parts a value such as 09:26 has. */
    if (is_listed(text, "hh:mm h:mm mm:ss m:ss"))
        known = unit_parse(above = span_of((text.bytes[0] | 0x20) == 'h' ? "h" : "s"), &unit);
    bool is_for_each =
        is_listed(below, "op it iter iteration call frame step") ||
        (unit.dimension == DIMENSION_TIME && (is_listed(below, single_words) || is_listed(below, piece_words)));
    if (known && (!slash || is_for_each)) {
        meaning->unit = unit;
        meaning->unit.power += power;
        snprintf(meaning->unit_text, sizeof meaning->unit_text, "%.*s", SPAN_SHOWN(above));
        meaning->kind = unit.dimension == DIMENSION_TIME ? FIELD_TIME : FIELD_SIZE;
        return true;
    }
    if (is_time_per_time(word,
                         below)) { /* it stays in the name, since a view would rescale a unit that starts with ns */
        meaning->kind = FIELD_RATIO;
        return true;
    }
    if (whole.length >= sizeof meaning->unit_text)
        return false;
    if (span_is(text, "%"))
        meaning->kind = FIELD_RATIO;
    else if (quotient != FIELD_UNKNOWN)
        meaning->kind = quotient;
    else if (is_listed(text, rate_words) || is_listed(text, "s^-1 s-1 s**-1 s^{-1} s\u207b\u00b9 sec^-1 sec-1"))
        meaning->kind = FIELD_RATE;
    else
        return false;
    if (is_listed(below, "sec second"))
        snprintf(meaning->unit_text, sizeof meaning->unit_text, "%.*s/s%.*s", SPAN_SHOWN(above), SPAN_SHOWN(further));
    else
        memcpy(meaning->unit_text, whole.bytes, whole.length);
    return true;
}

/* The stem is the name without `unit`, and without what joined the two, as in `Time in ms`. */
static void cut_unit(struct meaning *meaning, struct span name, struct span unit) {
    struct span before = span_between(name.bytes, unit.bytes), after = span_between(span_end(unit), span_end(name));
    while (before.length && strchr(" _-.,/#", span_end(before)[-1]))
        before.length--;
    before.length -= span_ends(before, " in") || span_ends(before, "_in") ? 3 : 0;
    if (before.length && meaning->unit_text[0] && name.length < sizeof meaning->stem)
        snprintf(meaning->stem, sizeof meaning->stem, "%.*s%.*s", SPAN_SHOWN(before), SPAN_SHOWN(after));
}

/* As in `Time(ms)`, `t_avg[usec]`, `Time (ms) avg`, `Best Rate MB/s` and `time ns/op`. */
static bool take_marked_unit(struct meaning *meaning, struct span name) {
    for (size_t end = name.length; end--;) {
        char last = name.bytes[end];
        const char *opening = last == ')' || last == ']' ? memrchr(name.bytes, last == ')' ? '(' : '[', end) : NULL;
        if (!opening)
            continue;
        if (!read_unit(meaning, span_trim(span_between(opening + 1, name.bytes + end))))
            break;
        cut_unit(meaning, name, span_between(opening, name.bytes + end + 1));
        return true;
    }
    const char *slash = memrchr(name.bytes, '/', name.length), *start = slash;
    while (start && start > name.bytes && is_in_word(start[-1]))
        start--;
    if (start && start > name.bytes && start[-1] == '/' && is_period(span_between(start, slash))) /* MiB/s/rank */
        for (slash = --start; start > name.bytes && is_in_word(start[-1]);)
            start--;
    struct unit unit;
    if (!slash || !parse_certain_unit(span_between(start, slash), &unit) ||
        !read_unit(meaning, span_between(start, span_end(name))))
        return false;
    cut_unit(meaning, name, span_between(start, span_end(name)));
    return true;
}

static enum field_kind kind_of_word(struct span word) {
    static const char *const lists[] = {[FIELD_TIME] = time_words,
                                        [FIELD_SIZE] = size_words,
                                        [FIELD_RATE] = rate_words,
                                        [FIELD_COUNT] = counting_words,
                                        [FIELD_RATIO] = ratio_words,
                                        [FIELD_INSTANT] = instant_words,
                                        [FIELD_IDENTIFIER] = identifier_words};
    for (size_t kind = FIELD_TIME; kind < COUNT_OF(lists); kind++)
        if (lists[kind] && is_listed(word, lists[kind]))
            return (enum field_kind)kind;
    return FIELD_UNKNOWN;
}

/* The last word that says anything decides, as in `request_time` and `time_count`. What follows `per` does not. */
static enum field_kind kind_of_words(const struct words *words) {
    enum field_kind kind = FIELD_UNKNOWN;
    for (size_t index = 0; index < words->count && !is_listed(words->items[index], "per"); index++) {
        enum field_kind own = kind_of_word(words->items[index]);
        bool is_last = index + 1 == words->count;
        if (own != FIELD_UNKNOWN && (own < FIELD_INSTANT || (is_last && kind != FIELD_TIME)))
            kind = own;
    }
    return kind;
}

static bool is_plural(struct span word) {
    return word.length > 3 && (span_end(word)[-1] | 0x20) == 's' && !strchr("siuya", span_end(word)[-2] | 0x20);
}

static bool is_counted(struct span word) {
    return is_listed(word, amount_words) || is_listed(word, thing_words) || has_dimension(word, DIMENSION_BYTES);
}

static bool follows_slash(const struct words *words, size_t index) {
    const char *from = span_end(words->items[index - 1]);
    return memchr(from, '/', (size_t)(words->items[index].bytes - from));
}

/* As in `ops_per_sec` and `cycles/byte`, but not `Time/s` or `Size/MB`, as physicists write a unit. */
static enum field_kind kind_of_division(const struct words *words, size_t index) {
    struct span word = words->items[index], before = words->items[index - 1];
    if (is_listed(before, "per"))
        return kind_of_quotient(words->items[index > 1 ? index - 2 : 0], word);
    if (!follows_slash(words, index) || is_listed(before, is_period(word) ? time_words : size_words))
        return FIELD_UNKNOWN;
    return kind_of_quotient(before, word);
}

static bool names_rate(const struct words *words) {
    enum field_kind kind = kind_of_words(words);
    return kind == FIELD_RATE || (kind != FIELD_TIME && has_word(words, "throughput goodput")) ||
           (kind == FIELD_RATIO && has_word(words, "rate"));
}

/* `Wall/s` may be a time in seconds, and `MLUP/s` a rate. Only a word that is known to be counted tells them apart. */
static bool may_be_quantity_and_unit(const struct words *words, size_t index) {
    struct span before = words->items[index - 1];
    return follows_slash(words, index) && !is_counted(before) && !is_plural(before) &&
           !is_listed(before, single_words) && !is_digit(before.bytes[0]) && !names_rate(words);
}

/* A unit's word may tell of something else, as in `first_byte_time`, `Latency 4 KB` and `duration_seconds_count`. */
static bool is_unit_of_values(const struct words *words, size_t index, struct unit unit) {
    struct span last = words->items[words->count - 1];
    bool is_size = unit.dimension == DIMENSION_BYTES;
    if (is_listed(words->items[index], "byte") || is_listed(last, "count cnt") ||
        (is_size && is_listed(last, time_words)))
        return false;
    if (!index || !is_count(words->items[index - 1]))
        return true;
    /* After a number it is the values' unit only if the name says what they are, as in `latency_99_ms`. */
    return kind_of_words(words) == (is_size ? FIELD_SIZE : FIELD_TIME) || (!is_size && has_word(words, "p percentile"));
}

/* As `GB-s` and `gb_seconds` are, by which memory is billed. In `copy 1 GB seconds` the size is a setting. */
static bool is_size_by_time(const struct words *words, size_t index) {
    struct span word = words->items[index], before = words->items[index - 1];
    if (!has_dimension(before, DIMENSION_BYTES) || names_rate(words) ||
        (index > 1 && is_count(words->items[index - 2])))
        return false;
    return strchr("-*", span_end(before)[0]) || (word.length > 3 && is_plural(word) && !has_word(words, time_words));
}

/* A unit of time with nothing to say that it divides: `wall_s` is a time, `images_sec` a rate, `retries_sec` either. */
static enum field_kind kind_before_period(const struct words *words, size_t index) {
    struct span word = words->items[index], before = words->items[index - 1];
    bool is_second = is_listed(word, "s sec"), is_amount = is_listed(before, amount_words);
    bool counts = is_counted(before);
    if (is_size_by_time(words, index))
        return FIELD_COUNT;
    if (is_second && (is_amount || has_dimension(before, DIMENSION_BYTES)))
        return FIELD_RATE;
    if (has_word(words, time_words) || (word.length > 3 && is_plural(word)))
        return FIELD_TIME;
    if (names_rate(words))
        return counts || (is_second && is_plural(before)) ? FIELD_RATE : FIELD_UNKNOWN;
    if (is_second && counts && (index == 1 || (index == 2 && is_listed(words->items[0], average_words))))
        return FIELD_RATE;
    return (is_second ? counts || is_plural(before) : counts && index == 1) ? FIELD_UNKNOWN : FIELD_TIME;
}

/* As in `duration_us`, `AverageNs` and `latency_ms_p99`. A short unit that comes first is more likely another word. */
static bool take_unit_word(struct meaning *meaning, struct span name, const struct words *words) {
    for (size_t index = words->count; index--;) {
        struct span word = words->items[index];
        if (index > 1 && follows_slash(words, index) && follows_slash(words, index - 1) &&
            is_period(words->items[index - 1]))
            continue; /* the last word of `tokens/s/GPU` */
        if (index && (meaning->kind = kind_of_division(words, index)) != FIELD_UNKNOWN) {
            meaning->is_ambiguous =
                meaning->kind == FIELD_RATE && is_period(word) && may_be_quantity_and_unit(words, index);
            meaning->kind = meaning->is_ambiguous ? FIELD_UNKNOWN : meaning->kind;
            return true;
        }
        bool is_last = index + 1 == words->count, is_per = !is_last && is_listed(words->items[index + 1], "per");
        bool is_placed = word.length == 1 ? is_last && index : index || is_last || is_per || word.length > 4;
        bool is_seconds = is_listed(word, "s");
        enum field_kind kind = index && is_period(word) ? kind_before_period(words, index) : FIELD_TIME;
        struct unit unit;
        bool is_unit = is_placed && (word.length > 1 || is_seconds) &&
                       !(index && is_listed(words->items[index - 1], "per")) &&
                       (parse_certain_unit(is_seconds ? span_of("s") : word, &unit) ||
                        (is_listed(word, "ps") && has_word(words, time_words) && is_last && unit_parse(word, &unit))) &&
                       is_unit_of_values(words, index, unit);
        if (kind == FIELD_RATE || kind == FIELD_COUNT || (kind == FIELD_UNKNOWN && is_unit)) {
            meaning->kind = kind;
            meaning->is_ambiguous = kind == FIELD_UNKNOWN;
            return true;
        }
        if (!is_unit)
            continue;
        meaning->unit = unit;
        meaning->kind = unit.dimension == DIMENSION_TIME ? FIELD_TIME : FIELD_SIZE;
        snprintf(meaning->unit_text, sizeof meaning->unit_text, "%.*s", SPAN_SHOWN(word));
        if (!is_listed(word, "bytes")) /* `total_bytes` says what is counted, and `total` does not */
            cut_unit(meaning, name, word);
        return true;
    }
    return false;
}

/* `start_time` and `timestamp_ms` say when, but `cold_start_ms` says how long. */
static bool says_when(const struct words *words) {
    size_t others = 0;
    for (size_t index = 0; index < words->count; index++) {
        struct unit unit;
        struct span word = words->items[index];
        others += !is_listed(word, instant_words) && !is_listed(word, "time") && !unit_parse(word, &unit);
    }
    return has_word(words, "timestamp unix") ||
           (!others && has_word(words, instant_words) && !has_word(words, "epoch"));
}

static bool is_in_brackets(struct span name, const char *at) {
    while (at > name.bytes && !strchr("()[]", at[-1]))
        at--;
    return at > name.bytes && strchr("([", at[-1]);
}

static bool is_prefix(struct span word) {
    return is_listed(word, prefix_words) || span_is(word, "\u00b5") || span_is(word, "\u03bc");
}

/* As in `x1000`, `*100`, `1e-3` and `thousands`. Beside a unit in brackets, any number or lone letter may be one. */
static bool is_factor(struct span name, const struct words *words, size_t index) {
    struct span word = words->items[index], digits = word;
    bool is_marked = span_skip(&digits, "x") || span_skip(&digits, "X") || span_skip(&digits, "\u00d7");
    struct span before = span_trim(span_between(name.bytes, word.bytes));
    is_marked |=
        span_ends(before, "*") || span_ends(before, "/") || span_ends(before, " x") || span_ends(before, "\u00d7");
    if (is_listed(word, magnitude_words) || (is_marked && span_starts(digits, "10")) || span_starts(digits, "1e") ||
        span_starts(digits, "1E") || span_ends(before, "^") || span_ends(before, "**"))
        return true;
    if (is_prefix(word) && index + 1 < words->count && is_listed(words->items[index + 1], prefixed_words))
        return true;
    struct unit unit;
    if (!is_in_brackets(name, word.bytes) ||
        !(is_digit(word.bytes[0]) || (word.length == 1 && !unit_parse(word, &unit))))
        return false;
    for (size_t other = 0; other < words->count; other++) {
        const char *first = words->items[other < index ? other : index].bytes;
        struct span between = span_between(first, words->items[other < index ? index : other].bytes);
        if (unit_parse(words->items[other], &unit) && is_in_brackets(name, first) && !span_find(between, ")") &&
            !span_find(between, "]"))
            return true;
    }
    return false;
}

/* Whether `name` has a factor besides what the meaning's unit has as written. */
static bool has_unread_factor(const struct meaning *meaning, struct span name) {
    const char *read = meaning->unit_text[0] ? span_find(name, meaning->unit_text) : NULL;
    struct words words = split_words(name);
    for (size_t index = 0; index < words.count; index++) {
        const char *at = words.items[index].bytes;
        if (!(read && at >= read && at < read + strlen(meaning->unit_text)) && is_factor(name, &words, index))
            return true;
    }
    return false;
}

/* As `ks`, `centiseconds` and `100ns` are. */
static bool is_unread_time_unit(struct span word) {
    struct span rest = word;
    uint64_t factor;
    if (value_take_count(&rest, &factor))
        return has_dimension(rest, DIMENSION_TIME);
    for (size_t at = 1; at < word.length; at++)
        if (is_listed(span_from(word, at), "sec secs second seconds"))
            return !has_dimension(word, DIMENSION_TIME);
    return is_listed(word, unread_time_units);
}

static bool is_statistic(struct span word) {
    return is_listed(word, average_words) || is_listed(word, statistic_words) ||
           ((word.bytes[0] | 0x20) == 'p' && is_count(span_from(word, 1)));
}

/* Of a time with no known unit. Whatever follows its word for time may be one, but for a statistic. */
static void doubt_remainder(struct meaning *meaning, const struct words *words) {
    bool follows = false;
    for (size_t index = 0; index < words->count; index++) {
        struct span word = words->items[index];
        bool is_time = is_listed(word, time_words);
        meaning->has_unread_unit |=
            (follows || (word.length > 4 && is_letter(word.bytes[0]))) && is_unread_time_unit(word);
        meaning->may_have_unit |= follows && !is_time && !is_statistic(word);
        follows |= is_time;
    }
    meaning->may_have_unit |= meaning->has_unread_unit;
}

/* The word that makes the numbers a function of a time or a size, or none. `sqrt_ns` is the time of a square root. */
static struct span find_function(struct span name, const struct words *words) {
    for (size_t index = 0; index < words->count; index++) {
        struct span word = words->items[index];
        if (!is_listed(word, function_words))
            continue;
        struct span next = index + 1 < words->count ? words->items[index + 1] : (struct span){0};
        bool is_call = !index && next.length && span_end(word)[0] == '(';
        bool is_of_values = is_listed(next, time_words) || (is_listed(next, size_words) && !is_listed(word, "log"));
        if (!next.length || is_of_values || is_in_brackets(name, word.bytes) || is_call)
            return word;
    }
    return (struct span){0};
}

/* Takes back a unit of time or size that the rest of the name puts in doubt, so that the whole name is kept. */
static void doubt_unit(struct meaning *meaning, struct span name, const struct words *words) {
    const struct meaning plain = {.unit = PLAIN_NUMBER, .kind = meaning->kind, .may_have_unit = true};
    if (meaning->unit_text[0] && has_unread_factor(meaning, name)) {
        *meaning = plain;
        meaning->has_unread_unit = true;
    }
    if (meaning->kind != FIELD_TIME && meaning->kind != FIELD_SIZE)
        return;
    struct span function = find_function(name, words);
    const char *written = span_find(name, meaning->unit_text);
    if (span_starts(name, "1/") || span_starts(name, "1 /")) {
        *meaning =
            (struct meaning){.unit = PLAIN_NUMBER, .kind = meaning->kind == FIELD_TIME ? FIELD_RATE : FIELD_RATIO};
    } else if (function.length) {
        *meaning = plain;
        meaning->has_unread_unit = span_starts(span_between(span_end(function), span_end(name)), "(");
    } else if (unit_may_be_bits(span_of(meaning->unit_text)) && !names_rate(words) &&
               !(written && written > name.bytes && is_lower(written[-1]))) {
        *meaning = plain;
    } else if (meaning->kind == FIELD_TIME && !meaning->unit_text[0]) {
        doubt_remainder(meaning, words);
    }
}

/* Whether this word and the next are one that was written apart: `milli seconds`, `MegaBytes`, `mSec` or `Hour(s)`. */
static bool are_one_word(struct span name, const struct words *words, size_t index) {
    struct span first = words->items[index], second = words->items[index + 1];
    struct span gap = span_between(span_end(first), second.bytes);
    char joined[16];
    if (gap.length > 1 || first.length + second.length > sizeof joined || !is_listed(second, prefixed_words))
        return false;
    char *end = mempcpy(mempcpy(joined, first.bytes, first.length), second.bytes, second.length);
    struct unit unit;
    bool is_unit = unit_parse(span_between(joined, end), &unit);
    if (span_is(gap, "(") && span_starts(span_between(second.bytes, span_end(name)), "s)"))
        return is_listed(first, noun_words) || (is_unit && !is_listed(first, "min") && first.length > 2);
    /* `n_sec` may be a number of seconds, and `speed_m_s` is in metres. */
    if (first.length == 1)
        return is_unit && (!gap.length || (has_word(words, time_words) && !strchr("/(", gap.bytes[0])));
    return is_unit && is_prefix(first) && !span_is(gap, "/");
}

/* The name with such a pair as one word, in `room`, or else the name itself. */
static struct span join_words(struct span name, const struct words *words, char room[static RESPELLED_LIMIT]) {
    for (size_t index = 0; index + 1 < words->count && name.length < RESPELLED_LIMIT; index++) {
        if (!are_one_word(name, words, index))
            continue;
        struct span first = words->items[index], second = words->items[index + 1];
        struct span after = span_between(span_end(second), span_end(name));
        if (second.bytes[-1] == '(')
            span_skip(&after, ")");
        char *end = mempcpy(room, name.bytes, (size_t)(span_end(first) - name.bytes));
        for (size_t at = 0; at < second.length; at++)
            *end++ = (char)(second.bytes[at] | 0x20);
        return span_between(room, mempcpy(end, after.bytes, after.length));
    }
    return name;
}

static bool is_unwanted(const struct words *words) {
    return has_word(words, unwanted_words) || (has_word(words, "rate") && has_word(words, unwanted_rate_words));
}

struct meaning meaning_of(struct span name, struct span unit) {
    struct meaning meaning = {.unit = PLAIN_NUMBER};
    struct words words = split_words(name);
    char room[RESPELLED_LIMIT];
    name = join_words(name, &words, room);
    if (name.bytes == room)
        words = split_words(name);
    if (!take_marked_unit(&meaning, name) && !(unit.length && read_unit(&meaning, unit)) &&
        !take_unit_word(&meaning, name, &words))
        meaning.kind = memchr(name.bytes, '%', name.length) ? FIELD_RATIO : kind_of_words(&words);
    doubt_unit(&meaning, name, &words);
    if (meaning.kind == FIELD_SIZE && meaning.unit.dimension && names_rate(&words)) { /* `Bandwidth (GB)` */
        meaning.kind = FIELD_RATE;
        meaning.unit = PLAIN_NUMBER;
    }
    if (meaning.kind == FIELD_TIME && has_word(&words, "throughput") && !has_word(&words, time_words))
        meaning = (struct meaning){.unit = PLAIN_NUMBER, .is_ambiguous = true};
    if (meaning.kind <= FIELD_TIME && says_when(&words))
        meaning.kind = FIELD_INSTANT;
    if (meaning.kind == FIELD_RATIO && has_word(&words, "speedup efficiency accuracy"))
        meaning.kind = FIELD_RATE;
    if (meaning.kind == FIELD_RATE && is_unwanted(&words))
        meaning.kind = FIELD_RATIO;
    /* Either side may be on top. */
    if ((meaning.kind == FIELD_RATE || meaning.kind == FIELD_TIME) && !meaning.unit_text[0] &&
        has_word(&words, "ratio ratios") && !has_word(&words, "speedup efficiency accuracy"))
        meaning.kind = FIELD_RATIO;
    struct span last = words.count ? words.items[words.count - 1] : name;
    meaning.says_time = has_word(&words, time_words);
    meaning.is_limit = has_word(&words, limit_words);
    meaning.is_average = has_word(&words, average_words);
    meaning.counts_setting =
        meaning.kind == FIELD_COUNT &&
        (has_word(&words, setting_words) || (has_word(&words, "num number") && !has_word(&words, outcome_words)));
    meaning.is_plural = is_plural(last);
    return meaning;
}

struct meaning meaning_of_unit(struct span unit) {
    struct meaning meaning = meaning_of(span_of(""), unit);
    struct words words = split_words(unit);
    for (size_t index = 2; index < words.count && meaning.kind == FIELD_UNKNOWN; index++)
        if (is_listed(words.items[index - 1], "per")) /* `requests per second` */
            meaning.kind = kind_of_division(&words, index);
    if (meaning.kind == FIELD_RATE && is_unwanted(&words))
        meaning.kind = FIELD_RATIO;
    return meaning;
}

bool row_is_unwanted_rate(struct span name) {
    struct words words = split_words(name);
    return is_unwanted(&words) && (words.count == 1 || has_word(&words, "rate per s sec"));
}

/* As `99%` and `99.9%` are. */
static bool is_percentage(struct span name) {
    return name.length > 1 && span_ends(name, "%") &&
           consists_of(span_trim((struct span){name.bytes, name.length - 1}), "0123456789.");
}

/* There may be a million names, and most are ruled out without being split into words. */
static bool may_name_statistic(struct span name) {
    static const char starts[][4] = {"avg", "ave", "mea", "med", "min", "max", "pea", "std", "per"};
    for (size_t at = 0; at + 1 < name.length; at++) {
        char first = (char)(name.bytes[at] | 0x20), second = name.bytes[at + 1];
        if (second == '%' || (first == 'p' && is_digit(second)))
            return true;
        if (at + 2 == name.length || (first != 'a' && first != 'm' && first != 'p' && first != 's'))
            continue;
        const char start[4] = {first, (char)(second | 0x20), (char)(name.bytes[at + 2] | 0x20)};
        for (size_t index = 0; index < COUNT_OF(starts); index++)
            if (!memcmp(start, starts[index], sizeof start))
                return true;
    }
    return false;
}

/* `p5` alone may be a process, and `max_pool` is a step, so other words must say what it is a statistic of. */
bool name_is_statistic(struct span name, bool alone) {
    if (!may_name_statistic(name))
        return false;
    struct words words = split_words(name);
    size_t certain = 0, possible = 0;
    for (size_t index = 0; index < words.count; index++) {
        struct span word = words.items[index];
        bool is_percentile = (word.bytes[0] | 0x20) == 'p' && is_count(span_from(word, 1));
        possible += is_percentile;
        certain += is_listed(word, is_percentile ? percentile_words : summary_words);
    }
    if (!certain && !possible)
        return is_percentage(name);
    size_t others = 0;
    for (size_t index = 0; index < words.count; index++) {
        struct span word = words.items[index];
        struct unit unit;
        others += !is_listed(word, summary_words) && !is_listed(word, percentile_words) && !is_digit(word.bytes[0]) &&
                  (alone || !unit_parse(word, &unit));
    }
    return !others || (!alone && (has_word(&words, time_words) || has_word(&words, size_words)));
}

bool field_kind_takes_unit(enum field_kind kind, struct unit unit) {
    if (unit.dimension == DIMENSION_BYTES)
        return kind == FIELD_UNKNOWN || kind == FIELD_SIZE;
    return kind == FIELD_UNKNOWN || kind == FIELD_TIME || kind >= FIELD_INSTANT;
}
