/* Numbers to text, ten times as fast as printf, and the order of text that holds numbers. */
#include "base/text.h"

#include "base/doubles.h"

#include <math.h>
#include <string.h>

enum { INTEGER_DIGITS = 20 };

/* Writes backwards from `end`, and returns the first digit. Pairs halve the chain of divisions. */
static char *digits_before(char *end, uint64_t integer) {
    for (; integer >= 100; integer /= 100) {
        unsigned pair = (unsigned)(integer % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + integer % 10);
    if (integer >= 10)
        *--end = (char)('0' + integer / 10);
    return end;
}

void text_add_integer(struct text *text, uint64_t integer) {
    char buffer[INTEGER_DIGITS], *end = buffer + sizeof buffer, *start = digits_before(end, integer);
    text_add_bytes(text, start, (size_t)(end - start));
}

struct decimal_number {
    uint64_t digits;
    int places; /* the number is digits / 10^places */
};

/*
 * For a positive number from 1e-13 to 2^52. Scaled to 18 digits, the interval that reads back as the number fits
 * 128-bit integers exactly; digits are then dropped while some decimal still lies in it.
 */
static struct decimal_number decimal_shortest(double number) {
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(number, &exponent) * 0x1p53);
    int places = 17 - (int)floor((exponent - 1) * (M_LN2 / M_LN10));
    int shift = 55 - exponent - places;
    /* A quarter of the gap between doubles. */
    unsigned __int128 quarter = (unsigned __int128)power_of_five(places / 2) * power_of_five(places - places / 2);
    unsigned __int128 exact = 4 * quarter * mantissa;
    uint64_t low = (uint64_t)((exact - (mantissa == 1ULL << 52 ? quarter : 2 * quarter)) >> shift) + 1;
    uint64_t high = (uint64_t)((exact + 2 * quarter - 1) >> shift);
    uint64_t dropped = 1;
#pragma GCC unroll 5
    for (int step = 16; step > 0; step /= 2) {
        uint64_t power = power_of_five(step) << step;
        if ((low + power - 1) / power <= high / power) {
            low = (low + power - 1) / power;
            high /= power;
            dropped *= power;
            places -= step;
        }
    }
    uint64_t nearest = ((uint64_t)(exact >> shift) + dropped / 2) / dropped;
    return (struct decimal_number){nearest < low ? low : nearest > high ? high : nearest, places};
}

/* In the layout of printf's %g. */
static void text_add_decimal(struct text *text, struct decimal_number decimal) {
    char buffer[INTEGER_DIGITS], *end = buffer + sizeof buffer, *start = digits_before(end, decimal.digits);
    int before_point = (int)(end - start) - decimal.places;
    bool scientific = before_point < -3;
    if (before_point <= 0 && !scientific) {
        text_add_bytes(text, "0.000", (size_t)(2 - before_point));
    } else {
        size_t leading = scientific ? 1 : (size_t)before_point;
        text_add_bytes(text, start, leading);
        start += leading;
        if (start < end)
            text_add_char(text, '.');
    }
    text_add_bytes(text, start, (size_t)(end - start));
    if (scientific) {
        text_add(text, before_point > -9 ? "e-0" : "e-");
        text_add_integer(text, (uint64_t)(1 - before_point));
    }
}

static void text_add_rare_number(struct text *text, double number) {
    struct text trial = {0};
    for (int digits = isnormal(number) ? 15 : 1; digits <= 17; digits++) {
        text_clear(&trial);
        text_printf(&trial, "%.*g", digits, number);
        if (number_parse(text_string(&trial), NULL) == number)
            break;
    }
    text_add(text, text_string(&trial));
    int failure = text_finish(&trial);
    if (!text->failure)
        text->failure = failure;
}

void text_add_number(struct text *text, double number) {
    if (number < 0)
        text_add_char(text, '-');
    number = fabs(number);
    if (number < 1e19 && number == (double)(uint64_t)number)
        text_add_integer(text, (uint64_t)number);
    else if (number >= 1e-13 && number < 0x1p52)
        text_add_decimal(text, decimal_shortest(number));
    else
        text_add_rare_number(text, number);
}

void text_add_json_number(struct text *text, double number) {
    if (isfinite(number))
        text_add_number(text, number);
    else
        text_add(text, "null");
}

static bool natural_is_digit(char character) {
    return character >= '0' && character <= '9';
}

static size_t natural_digit_count(const char *string) {
    size_t count = 0;
    while (natural_is_digit(string[count]))
        count++;
    return count;
}

static int natural_compare_pieces(const char *left, const char *right) {
    while (*left && *right) {
        if (!natural_is_digit(*left) || !natural_is_digit(*right)) {
            if (*left != *right)
                break;
            left++, right++;
            continue;
        }
        left += strspn(left, "0");
        right += strspn(right, "0");
        size_t left_digits = natural_digit_count(left), right_digits = natural_digit_count(right);
        int order = left_digits == right_digits  ? memcmp(left, right, left_digits)
                    : left_digits < right_digits ? -1
                                                 : 1;
        if (order != 0)
            return order;
        left += left_digits;
        right += right_digits;
    }
    return (unsigned char)*left - (unsigned char)*right;
}

double number_parse_whole(const char *string) {
    size_t digits = natural_digit_count(string);
    if (digits > 0 && digits < 16 && string[digits] == '\0') {
        double value = 0;
        for (; *string; string++)
            value = 10 * value + (*string - '0');
        return value;
    }
    if (!*string || string[strspn(string, "0123456789.eE+-")] != '\0')
        return NAN;
    char *end;
    double value = number_parse(string, &end);
    return *end ? NAN : value;
}

/* Whole texts that are numbers, such as -1, 0.25 or 1e3, come first and by value, which keeps the order total. */
int natural_compare(const char *left, const char *right) {
    if (left == right)
        return 0;
    double left_value = number_parse_whole(left), right_value = number_parse_whole(right);
    if (!isnan(left_value) != !isnan(right_value))
        return isnan(left_value) ? 1 : -1;
    if (left_value < right_value || left_value > right_value)
        return left_value < right_value ? -1 : 1;
    int order = natural_compare_pieces(left, right);
    return order != 0 ? order : strcmp(left, right);
}

unsigned __int128 natural_key(const char *string) {
    double value = number_parse_whole(string);
    if (!isnan(value))
        return doubles_key(value);
    unsigned __int128 key = 1;
    int room = sizeof key - 1;
    for (size_t digits = 0; *string && room > 0; room--) {
        unsigned char byte = (unsigned char)*string;
        if (digits == 0 && natural_is_digit(*string)) {
            /* A run of digits starts with their number, which also stands where any digit would. */
            string += strspn(string, "0");
            digits = natural_digit_count(string);
            byte = (unsigned char)('0' + (digits < 9 ? digits : 9));
            string = digits < 9 ? string : "";
        } else {
            digits -= digits > 0;
            string++;
        }
        key = key << 8 | byte;
    }
    return key << 8 * room;
}
