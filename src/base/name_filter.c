#include "base/name_filter.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_FILTER_SIZE_LIMIT = 10000, NAME_FILTER_REPEAT_LIMIT = 1000, NAME_FILTER_DEPTH_LIMIT = 100 };

/* regcomp copies whatever is repeated, so repeats of repeats multiply. */
struct name_filter_part {
    double size;    /* in bytes, with every repeat written out */
    double repeats; /* of the byte that is copied most */
};

/* Returns the bracket's last character. */
static const char *name_filter_skip_bracket(const char *at) {
    at += at[1] == '^';
    at += at[1] == ']';
    while (at[1] && *++at != ']') {
        const char *end = *at == '[' && at[1] && strchr(":.=", at[1]) ? strstr(at + 2, (char[]){at[1], ']', 0}) : NULL;
        at = end ? end + 1 : at;
    }
    return at;
}

/* How many copies the operator at `*at` makes; moves to its last character. */
static double name_filter_copies(const char **at) {
    if (**at != '{')
        return 2;
    char *end;
    double copies = (double)strtoul(*at + 1, &end, 10);
    if (*end == ',') {
        double most = (double)strtoul(end + 1, &end, 10);
        copies = most > 0 ? most : copies + 1;
    }
    *at = *end == '}' ? end : *at;
    return fmax(copies, 2);
}

static struct name_filter_part name_filter_join(struct name_filter_part left, struct name_filter_part right) {
    return (struct name_filter_part){left.size + right.size, fmax(left.repeats, right.repeats)};
}

/* Leaves mistakes of syntax to regcomp. */
static int name_filter_check(const char *pattern, struct error *error) {
    struct name_filter_part groups[NAME_FILTER_DEPTH_LIMIT + 1] = {{0}}, last = {0};
    size_t depth = 0;
    for (const char *at = pattern; *at; at++) {
        if (strchr("*+?{", *at)) {
            double copies = name_filter_copies(&at);
            last = (struct name_filter_part){last.size * copies, last.repeats * copies};
        } else {
            groups[depth] = name_filter_join(groups[depth], last);
            last = (struct name_filter_part){1, 1};
            if (*at == '(' && depth == NAME_FILTER_DEPTH_LIMIT)
                return error_set(error, E2BIG, "a regex may have groups %d deep", NAME_FILTER_DEPTH_LIMIT);
            if (*at == '\\' && at[1] >= '1' && at[1] <= '9')
                return error_set(error, EINVAL, "a POSIX extended regex has no back-references such as \\%c", at[1]);
            if (*at == '(')
                groups[++depth] = (struct name_filter_part){0};
            else if (*at == ')' && depth)
                last = groups[depth--];
            else if (*at == '[')
                at = name_filter_skip_bracket(at);
            else if (*at == '\\' && at[1])
                at++;
        }
        double size = last.size;
        for (size_t i = 0; i <= depth; i++)
            size += groups[i].size;
        if (at - pattern >= NAME_FILTER_SIZE_LIMIT || size > NAME_FILTER_SIZE_LIMIT ||
            last.repeats > NAME_FILTER_REPEAT_LIMIT)
            return error_set(error, E2BIG,
                             "a regex may have %d bytes with its repeats written out, and repeat a part %d times",
                             NAME_FILTER_SIZE_LIMIT, NAME_FILTER_REPEAT_LIMIT);
    }
    return 0;
}

int name_filter_compile(regex_t *regex, const char *pattern, struct error *error) {
    int status = name_filter_check(pattern, error);
    int code = status ? 0 : regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (!code)
        return status;
    char cause[128];
    regerror(code, regex, cause, sizeof cause);
    return error_set(error, EINVAL, "'%s' is not a POSIX extended regex: %s", pattern, cause);
}

int name_filter_add(void *field, const char *const *values, struct error *error) {
    regex_t regex;
    int status = name_filter_compile(&regex, values[0], error);
    if (status < 0)
        return status;
    regfree(&regex);
    char *filter = field;
    size_t length = strlen(filter), room = NAME_FILTER_LIST_SIZE - length;
    if ((size_t)snprintf(filter + length, room, "%s(%s)", length ? "|" : "", values[0]) >= room)
        return error_set(error, E2BIG, "the expressions may have %d bytes in all", NAME_FILTER_LIST_SIZE);
    return 0;
}
