#include "scan/engine/cell.h"

#include "scan/meaning.h"

static bool is_rate_unit(struct span word) {
    return word.length <= RATE_UNIT_LIMIT && (span_find(word, "/") || span_ends(word, "ps") || span_ends(word, "PS")) &&
           is_letter(word.bytes[0]) && count_words(word) == 1 && meaning_of(span_of(""), word).kind == FIELD_RATE &&
           meaning_of(word, (struct span){0}).kind != FIELD_RATIO; /* errors/s */
}

/* Leaves what follows the number. */
static struct span take_digits(struct span *rest) {
    struct span text = span_trim(*rest);
    size_t length = 0;
    while (length < text.length && (is_digit(text.bytes[length]) || strchr(".,", text.bytes[length])))
        length++;
    *rest = span_trim(span_from(text, length));
    return (struct span){text.bytes, length};
}

struct cell cell_split(struct span text, struct unit unit) {
    const struct cell whole = {text, .unit = unit};
    struct cell cell = whole;
    struct span rest = text;
    if (!(cell.value = take_digits(&rest)).length || !rest.length)
        return whole;
    const char *sign = span_find(rest, "\u00b1");
    if (sign || (sign = span_find(rest, "+/-"))) {
        struct span spread = span_between(sign + strlen(*sign == '+' ? "+/-" : "\u00b1"), span_end(rest));
        if (!take_digits(&spread).length)
            return whole;
        rest = sign > rest.bytes ? span_trim(span_between(rest.bytes, sign)) : spread;
        if (!rest.length || (span_is(spread, "%") && rest.bytes == spread.bytes) ||
            (!span_is(rest, "m") && unit_parse(rest, &cell.unit)))
            return cell;
    }
    cell.rate_unit = rest;
    return is_rate_unit(rest) ? cell : whole;
}
