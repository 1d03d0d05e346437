/*
 * scan_generate MEGABYTES HEADER NAME RECORD: a seeded log on standard output. NAME and RECORD are templates:
 *
 *     <a|b|c>       one of the choices
 *     <5% a|b>      a in 5% of cases, else b or nothing
 *     <2..9* text>  the text, 2 to 9 times
 *     <00..59>      a number, at least as wide as the first
 *     <hex 8>       so many hexadecimal digits
 *     <name>        the record's name, which is drawn from NAME
 *     <time 3 0.4>  a log-normal time with 3 decimals, whose median is 0.4 to 7.4, depending on the name
 */
#include "base/hash.h"
#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODE_LIMIT = 4096, CHOICE_LIMIT = 64, NAME_LIMIT = 4096, RECORD_LIMIT = 16 << 20 };

struct node {
    enum { TEXT, CHOICE, CHANCE, REPEAT, NUMBER, HEX, NAME, TIME } kind;
    int length; /* of the text, or in digits */
    const char *text;
    double low, high;
    const struct node *choices[CHOICE_LIMIT], *next;
    size_t choice_count;
};

static uint64_t seed = 1;
static char name[NAME_LIMIT], record[RECORD_LIMIT];
static size_t name_length;

static const struct node *parse(const char **at);

static void require(bool holds) {
    if (!holds) {
        fputs("usage: scan_generate MEGABYTES HEADER NAME RECORD, where generate.c describes the templates\n", stderr);
        exit(2);
    }
}

static bool skip(const char **at, const char *word) {
    bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static double take_number(const char **at) {
    char *end;
    double number = strtod(*at, &end);
    *at = end;
    return number;
}

static void parse_placeholder(const char **at, struct node *node) {
    const char *after = *at + strspn(*at, "0123456789");
    if (skip(at, "name>")) {
        node->kind = NAME;
        return;
    }
    if (skip(at, "hex ")) {
        *node = (struct node){HEX, .length = (int)take_number(at)};
    } else if (skip(at, "time ")) {
        *node = (struct node){TIME, .length = (int)take_number(at)};
        node->low = take_number(at);
    } else if (after > *at && after[0] == '.' && after[1] == '.') {
        *node = (struct node){NUMBER, .length = (int)(after - *at), .low = (double)strtol(*at, NULL, 10)};
        *at = after + 2;
        node->high = take_number(at);
        if (skip(at, "* ")) {
            node->kind = REPEAT;
            node->choices[0] = parse(at);
        }
    } else {
        node->kind = after > *at && *after == '%' ? CHANCE : CHOICE;
        if (node->kind == CHANCE) {
            node->low = take_number(at) / 100;
            require(skip(at, "% "));
        }
        do
            node->choices[node->choice_count++] = parse(at);
        while (node->choice_count < CHOICE_LIMIT && skip(at, "|"));
    }
    require(skip(at, ">"));
}

static const struct node *parse(const char **at) {
    static struct node nodes[NODE_LIMIT];
    static size_t count;
    if (strchr("|>", **at))
        return NULL;
    require(count < NODE_LIMIT);
    struct node *node = &nodes[count++];
    if (skip(at, "<")) {
        parse_placeholder(at, node);
    } else {
        *node = (struct node){TEXT, .text = *at, .length = (int)strcspn(*at, "<|>")};
        *at += node->length;
    }
    node->next = parse(at);
    return node;
}

static char *put_digits(char *out, uint64_t number, int width) {
    if (number >= 10 || width > 1)
        out = put_digits(out, number / 10, width - 1);
    *out = (char)('0' + number % 10);
    return out + 1;
}

static char *put_time(char *out, const struct node *node) {
    double normal = sqrt(-2 * log(1 - random_fraction(&seed))) * cos(2 * M_PI * random_fraction(&seed));
    double median = node->low * (1 + (double)(hash_bytes(name, name_length) % 8) * 2.5);
    uint64_t scale = (uint64_t)exp10(node->length), digits = (uint64_t)(median * exp(0.4 * normal) * (double)scale);
    out = put_digits(out, digits / scale, 1);
    return node->length ? put_digits(stpcpy(out, "."), digits % scale, node->length) : out;
}

static uint64_t draw(const struct node *node) {
    return (uint64_t)node->low + random_below(&seed, (uint64_t)(node->high - node->low) + 1);
}

static char *expand(char *out, const struct node *node) {
    for (; node; node = node->next)
        switch (node->kind) {
        case TEXT:
            out = mempcpy(out, node->text, (size_t)node->length);
            break;
        case CHOICE:
            out = expand(out, node->choices[random_below(&seed, node->choice_count)]);
            break;
        case CHANCE:
            out = expand(out, node->choices[random_fraction(&seed) >= node->low]);
            break;
        case REPEAT:
            for (uint64_t times = draw(node); times; times--)
                out = expand(out, node->choices[0]);
            break;
        case NUMBER:
            out = put_digits(out, draw(node), node->length);
            break;
        case HEX:
            for (int digit = 0; digit < node->length; digit++)
                *out++ = "0123456789abcdef"[random_below(&seed, 16)];
            break;
        case NAME:
            out = mempcpy(out, name, name_length);
            break;
        case TIME:
            out = put_time(out, node);
            break;
        }
    return out;
}

int main(int argc, char **argv) {
    require(argc == 5);
    const char *name_text = argv[3], *record_text = argv[4];
    const struct node *name_template = parse(&name_text), *record_template = parse(&record_text);
    require(!*name_text && !*record_text);
    if (*argv[2])
        puts(argv[2]);
    for (double left = strtod(argv[1], NULL) * 1e6; left > 0 && !ferror(stdout);) {
        name_length = (size_t)(expand(name, name_template) - name);
        char *end = stpcpy(expand(record, record_template), "\n");
        left -= (double)fwrite_unlocked(record, 1, (size_t)(end - record), stdout);
    }
    return fclose(stdout) != 0;
}
