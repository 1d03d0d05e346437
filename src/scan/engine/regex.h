/* Users' regular expressions: PCRE2, compiled to machine code, with a limit on backtracking. */
#ifndef STINT_SCAN_ENGINE_REGEX_H
#define STINT_SCAN_ENGINE_REGEX_H

#include "base/error.h"
#include "scan/engine/filter.h"

enum { REGEX_GROUP_LIMIT = 255 };

struct regex;

struct regex_group {
    const char *name;
    uint32_t number;
};

/* `option` names where the pattern came from, such as "--section", for messages. `(?<value>)` matches any value. */
int regex_compile(struct regex **regex, const char *pattern, const char *option, struct error *error);
void regex_free(struct regex *regex);

/* The named groups, in the order in which they stand in the pattern. A name that recurs is listed once. */
const struct regex_group *regex_groups(const struct regex *regex, size_t *count);
/* An index into those, or -1. */
int regex_find_group(const struct regex *regex, const char *name);

/* Lets through `filter` every line that the regex could match. The regex must outlive the filter. */
void regex_add_to_filter(const struct regex *regex, struct filter *filter);

/* What one thread needs to match any regex. */
struct matcher {
    const size_t *offsets; /* of the last match: where each group starts and ends, or SIZE_MAX */
    const char *line;
    uint32_t count;
    bool only_ascii; /* set by a caller who knows that of its lines, for speed */
    struct pcre2_real_match_data_8 *data;
    struct pcre2_real_match_context_8 *context;
    struct pcre2_real_jit_stack_8 *stack;
};

struct matcher *matcher_new(void);
void matcher_free(struct matcher *matcher);

/* Returns 1 for a match, 0 for none, or a negative errno past the limit on backtracking. */
int regex_match(const struct regex *regex, struct matcher *matcher, struct span line, struct error *error);
/* Of the last match: the text of the group with that index in regex_groups; absent if it took no part. */
struct span regex_group_text(const struct regex *regex, const struct matcher *matcher, size_t index);
/* The same for the group called `name`, if there is one. */
struct span regex_name_text(const struct regex *regex, const struct matcher *matcher);
/* Of the last match: the text of group `number`, named or not, where 0 is the whole match. */
static inline struct span matcher_text(const struct matcher *matcher, uint32_t number) {
    const size_t *offsets = matcher->offsets + 2 * number;
    if (number >= matcher->count || offsets[0] == SIZE_MAX)
        return (struct span){0};
    return span_between(matcher->line + offsets[0], matcher->line + offsets[1]);
}

#endif
