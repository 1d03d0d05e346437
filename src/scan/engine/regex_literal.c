#include "scan/engine/regex_literal.h"

/* Inline options, verbs, comments and quoting change what the rest of a pattern means. */
static bool is_plain(const char *pattern) {
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '\\' && at[1]) {
            if (strchr("QEc", *++at))
                return false;
        } else if (at[0] == '(' && (at[1] == '*' || (at[1] == '?' && !strchr(":<'P=!>|", at[2])))) {
            return false;
        }
    }
    return true;
}

/* Each takes a pointer to the start of its part, and returns one to just after it. */
static const char *skip_class(const char *at) {
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        size_t name = at[0] == '[' && at[1] == ':' ? strspn(at + 2, "^abcdefghijklmnopqrstuvwxyz") : 0;
        if (name && strncmp(at + 2 + name, ":]", 2) == 0)
            at += name + 3;
        else if (at[0] == '\\' && at[1])
            at++;
    }
    return at + (*at != 0);
}

static const char *skip_group(const char *at) {
    for (at++; *at && *at != ')';)
        at = *at == '(' ? skip_group(at) : *at == '[' ? skip_class(at) : at + 1 + (at[0] == '\\' && at[1]);
    return at + (*at != 0);
}

/* Such as \d, \x41 or \p{L}. It may take more than the escape, which only loses some literal text. */
static const char *skip_escape(const char *at) {
    bool has_argument = !strchr("dDsSwWhHvVbBAzZGKRXtnrfea", at[1]);
    for (at += 2; has_argument && *at && !strchr("\\[(|", *at);)
        at++;
    return at;
}

static const char *skip_count(const char *at) {
    at += 1 + strspn(at + 1, "0123456789, \t");
    return at + (*at == '}');
}

static const char *add_alternative(const char *at, char **storage, struct filter *filter) {
    char *run = *storage, *out = run;
    struct span longest = {0};
    for (;;) {
        bool escaped = at[0] == '\\' && at[1] && !is_letter(at[1]) && !is_digit(at[1]);
        if (escaped || !strchr("\\[(|.^$*+?{", *at)) {
            *out++ = at[escaped];
            at += 1 + escaped;
            continue;
        }
        if (*at == '*' || *at == '?' || *at == '{') /* the character before may be absent, with all of its bytes */
            while (out > run && (*--out & 0xc0) == 0x80) {
            }
        if ((size_t)(out - run) > longest.length)
            longest = span_between(run, out);
        run = out;
        if (!*at || *at == '|')
            break;
        at = *at == '('    ? skip_group(at)
             : *at == '['  ? skip_class(at)
             : *at == '\\' ? skip_escape(at)
             : *at == '{'  ? skip_count(at)
                           : at + 1;
    }
    *storage = out;
    filter_add(filter, longest);
    return at;
}

void regex_find_literals(const char *pattern, char *storage, struct filter *filter) {
    if (!is_plain(pattern)) {
        filter->passes_all = true;
        return;
    }
    do
        pattern = add_alternative(pattern, &storage, filter);
    while (*pattern++);
}
