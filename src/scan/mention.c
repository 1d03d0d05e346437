#include "scan/mention.h"

#include "scan/engine/regex.h"
#include "scan/meaning.h"

#include <stdio.h>

enum { KEYWORD_LIMIT = 40 };

/* A plain number above this is more likely a clock's reading, a size or an id. */
#define LARGEST_PLAIN_DURATION 1e8

static size_t count_leading(struct span text, bool (*belongs)(char)) {
    size_t count = 0;
    while (count < text.length && belongs(text.bytes[count]))
        count++;
    return count;
}

static bool is_in_keyword(char character) {
    return is_letter(character) || character == '_';
}

static bool is_in_gap(char character) {
    return is_blank(character) || character == ':' || character == '=';
}

static bool is_in_number(char character) {
    return is_digit(character) || character == '.';
}

static struct span next_word(struct span text) {
    text = span_from(text, count_leading(text, is_blank));
    return (struct span){text.bytes, count_leading(text, is_letter)};
}

/* Whether a unit comes next, and not the next key, as in `Avg: 536 Min: 5`. */
static bool starts_with_unit(struct span text, struct unit *unit) {
    struct span word = next_word(text), after = span_between(span_end(word), span_end(text));
    bool is_key =
        word.bytes > text.bytes && (span_starts(after, ":") || span_starts(after, "=") || span_starts(after, "_"));
    return !is_key && unit_parse(word, unit);
}

/* A lone m, h or d is as often something else, and so is the s of `1000s of`. */
static bool starts_with_time_unit(struct span text) {
    struct span word = next_word(text);
    struct unit unit;
    return word.bytes <= text.bytes + 1 && starts_with_unit(text, &unit) && unit.dimension == DIMENSION_TIME &&
           (unit.factor == 1 || word.length > 1) && !span_is(word, "milli") && !span_starts(text, "s of ");
}

static size_t count_times(struct span line) {
    size_t count = 0;
    const char *part_end = NULL; /* a duration's next part is no time of its own */
    for (size_t at = 1; at < line.length; at++) {
        struct span after = span_from(line, at), word = next_word(after);
        if (!is_digit(line.bytes[at - 1]) || !starts_with_time_unit(after))
            continue;
        struct unit unit;
        count += !part_end || after.bytes > part_end + strlen(", and 59.999");
        part_end = unit_parse(word, &unit) && unit.factor > 1 ? span_end(word) : NULL;
    }
    return count;
}

static bool introduces_time(struct span keyword) {
    return span_is(keyword, "in") || span_is(keyword, "after") || span_is(keyword, "for") ||
           span_is(keyword, "takes") || span_is(keyword, "taken") || span_is(keyword, "is") || span_is(keyword, "was");
}

/* `rest` follows the mention's keyword. */
static bool read_mention(struct span rest, struct mention *mention) {
    size_t gap = count_leading(rest, is_in_gap);
    struct span after = span_from(rest, gap), number = {after.bytes, count_leading(after, is_in_number)};
    if (!gap || !number.length || !is_digit(number.bytes[0]))
        return false;
    for (size_t at = 0; at < gap; at++)
        if (!is_blank(rest.bytes[at]))
            mention->mark = rest.bytes[at];
    after = span_from(after, number.length);
    struct span word = next_word(after);
    mention->has_other_word = word.length && !starts_with_unit(after, &(struct unit){0});
    struct meaning meaning = meaning_of(mention->keyword, (struct span){0});
    mention->is_named = meaning.says_time || meaning.is_average;
    if (starts_with_time_unit(after))
        return mention->is_named || mention->mark || span_find(number, ".") || introduces_time(mention->keyword);
    bool is_in_row = word.bytes < span_end(after) && is_digit(word.bytes[0]);
    return (meaning.says_time || meaning.stem[0]) && meaning.kind == FIELD_TIME && !is_in_row &&
           (!after.length || is_blank(after.bytes[0])) &&
           (mention->mark || span_find(number, ".") || span_is(mention->keyword, "took"));
}

bool mention_take(struct span line, struct span *rest, struct mention *mention) {
    while (rest->length) {
        struct span keyword = {rest->bytes, count_leading(*rest, is_in_keyword)};
        *rest = span_from(*rest, keyword.length ? keyword.length : 1);
        *mention = (struct mention){.keyword = keyword};
        if (!keyword.length || keyword.length > KEYWORD_LIMIT ||
            (keyword.bytes > line.bytes && is_digit(keyword.bytes[-1])) || !read_mention(*rest, mention))
            continue;
        for (struct span before = span_between(line.bytes, keyword.bytes), lead;
             !mention->is_named && (lead = span_take_word(&before)).length;)
            mention->lead = lead;
        return true;
    }
    return false;
}

struct mention mention_find(struct span line) {
    struct mention first = {0}, mention;
    for (struct span rest = line; mention_take(line, &rest, &mention);) {
        if (mention.is_named)
            return mention;
        first = first.keyword.length ? first : mention;
    }
    return first.keyword.length && count_times(line) <= 1 ? first : (struct mention){0};
}

/* What the values so far have had. */
struct trial {
    unsigned dimensions;       /* a bit for each */
    bool needs_mark, has_mark; /* a value such as 1,250, and one that settles what the comma is */
};

/* `after` is the rest of the value's line. */
static bool is_duration(struct trial *trial, struct span text, struct span after) {
    struct value value;
    enum value_status status = value_parse(text, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &value);
    if ((status != VALUE_OK && status != VALUE_AMBIGUOUS) || value.may_be_hours || span_starts(after, ":"))
        return false;
    trial->dimensions |= 1U << value.dimension;
    trial->needs_mark |= status == VALUE_AMBIGUOUS;
    trial->has_mark |= value_evident_mark(text) != MARK_UNKNOWN;
    if (value.dimension == DIMENSION_NONE)
        return value.number >= 0 && value.number < LARGEST_PLAIN_DURATION &&
               !starts_with_unit(after, &(struct unit){0});
    return value.dimension == DIMENSION_TIME;
}

bool pattern_reads_durations(const char *pattern, struct span text) {
    struct error ignored;
    struct regex *regex = NULL;
    struct matcher *matcher = matcher_new();
    bool reads = matcher && regex_compile(&regex, pattern, "--pattern", &ignored) == 0;
    struct trial trial = {0};
    const char *last_newline = memrchr(text.bytes, '\n', text.length); /* what follows it may be cut */
    text = last_newline ? span_between(text.bytes, last_newline) : text;
    for (struct span line; reads && span_take_line(&text, &line);) {
        int matched = regex_match(regex, matcher, line, &ignored);
        struct span value =
            matched > 0 ? regex_group_text(regex, matcher, (size_t)regex_find_group(regex, "value")) : line;
        reads = !matched || (matched > 0 && is_duration(&trial, value, span_between(span_end(value), span_end(line))));
    }
    regex_free(regex);
    matcher_free(matcher);
    return reads && __builtin_popcount(trial.dimensions) == 1 && (trial.has_mark || !trial.needs_mark);
}

/* The mark before the value is the example's, since a summary often has the same keyword with another. */
static void write_pattern(char *pattern, const struct mention *mention, struct span lead) {
    const char *gap = mention->mark == '=' ? "\\s*=\\s*" : mention->mark == ':' ? "\\s*:\\s*" : "\\s+";
    snprintf(pattern, MENTION_PATTERN_SIZE, "\\b%.*s%s(?<name>%.*s)%s(?<value>%s)", SPAN_SHOWN(lead),
             lead.length ? "\\s+" : "", SPAN_SHOWN(mention->keyword), gap, mention->has_other_word ? "\\d\\S*" : "");
}

bool mention_make_pattern(const struct mention *mention, struct span text, char pattern[MENTION_PATTERN_SIZE]) {
    write_pattern(pattern, mention, (struct span){0});
    if (pattern_reads_durations(pattern, text))
        return true;
    struct span lead = mention->lead;
    if (!lead.length || lead.length > KEYWORD_LIMIT || count_leading(lead, is_in_keyword) < lead.length)
        return false;
    write_pattern(pattern, mention, lead);
    return pattern_reads_durations(pattern, text);
}
