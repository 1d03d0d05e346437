#include "scan/engine/regex.h"

#include "base/memory.h"
#include "base/text.h"
#include "libraries.h"
#include "scan/engine/regex_literal.h"
#include "scan/words.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { BACKTRACK_LIMIT = 50000000, FIRST_STACK_SIZE = 32 << 10, STACK_LIMIT = 8 << 20 };

struct code {
    struct pcre2_real_code_8 *compiled;
    bool native;
};

struct regex {
    const char *option;
    struct code unicode;
    struct code bytes; /* much faster, and the same on ASCII; absent unless the pattern is ASCII too */
    ARRAY(struct regex_group) groups;
    ARRAY(struct regex_group) twins; /* later groups with the name of an earlier one */
    int name_group;                  /* or -1 */
    struct filter literals;
    struct pool pool;
};

const struct regex_group *regex_groups(const struct regex *regex, size_t *count) {
    *count = regex->groups.count;
    return regex->groups.items;
}

int regex_find_group(const struct regex *regex, const char *name) {
    for (size_t index = 0; index < regex->groups.count; index++)
        if (strcmp(regex->groups.items[index].name, name) == 0)
            return (int)index;
    return -1;
}

void regex_add_to_filter(const struct regex *regex, struct filter *filter) {
    filter->passes_all |= regex->literals.passes_all;
    for (size_t index = 0; index < regex->literals.count; index++)
        filter_add(filter, regex->literals.literals[index].text);
}

struct span regex_name_text(const struct regex *regex, const struct matcher *matcher) {
    return regex->name_group < 0 ? (struct span){0} : regex_group_text(regex, matcher, (size_t)regex->name_group);
}

struct span regex_group_text(const struct regex *regex, const struct matcher *matcher, size_t index) {
    const struct regex_group *group = &regex->groups.items[index];
    struct span text = matcher_text(matcher, group->number);
    for (size_t twin = 0; !text.bytes && twin < regex->twins.count; twin++)
        if (strcmp(regex->twins.items[twin].name, group->name) == 0)
            text = matcher_text(matcher, regex->twins.items[twin].number);
    return text;
}

#if HAVE_PCRE2
#include <pcre2.h>

static bool is_ascii(struct span text) {
    uint64_t bits = 0;
    for (; text.length >= sizeof bits; text = span_from(text, sizeof bits))
        bits |= word_at(text.bytes);
    for (size_t at = 0; at < text.length; at++)
        bits |= (uint8_t)text.bytes[at];
    return !(bits & EACH_BYTE(0x80));
}

static struct code compile(const char *pattern, uint32_t options, int *failure, PCRE2_SIZE *offset) {
    /* A line holds no LF, so .* may leap to its end without looking. A verb such as (*ANY) names other line ends. */
    if (!span_starts(span_of(pattern), "(*"))
        options |= PCRE2_DOTALL;
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options | PCRE2_DUPNAMES, failure, offset, NULL);
    return (struct code){compiled, compiled && pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE) == 0};
}

static bool list_groups(struct regex *regex, uint32_t group_count) {
    uint32_t name_count, entry_size;
    PCRE2_SPTR table;
    pcre2_pattern_info(regex->unicode.compiled, PCRE2_INFO_NAMECOUNT, &name_count);
    pcre2_pattern_info(regex->unicode.compiled, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(regex->unicode.compiled, PCRE2_INFO_NAMETABLE, &table);
    for (uint32_t number = 1; number <= group_count; number++)
        for (PCRE2_SPTR entry = table; entry < table + name_count * entry_size; entry += entry_size) {
            if ((uint32_t)(entry[0] << 8 | entry[1]) != number)
                continue;
            struct regex_group group = {(const char *)entry + 2, number};
            bool twin = regex_find_group(regex, group.name) >= 0;
            if (!(twin ? ARRAY_PUSH(&regex->twins, group) : ARRAY_PUSH(&regex->groups, group)))
                return false;
        }
    return true;
}

/* A value takes all of its word, so that one which cannot be read is a bad line, and is never cut short. */
static const char any_value[] =
    "[-+.]?\\d(?:[^][\\s.,:;|()\"]|[.,:]\\d|\\.[eE]"
    "|(?<=\\d)[ ]+(?=\\pL)"                                                            /* a unit that stands apart */
    "|,?[ ](?:and[ ])?(?=[\\d.]+[ ]?(?:[dhms]s?(?!\\pL)|day|hour|hr|mi[ln]|sec|:\\d))" /* a duration's next part */
    ")*(?:[ ]*[[(][mun]?s(?:ec(?:ond)?s?)?[])])?";                                     /* a unit in brackets */

/* Puts any_value into each empty group `value`. NULL when memory is short. */
static const char *fill_value_groups(struct pool *pool, const char *pattern) {
    for (const char *empty; pattern && (empty = strstr(pattern, "(?<value>)"));) {
        size_t size = strlen(pattern) + sizeof any_value;
        const char *closing = empty + strlen("(?<value>");
        char *filled = pool_allocate(pool, size);
        if (filled)
            snprintf(filled, size, "%.*s%s%s", (int)(closing - pattern), pattern, any_value, closing);
        pattern = filled;
    }
    return pattern;
}

static int prepare(struct regex *regex, const char *written, struct error *error) {
    const char *pattern = fill_value_groups(&regex->pool, written);
    if (!pattern)
        return error_no_memory(error);
    int failure;
    PCRE2_SIZE offset;
    regex->unicode = compile(pattern, PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF, &failure, &offset);
    if (!regex->unicode.compiled) {
        PCRE2_UCHAR reason[200];
        if (pattern != written) /* for the place in what the user wrote */
            pcre2_code_free(compile(written, PCRE2_UTF, &failure, &offset).compiled);
        pcre2_get_error_message(failure, reason, sizeof reason);
        return error_set(error, EINVAL, "%s: bad regex '%.400s': %s, at character %zu; the syntax is PCRE2's",
                         regex->option, written, (const char *)reason, offset);
    }
    if (is_ascii(span_of(pattern)))
        regex->bytes = compile(pattern, PCRE2_NEVER_UTF, &failure, &offset);
    uint32_t group_count;
    pcre2_pattern_info(regex->unicode.compiled, PCRE2_INFO_CAPTURECOUNT, &group_count);
    if (group_count > REGEX_GROUP_LIMIT)
        return error_set(error, E2BIG, "%s: the regex has over %d groups; write (?:...) for those that only group",
                         regex->option, REGEX_GROUP_LIMIT);
    char *literals = pool_allocate(&regex->pool, strlen(pattern) + 1);
    if (!literals || !list_groups(regex, group_count))
        return error_no_memory(error);
    regex->name_group = regex_find_group(regex, "name");
    regex_find_literals(pattern, literals, &regex->literals);
    return 0;
}

int regex_compile(struct regex **regex, const char *pattern, const char *option, struct error *error) {
    *regex = calloc(1, sizeof **regex);
    if (!*regex)
        return error_no_memory(error);
    (*regex)->option = option;
    int status = prepare(*regex, pattern, error);
    if (status < 0) {
        regex_free(*regex);
        *regex = NULL;
    }
    return status;
}

void regex_free(struct regex *regex) {
    if (!regex)
        return;
    pcre2_code_free(regex->unicode.compiled);
    pcre2_code_free(regex->bytes.compiled);
    free(regex->groups.items);
    free(regex->twins.items);
    pool_free(&regex->pool);
    free(regex);
}

struct matcher *matcher_new(void) {
    struct matcher *matcher = calloc(1, sizeof *matcher);
    if (!matcher)
        return NULL;
    matcher->data = pcre2_match_data_create(REGEX_GROUP_LIMIT + 1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    if (!matcher->data || !matcher->context) {
        matcher_free(matcher);
        return NULL;
    }
    matcher->offsets = pcre2_get_ovector_pointer(matcher->data);
    matcher->stack = pcre2_jit_stack_create(FIRST_STACK_SIZE, STACK_LIMIT, NULL); /* NULL means a small default */
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    pcre2_set_match_limit(matcher->context, BACKTRACK_LIMIT);
    pcre2_set_heap_limit(matcher->context, STACK_LIMIT >> 10);
    return matcher;
}

void matcher_free(struct matcher *matcher) {
    if (!matcher)
        return;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    free(matcher);
}

int regex_match(const struct regex *regex, struct matcher *matcher, struct span line, struct error *error) {
    /* In a line that is not UTF-8, \S+ must take the stray bytes too, or a name would be cut short unnoticed. */
    bool as_bytes =
        regex->bytes.compiled && (matcher->only_ascii || is_ascii(line) || !utf8_is_valid(line.bytes, line.length));
    const struct code *code = as_bytes ? &regex->bytes : &regex->unicode;
    int result = (code->native ? pcre2_jit_match : pcre2_match)(code->compiled, (PCRE2_SPTR)line.bytes, line.length, 0,
                                                                0, matcher->data, matcher->context);
    matcher->line = line.bytes;
    matcher->count = result > 0 ? (uint32_t)result : 0;
    if (result > 0 || result == PCRE2_ERROR_NOMATCH)
        return result > 0;
    return error_set(error, E2BIG,
                     "%s: the regex passed the limit on backtracking; avoid a repeat inside a repeat, such as (a+)+",
                     regex->option);
}
#else
/* With no regex, nothing is ever matched. */
int regex_compile(struct regex **regex, const char *pattern, const char *option, struct error *error) {
    *regex = NULL;
    return error_set(error, ENOTSUP, "%s: '%.400s' is a regex, and " LACKS_PCRE2, option, pattern);
}

void regex_free(struct regex *regex) {
    free(regex);
}

struct matcher *matcher_new(void) {
    return calloc(1, sizeof(struct matcher));
}

void matcher_free(struct matcher *matcher) {
    free(matcher);
}

int regex_match(const struct regex *regex, struct matcher *matcher, struct span line, struct error *error) {
    (void)regex, (void)matcher, (void)line;
    return error_set(error, ENOTSUP, LACKS_PCRE2);
}
#endif
