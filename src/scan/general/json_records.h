/*
 * Takes the wanted fields from JSON Lines. The objects that lead to a wanted field must be sound JSON; in any other
 * container, strings must end and brackets match.
 */
#ifndef STINT_SCAN_GENERAL_JSON_RECORDS_H
#define STINT_SCAN_GENERAL_JSON_RECORDS_H

#include "scan/general/fields.h"

/* The object on a line. An array that is written with a record on each line is as good as JSON Lines. */
struct span json_record_trim(struct span line);

enum { KEY_HASHES = 256 };

/* The `state` of json_records_parse, which is a reader's `parse_lines`. */
struct json_records {
    struct fields fields;
    struct key_endings endings;
    /* By a hash of the two bytes before a key's closing quote: a bit for each field that may end with that key, and
     * for each that may go on inside its value. A field with a quote, which would need an escape, has none. */
    uint32_t ending_with[KEY_HASHES], going_on[KEY_HASHES];
    uint64_t last_words[FIELD_LIMIT]; /* the last eight bytes of each field */
    uint64_t dotted;                  /* a bit for each field with a dot */
};

/* Call it once the fields are chosen. */
void json_records_prepare(struct json_records *records);
void json_records_parse(struct batch *batch, const void *state, struct span lines);

#endif
