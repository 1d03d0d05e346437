/* Numbers, correctly rounded. Only those of over 19 digits or with a far exponent need strtod. */
#include "json/scanner.h"

#include "base/text.h"
#include "json/decimal.h"

#include <errno.h>
#include <math.h>

enum { EXACT_DIGITS = 19, EXPONENT_LIMIT = 1000000000 };

struct number {
    const char *start, *digits_end, *end;
    uint64_t digits; /* wraps round past EXACT_DIGITS */
    size_t digit_count;
    int64_t places, exponent;
};

static inline bool is_digit_at(const char *at, const char *end) {
    return at < end && (unsigned)(*at - '0') < 10;
}

/* Up to eight digits at once, in a word's lanes, since a loop over them would mispredict its end. */
static inline const char *scan_digits(const struct json *json, const char *at, uint64_t *digits) {
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    while (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && json->end - at >= 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= 0x3030303030303030;
        uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
        int count = others ? __builtin_ctzll(others) / 8 : 8;
        if (count == 0)
            return at;
        word <<= 64 - 8 * count;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *digits = *digits * tens[count] + (uint32_t)(word * 10000 + (word >> 32));
        at += count;
        if (count < 8)
            return at;
    }
    for (; is_digit_at(at, json->end); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

static bool scan_exponent(const struct json *json, struct number *number) {
    const char *at = number->end + 1;
    bool negative = at < json->end && *at == '-';
    at += at < json->end && (*at == '-' || *at == '+');
    bool valid = is_digit_at(at, json->end);
    for (; is_digit_at(at, json->end); at++)
        if (number->exponent < EXPONENT_LIMIT)
            number->exponent = number->exponent * 10 + (*at - '0');
    number->exponent *= negative ? -1 : 1;
    number->end = at;
    return valid;
}

/* Leaves number->end at the first byte that does not belong. */
static inline __attribute__((always_inline)) bool scan_number(const struct json *json, struct number *number) {
    const char *first = json->at + (json->at < json->end && *json->at == '-');
    *number = (struct number){.start = json->at};
    const char *at = number->end = scan_digits(json, first, &number->digits);
    if (at == first || (*first == '0' && at > first + 1))
        return false;
    number->digit_count = (size_t)(at - first) - (*first == '0');
    if (at < json->end && *at == '.') {
        number->end = scan_digits(json, at + 1, &number->digits);
        number->places = number->end - at - 1;
        number->digit_count += (size_t)number->places;
        if (number->places == 0)
            return false;
    }
    number->digits_end = number->end;
    return number->end == json->end || (*number->end | 0x20) != 'e' || scan_exponent(json, number);
}

size_t json_non_finite_length(struct json *json) {
    static const char *const words[] = {"infinity", "inf", "nan"};
    json_have(json, strlen("-infinity"));
    size_t sign = json->at < json->end && *json->at == '-', room = (size_t)(json->end - json->at) - sign;
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        size_t same = 0;
        while (same < room && words[index][same] && (json->at[sign + same] | 0x20) == words[index][same])
            same++;
        if (!words[index][same])
            return sign + same;
    }
    return 0;
}

/* Marked by having no digits. */
static bool scan_non_finite(struct json *json, struct number *number) {
    size_t length = json_non_finite_length(json);
    *number = (struct number){json->at, json->at, json->at + length, .digit_count = SIZE_MAX};
    return length > 0;
}

/* A number at the end of the bytes at hand may go on. */
static bool rescan_number(struct json *json, struct number *number) {
    bool valid;
    do {
        json_refill(json);
        valid = scan_number(json, number);
    } while (number->end == json->end && json->source && !json->failure);
    return valid;
}

static inline __attribute__((always_inline)) bool take_number(struct json *json, struct number *number) {
    bool valid = scan_number(json, number);
    if (!LIKELY(number->end < json->end) && json->source)
        valid = rescan_number(json, number);
    if (!valid && !(json->allows_non_finite && scan_non_finite(json, number)))
        return json_fail_at(json, number->end == json->end ? json->end : json->at, "expected a number");
    json->at = number->end;
    return true;
}

bool json_take_number(struct json *json, struct json_text *raw) {
    struct number number;
    if (!take_number(json, &number))
        return false;
    *raw = (struct json_text){number.start, (size_t)(number.end - number.start)};
    return true;
}

static bool convert_rare(struct json *json, const struct number *number, int power, double *value) {
    if (number->digits_end == number->start) {
        *value = (number->end[-1] | 0x20) == 'n' ? NAN : *number->start == '-' ? -INFINITY : INFINITY;
        return true;
    }
    struct text copy = {0};
    text_add_bytes(&copy, number->start, (size_t)(number->digits_end - number->start));
    text_printf(&copy, "e%lld", (long long)number->exponent + power);
    double converted = number_parse(text_string(&copy), NULL);
    if (text_finish(&copy) < 0)
        return json_fail(json, ENOMEM, "out of memory");
    if (isinf(converted))
        return json_fail_at(json, number->start, "the number is too large");
    *value = converted;
    return true;
}

static inline __attribute__((always_inline)) bool convert(struct json *json, const struct number *number, int power,
                                                          double *value) {
    int64_t total = number->exponent - number->places + power, distance = total < 0 ? -total : total;
    if (number->digit_count > EXACT_DIGITS || distance > DECIMAL_POWER_LIMIT)
        return convert_rare(json, number, power, value);
    double size = decimal_round(number->digits, (int)total);
    *value = *number->start == '-' ? -size : size;
    return true;
}

bool json_read_scaled(struct json *json, int power, double *value) {
    struct number number;
    *value = 0;
    json_look(json);
    return take_number(json, &number) && convert(json, &number, power, value);
}

bool json_read_number(struct json *json, double *value) {
    return json_read_scaled(json, 0, value);
}

bool json_read_count(struct json *json, uint64_t *count) {
    struct number number;
    *count = 0;
    json_look(json);
    if (!take_number(json, &number))
        return false;
    size_t length = (size_t)(number.end - number.start);
    bool fits = length <= EXACT_DIGITS || (length == 20 && memcmp(number.start, "18446744073709551615", 20) <= 0);
    if (LIKELY(*number.start != '-' && number.places == 0 && number.digits_end == number.end && fits)) {
        *count = number.digits;
        return true;
    }
    /* Languages with one kind of number write 3.0 or 1e+05. */
    double value = 0;
    if (!convert(json, &number, 0, &value) || !(value >= 0 && value < 0x1p53 && value == floor(value)))
        return json_fail_at(json, number.start, "expected a whole number of 0 or more");
    *count = (uint64_t)value;
    return true;
}
