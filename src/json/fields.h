/* Reading a JSON object into a struct, from a table of its members. */
#ifndef STINT_JSON_FIELDS_H
#define STINT_JSON_FIELDS_H

#include "profile/profile.h"
#include "json/json.h"

#include <errno.h>

/* The bits of a table's required members. */
struct field_requirements {
    const struct field *fields;
    uint64_t bits;
};

struct field_reader {
    struct json json;                      /* over a stream */
    struct field_requirements required[4]; /* of the last table at each depth, since a list repeats one */
    struct profile *profile;               /* owns the texts */
    struct error problem;
};

/* Reads one value into `place`. Like every function here, it returns false after a failure. */
typedef bool field_function(struct field_reader *reader, void *place);

enum {
    FIELD_REQUIRED = 1,
    FIELD_LIST = 2, /* an array, for each item of which the function is called */
};

/* A table has at most 64, and ends with an empty name. It is quickest in the order of the file. */
struct field {
    char name[16]; /* at most 15 bytes, so that one vector compares it */
    field_function *read;
    size_t offset;
    unsigned flags;
};

#define AT(type, member) offsetof(struct type, member)

/* Skips members that the table lacks, and refuses one that comes twice. */
bool field_object(struct field_reader *reader, const struct field *fields, void *object);

bool field_ignore(struct field_reader *reader, void *place);
bool field_text(struct field_reader *reader, void *place);        /* const char * */
bool field_flag(struct field_reader *reader, void *place);        /* bool */
bool field_count(struct field_reader *reader, void *place);       /* uint64_t */
bool field_small_count(struct field_reader *reader, void *place); /* uint32_t */
bool field_number(struct field_reader *reader, void *place);      /* double */
bool field_amount(struct field_reader *reader, void *place);      /* double, not negative */

/* The profile's copy of a text, found at once if it is `likely`, which is NULL or the profile's. NULL when memory is
 * short. */
const char *field_intern(struct field_reader *reader, struct json_text text, const char *likely);
/* As field_text, where `place` starts with the likely text. */
bool field_likely_text(struct field_reader *reader, void *place);

/* The index of a string among `choices`, which are "a|b|c"; 0 after a failure. */
int field_choice(struct field_reader *reader, const char *choices);

bool field_fail(struct field_reader *reader, const char *format, ...) PRINTF_LIKE(2);

static inline bool field_allocated(struct field_reader *reader, bool allocated) {
    if (!allocated)
        json_fail(&reader->json, ENOMEM, "out of memory");
    return allocated;
}

#endif
