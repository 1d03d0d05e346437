/* Memory and a stream must give the same values and the same failure, and what can be read can be skipped. */
#include "drip.h"
#include "fuzz.h"

#include "base/hash.h"
#include "json/json.h"

static uint64_t digest(struct json *json) {
    struct json_text text;
    double number;
    enum json_type type = json_peek(json);
    uint64_t hash = type;
    switch (type) {
    case JSON_OBJECT:
        for (json_enter_object(json); json_next_member(json, &text);) {
            hash = hash_combine(hash, hash_bytes(text.bytes, text.length));
            hash = hash_combine(hash, text.length == 1 ? json_skip(json) : digest(json));
        }
        return hash;
    case JSON_ARRAY:
        for (json_enter_array(json); json_next_item(json);)
            hash = hash_combine(hash, digest(json));
        return hash;
    case JSON_STRING:
        return json_read_string(json, &text) ? hash_bytes(text.bytes, text.length) : 0;
    case JSON_NUMBER:
        return json_read_number(json, &number) ? hash_bytes(&number, sizeof number) : 0;
    default:
        return json_read_raw(json, &text, NULL) ? hash_bytes(text.bytes, text.length) : 0;
    }
}

void fuzz_json(struct span input) {
    struct json whole, stream, skipped;
    struct drip drip = {input.bytes, input.length, 1 + input.length % 67};
    json_open(&whole, input.bytes, input.length);
    json_open(&skipped, input.bytes, input.length);
    json_open_stream(&stream, drip_give, &drip);
    whole.allows_non_finite = stream.allows_non_finite = skipped.allows_non_finite = input.length % 2;
    REQUIRE(digest(&whole) == digest(&stream));
    REQUIRE(whole.failure == stream.failure && whole.problem == stream.problem);
    struct json_position place = json_position(&whole), other = json_position(&stream);
    REQUIRE(place.line == other.line && place.column == other.column);
    REQUIRE(json_skip(&skipped) ? whole.failure || skipped.at == whole.at : whole.failure);
    json_close(&whole);
    json_close(&stream);
    json_close(&skipped);
}
