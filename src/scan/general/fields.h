/* What the readers of records share: which fields are wanted, and how a record's cells become samples. */
#ifndef STINT_SCAN_GENERAL_FIELDS_H
#define STINT_SCAN_GENERAL_FIELDS_H

#include "scan/engine/rows.h"
#include "scan/engine/scanner.h"
#include "scan/general/candidates.h"

/* The names, the labels and then the values. */
struct fields {
    size_t name_count, key_count, count;
    struct span wanted[FIELD_LIMIT]; /* as the file spells them; they end with NUL */
    size_t candidates[FIELD_LIMIT];  /* where each is among the candidates, or SIZE_MAX */
    const char *label_keys[FIELD_LIMIT];
    struct unit units[FIELD_LIMIT]; /* of each value's plain numbers; the first value's is also the file's notation */
    uint64_t timeless;              /* see struct rows */
    bool scales;  /* the last label holds the values' unit, and where that is a time's it is no label */
    bool is_pair; /* they are one name and one value, as they most often are */
};

/* Decodes JSON's escapes into the batch's scratch space, and moves `scratch` past the result. */
struct span fields_unescape(struct span raw, char **scratch);

/*
 * Takes the fields from the settings, or else picks the evident ones, and adds a layout for each value. Where the
 * candidates are `complete`, as a header is, an unknown field fails at once; otherwise at the end, if no record had it.
 */
int fields_choose(struct fields *fields, struct scan_file *file, const candidate_list *candidates, bool complete);

/* For a table whose header came `count` times. */
void fields_report_pooled_tables(struct scan_file *file, size_t count);

static inline void fields_start_rows(const struct fields *fields, struct rows *rows, struct batch *batch) {
    rows_start(rows, batch);
    rows->rate_layouts = fields->count - fields->key_count;
    rows->timeless = fields->timeless;
}

ALWAYS_INLINE bool is_name(struct span cell) {
    return cell.length && (!is_blank(cell.bytes[0]) || span_trim(cell).length);
}

void fields_report_nameless(struct batch *batch, struct span line, struct span value);

/* For fields_add_record. The first `key_count` cells make the key. `unit` is the record's own, or NULL. */
ALWAYS_INLINE void fields_add_values(const struct fields *fields, struct rows *rows, struct span line,
                                     const struct span *cells, uint64_t numbers, size_t key_count,
                                     const struct unit *unit) {
    for (size_t field = fields->key_count; field < fields->count; field++) {
        struct span cell = cells[field], first = cells[0];
        if (!cell.length)
            continue;
        if (LIKELY(!fields->name_count || is_name(first)))
            rows_add(rows, line, field - fields->key_count,
                     LIKELY(key_count == 1 && first.bytes) ? first : rows_join(rows, cells, key_count), cell,
                     unit ? unit : &fields->units[field], numbers >> field & 1);
        else
            fields_report_nameless(rows->batch, line, cell);
    }
}

/* fields_add_record where the fields are a pair. The cells then stay in registers. */
ALWAYS_INLINE void fields_add_pair(struct rows *rows, struct span line, struct span name, struct span value,
                                   bool json_number) {
    if (LIKELY(value.length && is_name(name)))
        rows_add(rows, line, 0, name, value, &rows->batch->notation.unit, json_number);
    else if (value.length)
        fields_report_nameless(rows->batch, line, value);
}

void fields_add_scaled_record(const struct fields *fields, struct rows *rows, struct span line,
                              const struct span *cells, uint64_t numbers);

/* `cells` has one for each field, absent where the record lacks it. `numbers` has a bit for each in JSON's form. */
ALWAYS_INLINE void fields_add_record(const struct fields *fields, struct rows *rows, struct span line,
                                     const struct span *cells, uint64_t numbers) {
    if (LIKELY(fields->is_pair))
        fields_add_pair(rows, line, cells[0], cells[1], numbers >> 1 & 1);
    else if (!fields->scales)
        fields_add_values(fields, rows, line, cells, numbers, fields->key_count, NULL);
    else
        fields_add_scaled_record(fields, rows, line, cells, numbers);
}

#endif
