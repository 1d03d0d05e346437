/*
 * Checks each vector path that this CPU has against plain loops, and prints its name. It needs no test library, so
 * that it also builds for another CPU.
 */
#include "base/random.h"
#include "scan/engine/vector.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 1500, LONGEST = 1200, WORDS = LONGEST / VECTOR_BLOCK + 1 };

static uint64_t seed;

static void check(bool holds, const char *what, const struct vector_path *path) {
    if (!holds) {
        fprintf(stderr, "%s: %s is wrong\n", path->name, what);
        exit(1);
    }
}

static void fill(char *bytes, size_t length, const char *alphabet) {
    for (size_t at = 0; at < length; at++)
        bytes[at] = alphabet[random_below(&seed, strlen(alphabet))];
}

static void check_survey(const struct vector_path *path, struct span text) {
    struct survey wanted = {.ascii = true}, got = path->survey(text);
    for (size_t at = 0; at < text.length; at++) {
        struct span rest = span_from(text, at);
        wanted.ascii &= !(rest.bytes[0] & 0x80);
        wanted.newlines += rest.bytes[0] == '\n';
        wanted.dirty |= span_starts(rest, "\033") || span_starts(rest, "\u00a0") ||
                        (span_starts(rest, "\r") && !span_starts(rest, "\r\n"));
    }
    check(got.newlines == wanted.newlines && got.dirty == wanted.dirty && got.ascii == wanted.ascii, "survey", path);
}

static void check_index(const struct vector_path *path, struct span text) {
    uint32_t offsets[LONGEST + VECTOR_BLOCK];
    size_t count = path->index(text, 'a', offsets), wanted = 0;
    for (size_t at = 0; at < text.length; at++)
        if (text.bytes[at] == 'a')
            check(wanted < count && offsets[wanted++] == at, "index", path);
    check(count == wanted, "index", path);
}

static bool bit_at(const uint64_t *bitmap, size_t at) {
    return bitmap[at / 64] >> at % 64 & 1;
}

static void check_list(const struct vector_path *path) {
    uint64_t bitmap[WORDS] = {0};
    for (size_t count = random_below(&seed, 1ULL << random_below(&seed, 13)); count; count--)
        bitmap[random_below(&seed, WORDS)] |= 1ULL << random_below(&seed, 64);
    uint32_t offsets[(WORDS + 1) * VECTOR_BLOCK];
    size_t count = path->list(bitmap, WORDS, offsets), wanted = 0;
    for (size_t at = 0; at < 8 * sizeof bitmap; at++)
        if (bit_at(bitmap, at))
            check(wanted < count && offsets[wanted++] == at, "list", path);
    check(count == wanted, "list", path);
}

static void check_csv(const struct vector_path *path, struct span text) {
    uint64_t separators[WORDS], ends[WORDS];
    bool doubled = false, said_doubled = path->index_csv(text, ',', (struct csv_index){separators, ends});
    enum { LEADING, PLAIN, QUOTED, CLOSED } state = LEADING;
    for (size_t at = 0; at < text.length; at++) {
        struct span rest = span_trim(span_from(text, at));
        char byte = text.bytes[at];
        bool separator = state != QUOTED && (byte == ',' || byte == '\n');
        bool broken = state == CLOSED && byte != '"' && rest.length && !strchr(",\n", rest.bytes[0]);
        check(bit_at(separators, at) == separator, "a separator", path);
        check(bit_at(ends, at) == (broken || (separator && byte == '\n')), "the end of a row", path);
        doubled |= state == CLOSED && byte == '"';
        if (state == QUOTED)
            state = byte == '"' ? CLOSED : QUOTED;
        else if (separator || (state == LEADING && byte == ' '))
            state = LEADING;
        else
            state = byte == '"' && state != PLAIN ? QUOTED : PLAIN;
    }
    check(doubled == said_doubled, "a doubled quote", path);
}

/* test_damaged.py checks the grammar on the fastest path, so here the paths need only agree on that. */
static void check_json(const struct vector_path *path, struct span text) {
    struct key_endings endings = {0};
    key_endings_add(&endings, span_of("a"));
    key_endings_add(&endings, span_of("a1.1"));
    uint64_t own[3][WORDS], best[3][WORDS];
    path->index_json(text, &endings, (struct json_index){own[0], own[1], own[2]});
    vector_best()->index_json(text, &endings, (struct json_index){best[0], best[1], best[2]});
    bool in_string = false, escaped = false;
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.bytes[at];
        bool quote = byte == '"' && !escaped, punctuation = byte == '\n' || (!in_string && strchr("{}[]:, ", byte));
        check(bit_at(own[2], at) == (quote || punctuation || byte == '\\'), "a stop", path);
        check(!punctuation || strchr(":, ", byte) || bit_at(own[0], at), "a bracket's event", path);
        check(bit_at(own[0], at) == bit_at(best[0], at) && bit_at(own[1], at) == bit_at(best[1], at), "an event", path);
        in_string = (in_string ^ quote) && byte != '\n';
        escaped = byte == '\\' && !escaped;
    }
}

static void check_find(const struct vector_path *path, struct span text, const char *alphabet) {
    char literals[FILTER_LITERAL_LIMIT][8];
    struct filter filter = {0};
    const char *wanted = NULL;
    for (size_t count = 1 + random_below(&seed, FILTER_LITERAL_LIMIT), shortest = 1 + random_below(&seed, 5);
         count--;) {
        struct span literal = {literals[count], shortest + random_below(&seed, 3)};
        fill(literals[count], literal.length, alphabet);
        filter_add(&filter, literal);
        const char *found = memmem(text.bytes, text.length, literal.bytes, literal.length);
        size_t window = filter.literals[filter.count - 1].window;
        if (found && (!wanted || found + window < wanted))
            wanted = found + window;
    }
    check(path->find(text, &filter) == wanted, "find", path);

    uint64_t marks[WORDS];
    path->mark_lines(text, &filter, marks);
    bool passes = false;
    for (size_t at = 0; at < (text.length / VECTOR_BLOCK + 1) * VECTOR_BLOCK; at++) {
        bool ends = at < text.length && text.bytes[at] == '\n';
        check(bit_at(marks, at) == (ends && passes), "a marked line", path);
        for (const struct literal *literal = filter.literals; literal < filter.literals + filter.count; literal++) {
            size_t length = literal->text.length < FILTER_WINDOW ? literal->text.length : FILTER_WINDOW;
            passes |=
                at + length <= text.length && !memcmp(text.bytes + at, literal->text.bytes + literal->window, length);
        }
        passes &= !ends;
    }
}

static void check_number(const struct vector_path *path, const struct numbers *numbers, size_t row, const char *text) {
    size_t length = 0, marks = 0, decimals = 0;
    double digits = 0, weight = 1;
    for (; length < 16 && (is_digit(text[15 - length]) || text[15 - length] == '.'); length++) {
        if (text[15 - length] == '.') {
            marks++;
            decimals = length;
        } else {
            digits += weight * (text[15 - length] - '0');
            weight *= 10;
        }
    }
    bool simple = length < 16 && marks <= 1 && is_digit(text[15]);
    check(numbers->lengths[row] == (simple ? length : 0), "a number's length", path);
    check(!simple || (numbers->digits[row] == digits && numbers->decimals[row] == decimals), "a number", path);
}

static void check_numbers(const struct vector_path *path) {
    struct numbers numbers = {0};
    char texts[NUMBER_ROWS][16];
    size_t count = random_below(&seed, NUMBER_ROWS + 1);
    for (size_t row = 0; row < count; row++) {
        fill(texts[row], 16, row % 2 ? "0123456789012345678901234567890123456789. " : "01234567899..,/:\xb5");
        if (count % 2)
            texts[row][8 + random_below(&seed, 2)] = ' ';
        numbers_set(&numbers, row, texts[row] + 16);
    }
    path->read_numbers(&numbers, count, '.');
    for (size_t row = 0; row < count; row++)
        check_number(path, &numbers, row, texts[row]);
}

static void check_round(const struct vector_path *path, int round) {
    static const char *const alphabets[] = {"ab\n", "a", "abcdqrst\n\xe1\x80", "abcdefghijklmnop\n\xc2"};
    const char *alphabet = alphabets[round % 4];
    size_t length = random_below(&seed, LONGEST);
    char *bytes = malloc(length + !length); /* just large enough, so that a sanitizer sees a read past the end */
    if (!bytes)
        exit(2);
    fill(bytes, length, alphabet);
    static const char *const planted[] = {"\r\n", "\r\n", "\ra", "\033[", "\u00a0", "\u00b5"};
    if (length >= 2)
        memcpy(bytes + random_below(&seed, length - 1), planted[random_below(&seed, 6)], 2);
    struct span text = {bytes, length};
    check_survey(path, text);
    check_index(path, text);
    check_find(path, text, alphabet);
    check_numbers(path);
    check_list(path);
    fill(bytes, length, round % 2 ? "\"\",\n a" : "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa    ,,,,\n\"");
    check_csv(path, text);
    fill(bytes, length, round % 2 ? "\"\"\\\\\\a\n" : "\"\"\"\"\"\\{{{}[]::::,,  aa0011.-\xa2\xfb\n");
    check_json(path, text);
    free(bytes);
}

int main(void) {
    for (const struct vector_path *const *path = vector_paths; *path; path++) {
        if (!(*path)->supported())
            continue;
        seed = 1;
        for (int round = 0; round < ROUNDS; round++)
            check_round(*path, round);
        puts((*path)->name);
    }
    return 0;
}
