/* Passing over a value, 64 bytes at a time, with a bit for each byte. Only brackets are looked at one by one. */
#include "json/scanner.h"

#include <errno.h>

struct block {
    uint64_t quotes, backslashes, brackets;
};

static inline struct block classify(const char *bytes) {
    struct block block = {0};
#pragma GCC unroll 4
    for (int offset = 0; offset < JSON_BLOCK; offset += 16) {
        json_vector vector = json_load(bytes + offset), folded = vector | 0x20; /* '[' becomes '{' */
        block.quotes |= json_bits(vector == '"') << offset;
        block.backslashes |= json_bits(vector == '\\') << offset;
        block.brackets |= json_bits((folded == '{') | (folded == '}')) << offset;
    }
    return block;
}

static inline struct block classify_next(const struct json *json, size_t length) {
    char padded[JSON_BLOCK];
    const char *bytes = json->at;
    if (json->readable_end - bytes < JSON_BLOCK)
        bytes = memcpy(memset(padded, 0, sizeof padded), bytes, length);
    struct block block = classify(bytes);
    uint64_t valid = UINT64_MAX >> (JSON_BLOCK - length);
    return (struct block){block.quotes & valid, block.backslashes & valid, block.brackets & valid};
}

/* The bytes that follow an active backslash. `carry` says so of the first byte, and is set for the next block's. */
static inline uint64_t find_escaped(uint64_t backslashes, size_t length, bool *carry) {
    uint64_t escaped = *carry;
    *carry = false;
    while ((backslashes &= ~escaped)) {
        uint64_t lowest = backslashes & -backslashes;
        backslashes ^= lowest;
        escaped |= lowest << 1;
        *carry = lowest >> (length - 1);
    }
    return escaped;
}

/* Sets each bit that has an odd number of quotes at or before it. */
static inline uint64_t between_quotes(uint64_t quotes) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2)
        quotes ^= quotes << shift;
    return quotes;
}

struct nesting {
    unsigned depth;
    char closers[JSON_DEPTH_LIMIT];
};

/* True once the skip is over, for better or worse. */
static inline bool follow_brackets(struct json *json, struct nesting *nesting, uint64_t brackets) {
    for (; brackets; brackets &= brackets - 1) {
        const char *bracket = json->at + __builtin_ctzll(brackets);
        if (*bracket == '{' || *bracket == '[') {
            if (json->depth + nesting->depth >= JSON_DEPTH_LIMIT) {
                json->at = bracket;
                return !json_fail(json, E2BIG, JSON_TOO_DEEP);
            }
            nesting->closers[nesting->depth++] = *bracket == '{' ? '}' : ']';
        } else if (nesting->depth == 0 || nesting->closers[--nesting->depth] != *bracket) {
            return !json_fail_at(json, bracket, "the brackets do not match");
        } else if (nesting->depth == 0) {
            json->at = bracket + 1;
            return true;
        }
    }
    return false;
}

bool json_skip_blocks(struct json *json) {
    struct nesting nesting;
    nesting.depth = 0;
    bool is_string = *json->at == '"', escape_carry = false;
    uint64_t string_carry = 0;
    json->at += is_string;
    while (json->at < json->end || json_refill(json)) {
        size_t length = json->end - json->at < JSON_BLOCK ? (size_t)(json->end - json->at) : JSON_BLOCK;
        struct block block = classify_next(json, length);
        uint64_t quotes = block.quotes & ~find_escaped(block.backslashes, length, &escape_carry);
        if (is_string && quotes) {
            json->at += __builtin_ctzll(quotes) + 1;
            return true;
        }
        uint64_t in_strings = between_quotes(quotes) ^ string_carry;
        if (!is_string && follow_brackets(json, &nesting, block.brackets & ~in_strings))
            return !json->failure;
        string_carry = -(in_strings >> 63);
        json->at += length;
    }
    return json_fail_at(json, json->end, "the JSON ends too soon");
}
