#include "scan/advice.h"

#include "scan/general/pair_line.h"
#include "scan/meaning.h"

enum { LINES_EXAMINED = 2000, LINE_SHOWN = 160, KEYWORD_LIMIT = 40 };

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

/* A number in running text, such as `took 12 ms` or `time: 0.25`. */
struct mention {
    struct span keyword;
    char mark; /* the last colon or equals sign before the number, or 0 */
    bool has_unit;
    bool has_other_word; /* one that is no unit follows the number */
    struct span lead;    /* the word before a keyword that says nothing itself, as `in` does */
};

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

static size_t count_times(struct span line) {
    size_t count = 0;
    for (size_t at = 1; at < line.length; at++) {
        struct span after = span_from(line, at);
        span_skip(&after, " ");
        struct unit unit;
        count += is_digit(line.bytes[at - 1]) &&
                 unit_parse((struct span){after.bytes, count_leading(after, is_letter)}, &unit) &&
                 unit.dimension == DIMENSION_TIME && unit.factor == 1;
    }
    return count;
}

/* The first that follows a word such as `time` or `median`, or else the only one with a unit of time. */
static struct mention find_mention(struct span line) {
    struct mention found = {0};
    for (struct span rest = line; rest.length;) {
        struct span keyword = {rest.bytes, count_leading(rest, is_in_keyword)};
        rest = span_from(rest, keyword.length ? keyword.length : 1);
        size_t gap = count_leading(rest, is_in_gap);
        struct span after = span_from(rest, gap), number = {after.bytes, count_leading(after, is_in_number)};
        if (!keyword.length || keyword.length > KEYWORD_LIMIT || !gap || !number.length || !is_digit(number.bytes[0]) ||
            (keyword.bytes > line.bytes && is_digit(keyword.bytes[-1])))
            continue;
        after = span_from(after, number.length);
        bool ends = !after.length || is_blank(after.bytes[0]);
        span_skip(&after, " ");
        struct span word = {after.bytes, count_leading(after, is_letter)};
        struct unit unit;
        bool has_unit = unit_parse(word, &unit) && unit.dimension == DIMENSION_TIME && unit.factor == 1;
        struct meaning meaning = meaning_of(keyword, (struct span){0});
        struct mention mention = {keyword, 0, has_unit, word.length && !unit_parse(word, &unit), {0}};
        for (size_t at = 0; at < gap; at++)
            if (!is_blank(rest.bytes[at]))
                mention.mark = rest.bytes[at];
        if (meaning.says_time ? has_unit || ends : has_unit && meaning.is_average)
            return mention;
        if (has_unit && !found.has_unit) {
            found = mention;
            for (struct span before = span_between(line.bytes, keyword.bytes), lead;
                 (lead = span_take_word(&before)).length;)
                found.lead = lead;
        }
    }
    return found.has_unit && count_times(line) == 1 ? found : (struct mention){0};
}

/* As in `Thu Jun 30 22:43:40 UTC 2022`. */
static bool ends_in_year(struct span line) {
    struct pair_line pair = pair_line_split(line);
    return !pair.is_assigned && pair.value.length == 4 && count_leading(pair.value, is_digit) == 4 &&
           (span_starts(pair.value, "19") || span_starts(pair.value, "20"));
}

/* A line, and its number from 1. */
struct place {
    struct span line;
    uint64_t number;
};

struct survey {
    struct place first[PAIR_KIND_COUNT], mention;
    size_t counts[PAIR_KIND_COUNT], dates;
    struct mention example;
    bool has_other_form; /* the example's keyword also follows another word, as it may in a summary */
};

static struct survey survey_lines(struct span head) {
    struct survey survey = {0};
    for (struct place place = {0}; place.number++ < LINES_EXAMINED && span_take_line(&head, &place.line);) {
        enum pair_kind kind = pair_line_classify(place.line);
        if (!survey.counts[kind]++)
            survey.first[kind] = place;
        survey.dates += kind == PAIR_MESSAGE && ends_in_year(place.line);
        struct mention mention = find_mention(place.line);
        if (!survey.mention.number && mention.keyword.length) {
            survey.mention = place;
            survey.example = mention;
        }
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

/* The value takes all of its word, a unit, and a duration's further parts, so that what cannot be read is a bad line.
 * The mark before it is the example's, since a summary often has the same keyword with another. */
static void suggest_mention(struct text *out, struct mention mention) {
    const char *gap = mention.mark == '=' ? "[:\\s]*=\\s*" : mention.mark == ':' ? "\\s*:[:\\s]*" : "\\s+";
    char pattern[256];
    snprintf(pattern, sizeof pattern,
             "\\b(?<name>%.*s)%s(?<value>[-+.]?\\d(?:[^][\\s.,:;/|()\"]|[.,:/]\\d|\\.[eE]%s)*)",
             SPAN_SHOWN(mention.keyword), gap, mention.has_other_word ? "" : "|(?<=\\d) +(?=\\pL)| (?=[\\d.]+ ?[hms])");
    advice_add_option(out, "--pattern", span_of(pattern));
}

static void suggest_pairs(struct text *out, const char *file_name, const struct survey *survey) {
    if (survey->dates * 2 > survey->counts[PAIR_MESSAGE])
        return;
    advice_start(out, file_name);
    advice_add_option(out, "--as", span_of("pairs"));
}

/* The first column names the row, and the last is the value. */
static void suggest_columns(struct text *out) {
    advice_add_option(out, "--pattern", span_of("^\\s*(?<name>[^\\s,;|]+).*[\\s,;|](?<value>[-+.\\de]+)\\s*$"));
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
    if (span_starts(head, "<?xml")) {
        text_add(out, "an XML document of an unknown kind begins");
        return 1;
    }
    struct survey survey = survey_lines(head);
    size_t *counts = survey.counts, pairs = counts[PAIR_PLAIN] + counts[PAIR_TIMED];
    uint64_t number = 0;
    if (counts[PAIR_CELLS] > pairs && counts[PAIR_CELLS] * 2 > counts[PAIR_NONE] && !survey.mention.number) {
        number =
            show_line(out, "this line has several numbers and no header that names them, so the last is only a guess",
                      survey.first[PAIR_CELLS]);
        advice_start(out, file_name);
        suggest_columns(out);
    } else if (survey.mention.number) {
        number = show_line(out, "this line has a time, but is not just a name and a value", survey.mention);
        if (!survey.has_other_form) {
            advice_start(out, file_name);
            suggest_mention(out, survey.example);
        }
    } else if (counts[PAIR_MESSAGE] > counts[PAIR_NONE]) {
        number = show_line(out, "this line ends in a number, but the rest is no name", survey.first[PAIR_MESSAGE]);
        suggest_pairs(out, file_name, &survey);
    } else if (counts[PAIR_NONE]) {
        number = show_line(out, "too many lines are not a name and a value, like this one", survey.first[PAIR_NONE]);
        if (pairs * 2 >= counts[PAIR_NONE]) {
            suggest_pairs(out, file_name, &survey);
        } else {
            text_add(out, "; a pattern is like '(?<name>\\w+) took (?<value>\\S+)'");
        }
    }
    return number;
}
