#include "scan/advice.h"

#include "scan/general/pair_evidence.h"
#include "scan/mention.h"

enum { LINES_EXAMINED = 2000, LINE_SHOWN = 160, CHOICE_SHOWN = 32 };

static void add_shell_word(struct text *out, struct span word) {
    bool plain = word.length;
    for (size_t at = 0; at < word.length; at++)
        plain &= is_letter(word.bytes[at]) || is_digit(word.bytes[at]) || strchr("_-./,:=+@%", word.bytes[at]);
    text_add(out, plain ? " " : " '");
    for (size_t at = 0; at < word.length; at++)
        if (word.bytes[at] == '\'')
            text_add(out, "'\\''");
        else
            text_add_char(out, word.bytes[at]);
    text_add(out, plain ? "" : "'");
}

void advice_start(struct text *out, const char *file_name) {
    text_add(out, "; try: stint scan");
    if (strcmp(file_name, "standard input") != 0)
        add_shell_word(out, span_of(file_name));
}

void advice_add_option(struct text *out, const char *option, struct span value) {
    text_printf(out, " %s", option);
    add_shell_word(out, value);
}

void other_choices_add(struct other_choices *others, struct span name) {
    for (size_t index = 0; index < others->count; index++)
        if (span_equal(others->items[index], name))
            return;
    if (others->count < OTHER_CHOICE_LIMIT && name.length <= CHOICE_SHOWN)
        others->items[others->count++] = name;
    else
        others->has_more = true;
}

void advice_name_choices(struct text *out, struct span chosen, const struct other_choices *others) {
    if (others->count)
        text_printf(out, "; '%.*s' is one choice, beside", SPAN_SHOWN(chosen));
    for (size_t index = 0; index < others->count; index++)
        text_printf(out, "%s '%.*s'", index ? "," : "", SPAN_SHOWN(others->items[index]));
    text_add(out, others->count && others->has_more ? " and more" : "");
}

/* A line, and its number from 1. */
struct place {
    struct span line;
    uint64_t number;
};

struct survey {
    struct place first[PAIR_KIND_COUNT], mention;
    size_t counts[PAIR_KIND_COUNT];
    struct mention example;
    struct other_choices others;
    bool has_other_form; /* the example's keyword also follows another word, as it may in a summary */
};

static struct survey survey_lines(struct span head) {
    struct survey survey = {0};
    for (struct place place = {0}; place.number++ < LINES_EXAMINED && span_take_line(&head, &place.line);) {
        enum pair_kind kind = pair_line_classify(place.line);
        if (!survey.counts[kind]++)
            survey.first[kind] = place;
        struct mention mention = mention_find(place.line);
        if (!survey.mention.number && mention.keyword.length) {
            survey.mention = place;
            survey.example = mention;
        }
        struct mention other;
        for (struct span rest = place.line; survey.mention.number && mention_take(place.line, &rest, &other);)
            if (!span_equal(other.keyword, survey.example.keyword))
                other_choices_add(&survey.others, other.keyword);
        if (mention.lead.length && survey.example.lead.length && span_equal(mention.keyword, survey.example.keyword))
            survey.has_other_form |= is_letter(mention.lead.bytes[0]) && !span_equal(mention.lead, survey.example.lead);
    }
    return survey;
}

static uint64_t show_line(struct text *out, const char *why, struct place place) {
    struct span line = span_trim(place.line);
    size_t shown = line.length < LINE_SHOWN ? line.length : LINE_SHOWN;
    text_printf(out, "%s: %.*s%s", why, (int)shown, line.bytes, shown < line.length ? "..." : "");
    return place.number;
}

static void suggest_mention(struct text *out, const char *file_name, const struct survey *survey, struct span head) {
    char pattern[MENTION_PATTERN_SIZE];
    if (survey->has_other_form || !mention_make_pattern(&survey->example, head, pattern))
        return;
    advice_name_choices(out, survey->example.keyword, &survey->others);
    advice_start(out, file_name);
    advice_add_option(out, "--pattern", span_of(pattern));
}

static const char first_and_last_column[] = "^\\s*(?<name>[^\\s,;|#]+).*[\\s,;|](?<value>[-+.\\de]+)\\s*$";
static const char words_and_last_time[] = "(?<name>\\pL[\\pL ]*?)[:= ]+(?<value>)(?<=s)$";

static void suggest_pattern(struct text *out, const char *file_name, const char *pattern, struct span head) {
    if (!pattern_reads_durations(pattern, head))
        return;
    advice_start(out, file_name);
    advice_add_option(out, "--pattern", span_of(pattern));
}

/* The line above the first pair, where all pairs are indented below lines that are not. Otherwise its number is 0. */
static struct place find_heading(struct span head) {
    struct place heading = {0};
    bool has_pairs = false;
    for (struct place place = {0}; place.number++ < LINES_EXAMINED && span_take_line(&head, &place.line);) {
        enum pair_kind kind = pair_line_classify(place.line);
        if (kind == PAIR_BLANK)
            continue;
        if (is_blank(place.line.bytes[0]) != (kind >= PAIR_PLAIN))
            return (struct place){0};
        has_pairs |= kind >= PAIR_PLAIN;
        heading = has_pairs ? heading : place;
    }
    return has_pairs ? heading : (struct place){0};
}

/* Its lines start with the seconds so far, to nine decimals in a field of 16. */
static bool is_perf_interval_report(struct span head) {
    struct span line = {0};
    while (span_take_line(&head, &line) && (!line.length || line.bytes[0] == '#')) {
    }
    size_t digits = 0;
    while (7 + digits < line.length && is_digit(line.bytes[7 + digits]))
        digits++;
    return digits == 9 && line.length > 32 && line.bytes[0] == ' ' && is_digit(line.bytes[5]) && line.bytes[6] == '.';
}

static bool starts_json_array(struct span head) {
    bool is_array = span_skip(&head, "[");
    while (head.length && strchr(" \t\r\n", head.bytes[0]))
        head = span_from(head, 1);
    return is_array && span_starts(head, "{");
}

uint64_t advice_for_text(struct text *out, const char *file_name, struct span head) {
    if (starts_json_array(head)) {
        text_add(out, "an array of JSON objects begins, and `jq -c '.[]'` turns it into a record on each line");
        return 1;
    }
    if (span_find(head, "Time (mean \u00b1 \u03c3):")) {
        text_add(out, "it is hyperfine's summary, which lacks the runs; its --export-json FILE has them");
        return 1;
    }
    if (is_perf_interval_report(head)) {
        text_add(out,
                 "are the intervals of perf stat -I, which are not read; without -I it gives the totals, which are");
        return 1;
    }
    if (span_starts(head, "<?xml")) {
        text_add(out, "an XML document of an unknown kind begins");
        return 1;
    }
    struct survey survey = survey_lines(head);
    size_t *counts = survey.counts, pairs = counts[PAIR_PLAIN] + counts[PAIR_MEASURED] + counts[PAIR_TIMED];
    size_t others = counts[PAIR_NONE] + counts[PAIR_SETTING];
    struct place heading = pairs >= others ? find_heading(head) : (struct place){0};
    uint64_t number = 0;
    if (survey.mention.number) {
        number = show_line(out, "this line has a time, but is not just a name and a value", survey.mention);
        suggest_mention(out, file_name, &survey, head);
    } else if (heading.number) {
        number = show_line(out, "this line seems to head a block of numbers", heading);
        advice_start(out, file_name);
        advice_add_option(out, "--as", span_of("pairs"));
        advice_add_option(out, "--section", span_of("^(?<name>\\S.*)"));
    } else if (counts[PAIR_CELLS] > pairs && counts[PAIR_CELLS] * 2 > others) {
        number =
            show_line(out, "this line has several numbers and no header that names them, so the last is only a guess",
                      survey.first[PAIR_CELLS]);
        if (counts[PAIR_CELLS] > 4 * others)
            suggest_pattern(out, file_name, first_and_last_column, head);
    } else if (counts[PAIR_MESSAGE] > others) {
        number = show_line(out, "this line ends in a number, but the rest is no name", survey.first[PAIR_MESSAGE]);
        suggest_pattern(out, file_name, words_and_last_time, head);
    } else if (others) {
        enum pair_kind kind = counts[PAIR_SETTING] > counts[PAIR_NONE] ? PAIR_SETTING : PAIR_NONE;
        number = show_line(out, "too many lines are not a name and a value, like this one", survey.first[kind]);
        if (pairs >= others + counts[PAIR_MESSAGE] + counts[PAIR_CELLS]) {
            advice_start(out, file_name);
            advice_add_option(out, "--as", span_of("pairs"));
        } else {
            text_add(out, "; a pattern is like '(?<name>\\w+) took (?<value>)'");
        }
    }
    return number;
}
