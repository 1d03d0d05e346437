/* The scanner's input and its failures. */
#include "json/scanner.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_BUFFER = 16 << 10, STEADY_BUFFER = 128 << 10 };

void json_open(struct json *json, const char *bytes, size_t length) {
    bytes = length > 0 ? bytes : "";
    *json = (struct json){.start = bytes, .at = bytes, .end = bytes + length, .readable_end = bytes + length};
}

void json_open_stream(struct json *json, json_source *source, void *context) {
    json_open(json, NULL, 0);
    json->source = source;
    json->context = context;
}

void json_close(struct json *json) {
    if (!json->buffer.items && !json->decoded.items)
        return;
    free(json->buffer.items);
    free(json->decoded.items);
    json_open(json, NULL, 0);
}

static uint64_t count_newlines(const char *at, const char *end) {
    uint64_t count = 0;
    while (end - at >= 16) {
        json_vector counts = {0};
        for (int round = 0; round < 255 && end - at >= 16; round++, at += 16)
            counts -= (json_vector)(json_load(at) == '\n');
        for (int lane = 0; lane < 16; lane++)
            count += counts[lane];
    }
    for (; at < end; at++)
        count += *at == '\n';
    return count;
}

struct json_position json_position(const struct json *json) {
    const char *newline = memrchr(json->start, '\n', (size_t)(json->at - json->start));
    if (!newline)
        return (struct json_position){json->lines_dropped + 1,
                                      json->columns_dropped + (uint64_t)(json->at - json->start) + 1};
    return (struct json_position){json->lines_dropped + count_newlines(json->start, newline) + 2,
                                  (uint64_t)(json->at - newline)};
}

/* A token is scanned again after each refill, so the room for a long one doubles. */
static bool make_room(struct json *json) {
    size_t kept = (size_t)(json->end - json->at), size = json->buffer.count;
    if (kept >= JSON_TOKEN_LIMIT)
        return json_fail(json, E2BIG, "a string or number is longer than the limit of 64 MiB");
    struct json_position position = json_position(json);
    json->lines_dropped = position.line - 1;
    json->columns_dropped = position.column - 1;
    if (kept > 0)
        memmove(json->buffer.items, json->at, kept);
    size = size == 0 ? FIRST_BUFFER : size < STEADY_BUFFER || kept > size / 2 ? 2 * size : size;
    size = size < JSON_TOKEN_LIMIT ? size : JSON_TOKEN_LIMIT;
    char *bytes = size == json->buffer.count ? json->buffer.items : realloc(json->buffer.items, size + JSON_BLOCK);
    if (!bytes) {
        json->start = json->at;
        return json_fail(json, ENOMEM, "out of memory");
    }
    json->buffer.items = bytes;
    json->buffer.count = size;
    json->start = json->at = bytes;
    json->end = json->readable_end = bytes + kept;
    return true;
}

bool json_refill(struct json *json) {
    if (!json->source || json->failure || !make_room(json))
        return false;
    char *bytes = json->buffer.items;
    size_t kept = (size_t)(json->end - bytes), length = kept;
    while (json->source && length < json->buffer.count && length <= 2 * kept) {
        ssize_t given = json->source(json->context, bytes + length, json->buffer.count - length);
        if (given < 0)
            return json_fail(json, (int)-given, NULL);
        if (given == 0)
            json->source = NULL;
        length += (size_t)given;
    }
    memset(bytes + length, 0, JSON_BLOCK);
    json->end = bytes + length;
    json->readable_end = json->end + JSON_BLOCK;
    return length > kept;
}

int json_pass_space(struct json *json) {
    do {
        const char *at = json->at;
        for (; json->end - at >= 16; at += 16) {
            json_vector bytes = json_load(at);
            uint64_t others = ~json_bits((bytes == ' ') | (bytes == '\n') | (bytes == '\t') | (bytes == '\r'));
            if (others & 0xffff) {
                json->at = at + __builtin_ctzll(others);
                return (unsigned char)*json->at;
            }
        }
        while (at < json->end && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
            at++;
        json->at = at;
        if (at < json->end)
            return (unsigned char)*at;
    } while (json_refill(json));
    return -1;
}

/* With no input left, every later call leaves its fast path by the check that it makes anyway. */
bool json_fail(struct json *json, int code, const char *problem) {
    if (!json->failure) {
        json->failure = -code;
        json->problem = problem;
        json->end = json->at;
    }
    return false;
}

bool json_fail_at(struct json *json, const char *place, const char *problem) {
    if (json->failure)
        return false;
    json->at = place;
    json->cut_short = place == json->end && !json->source;
    return json_fail(json, EINVAL, json->cut_short ? "the JSON ends too soon" : problem);
}

int json_report(const struct json *json, const char *file, struct error *error) {
    if (!json->problem)
        return json->failure;
    struct json_position position = json_position(json);
    return error_set(error, -json->failure, "%s:%" PRIu64 ":%" PRIu64 ": %s", file, position.line, position.column,
                     json->problem);
}
