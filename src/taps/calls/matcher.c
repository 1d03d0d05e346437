/* Thompson's construction. Jumps are relative, so a part that is repeated can simply be copied. */
#include "taps/calls/matcher.h"

#include "os/pages.h"

#include <stdlib.h>
#include <string.h>
#include <wctype.h>

enum step_kind { STEP_JUMP, STEP_FORK, STEP_BYTE, STEP_ANCHOR, STEP_MATCH };

struct matcher_step {
    enum step_kind kind;
    char anchor;        /* as it is written, without a backslash */
    ptrdiff_t distance; /* of a jump, or of a fork's other way */
    uint8_t bytes[32];  /* a bit for each that it takes */
    /* For the even rounds of matching, and for the odd ones: */
    uint64_t rounds[2];             /* the latest for which it was reached */
    struct matcher_step *queued[2]; /* the next in that round's list */
};

/* A first pass has no steps, and only counts them. */
struct compiler {
    const char *at;
    struct matcher_step *steps;
    size_t count, most;
};

static void set_step(struct compiler *compiler, size_t index, struct matcher_step step) {
    if (compiler->steps)
        compiler->steps[index] = step;
}

static size_t add_step(struct compiler *compiler, struct matcher_step step) {
    set_step(compiler, compiler->count, step);
    compiler->most += compiler->count == compiler->most;
    return compiler->count++;
}

static void link_step(struct compiler *compiler, size_t from, enum step_kind kind, size_t to) {
    set_step(compiler, from, (struct matcher_step){.kind = kind, .distance = (ptrdiff_t)to - (ptrdiff_t)from});
}

/* It does nothing, unless it is linked later. */
static size_t add_spare_step(struct compiler *compiler) {
    return add_step(compiler, (struct matcher_step){.kind = STEP_JUMP, .distance = 1});
}

/* ---- Sets of bytes ---- */

static void take_range(struct matcher_step *step, unsigned char first, unsigned char last) {
    for (unsigned byte = first; byte <= last; byte++)
        step->bytes[byte / 8] |= (uint8_t)(1 << byte % 8);
}

static void take_class(struct matcher_step *step, const char *name, size_t length) {
    char copy[8] = "";
    memcpy(copy, name, length < sizeof copy ? length : 0);
    for (unsigned char byte = 1; byte < 128; byte++)
        if (iswctype(byte, wctype(copy)))
            take_range(step, byte, byte);
}

static void invert(struct matcher_step *step) {
    for (size_t i = 0; i < sizeof step->bytes; i++)
        step->bytes[i] ^= 0xff;
}

/* In a bracket, [.x.] and [=x=] are x. */
static unsigned char read_member(const char **at) {
    const char *member = *at;
    bool is_quoted = member[0] == '[' && (member[1] == '.' || member[1] == '=') && strnlen(member, 5) == 5;
    *at += is_quoted ? 5 : 1;
    return (unsigned char)member[is_quoted ? 2 : 0];
}

static const char *read_bracket(struct matcher_step *step, const char *at) {
    bool is_inverted = *at == '^';
    at += is_inverted;
    for (const char *first = at; *at && (*at != ']' || at == first);) {
        const char *class_end = at[0] == '[' && at[1] == ':' ? strstr(at + 2, ":]") : NULL;
        if (class_end) {
            take_class(step, at + 2, (size_t)(class_end - at - 2));
            at = class_end + 2;
            continue;
        }
        unsigned char low = read_member(&at);
        bool is_range = at[0] == '-' && at[1] && at[1] != ']';
        at += is_range;
        take_range(step, low, is_range ? read_member(&at) : low);
    }
    if (is_inverted)
        invert(step);
    return at + (*at == ']');
}

/* ---- The grammar ---- */

static struct matcher_step read_step(struct compiler *compiler) {
    struct matcher_step step = {.kind = STEP_BYTE};
    bool is_escaped = compiler->at[0] == '\\' && compiler->at[1];
    char letter = compiler->at[is_escaped];
    compiler->at += 1 + is_escaped;
    if (strchr(is_escaped ? "bB<>`'" : "^$", letter)) {
        step = (struct matcher_step){.kind = STEP_ANCHOR, .anchor = letter};
    } else if (is_escaped && strchr("wWsS", letter)) {
        take_class(&step, strchr("wW", letter) ? "alnum" : "space", 5);
        if (strchr("wW", letter))
            take_range(&step, '_', '_');
        if (strchr("WS", letter))
            invert(&step);
    } else if (!is_escaped && letter == '[') {
        compiler->at = read_bracket(&step, compiler->at);
    } else if (!is_escaped && letter == '.') {
        invert(&step);
    } else {
        take_range(&step, (unsigned char)letter, (unsigned char)letter);
    }
    return step;
}

/* Of the steps from `start` on. Each copy begins with a spare step, by which it can be left out. */
static void repeat(struct compiler *compiler, size_t start, size_t least, size_t most) {
    add_spare_step(compiler);
    size_t size = compiler->count - start, copies = most != SIZE_MAX ? most : least ? least : 1;
    if (compiler->steps)
        memmove(&compiler->steps[start + 1], &compiler->steps[start], (size - 1) * sizeof *compiler->steps);
    for (size_t i = size; i < copies * size; i++)
        add_step(compiler, compiler->steps ? compiler->steps[start + i - size] : (struct matcher_step){0});
    compiler->count = start + copies * size;
    for (size_t i = 0, spare = start; i < copies; i++, spare += size)
        link_step(compiler, spare, i < least ? STEP_JUMP : STEP_FORK, spare + (i < least ? 1 : size));
    if (most == SIZE_MAX)
        link_step(compiler, add_spare_step(compiler), STEP_FORK, start + (copies - 1) * size);
}

static void read_repeats(struct compiler *compiler, size_t start) {
    while (*compiler->at && strchr("*+?{", *compiler->at)) {
        char sign = *compiler->at++, *end = NULL;
        size_t least = sign == '+', most = sign == '?' ? 1 : SIZE_MAX;
        if (sign == '{') {
            least = strtoul(compiler->at, &end, 10);
            most = *end != ',' ? least : *++end == '}' ? SIZE_MAX : strtoul(end, &end, 10);
            compiler->at = end + (*end == '}');
        }
        repeat(compiler, start, least, most);
    }
}

/* Each alternative ends with a jump to the end of the next. Outside all groups, a `)` stands for itself. */
static void read_alternatives(struct compiler *compiler, bool is_group) {
    for (size_t jump = 0;; compiler->at++) {
        size_t fork = add_spare_step(compiler);
        while (*compiler->at && *compiler->at != '|' && !(is_group && *compiler->at == ')')) {
            size_t start = compiler->count;
            if (*compiler->at == '(') {
                compiler->at++;
                read_alternatives(compiler, true);
                compiler->at += *compiler->at == ')';
            } else {
                add_step(compiler, read_step(compiler));
            }
            read_repeats(compiler, start);
        }
        if (jump)
            link_step(compiler, jump, STEP_JUMP, compiler->count);
        if (*compiler->at != '|')
            return;
        jump = add_spare_step(compiler);
        link_step(compiler, fork, STEP_FORK, compiler->count);
    }
}

static size_t compile(const char *pattern, struct matcher_step *steps) {
    struct compiler compiler = {.at = pattern, .steps = steps};
    read_alternatives(&compiler, false);
    add_step(&compiler, (struct matcher_step){.kind = STEP_MATCH});
    return compiler.most;
}

bool matcher_compile(struct matcher *matcher, const char *pattern) {
    size_t count = compile(pattern, NULL);
    *matcher = (struct matcher){pages_allocate(count * sizeof *matcher->steps), count, 0};
    return matcher->steps && compile(pattern, matcher->steps);
}

void matcher_free(struct matcher *matcher) {
    pages_free(matcher->steps, matcher->count * sizeof *matcher->steps);
}

/* ---- Matching ---- */

static bool is_in_word(char byte) {
    return byte == '_' || (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
}

static bool anchor_holds(char anchor, char before, char after) {
    switch (anchor) {
    case '^':
    case '`':
        return !before;
    case '$':
    case '\'':
        return !after;
    case '<':
        return !is_in_word(before) && is_in_word(after);
    case '>':
        return is_in_word(before) && !is_in_word(after);
    default:
        return (is_in_word(before) != is_in_word(after)) == (anchor == 'b');
    }
}

/* A step waits in the list of the round that it has been reached for, and in no list twice. */
static void reach(struct matcher_step *step, uint64_t round, struct matcher_step **list) {
    uint64_t *reached = &step->rounds[round % 2];
    if (*reached == round)
        return;
    *reached = round;
    step->queued[round % 2] = *list;
    *list = step;
}

/* Each place in the text is a round, which follows all ways through the pattern at once. */
bool matcher_finds(struct matcher *matcher, const char *text) {
    struct matcher_step *next = NULL;
    matcher->round++;
    char before = '\0';
    for (const char *at = text;; before = *at++) {
        uint64_t round = ++matcher->round;
        unsigned char byte = (unsigned char)*at;
        struct matcher_step *list = next;
        next = NULL;
        reach(matcher->steps, round, &list);
        while (list) {
            struct matcher_step *step = list;
            list = step->queued[round % 2];
            if (step->kind == STEP_MATCH)
                return true;
            if (step->kind == STEP_JUMP || step->kind == STEP_FORK)
                reach(step + step->distance, round, &list);
            if (step->kind == STEP_FORK || (step->kind == STEP_ANCHOR && anchor_holds(step->anchor, before, *at)))
                reach(step + 1, round, &list);
            if (step->kind == STEP_BYTE && step->bytes[byte / 8] >> byte % 8 & 1)
                reach(step + 1, round + 1, &next);
        }
        if (!byte)
            return false;
    }
}
