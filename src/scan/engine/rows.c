#include "scan/engine/rows.h"

#include "scan/engine/cell.h"

void rows_start(struct rows *rows, struct batch *batch) {
    memset(&rows->numbers, 0, sizeof rows->numbers);
    rows->count = rows->rate_layouts = 0;
    rows->batch = batch;
    batch->joined.count = 0;
    rows->timeless = 0;
}

/* Stops at the first row that is not quick, and returns its number. */
static size_t add_quick_rows(const struct rows *rows, size_t index) {
    struct batch *batch = rows->batch;
    const struct key_table keys = batch->keys;
    const char *chunk = batch->text.bytes;
    struct parsed_sample *out = batch->samples.items + batch->samples.count;
    for (size_t count = rows->count; index < count; index++) {
        const struct row *row = &rows->items[index];
        uint32_t key = key_find(&keys, row->key, key_tag(row->layout, row->unit.dimension));
        if (!LIKELY(key != NO_KEY && rows->numbers.lengths[index] == row->number_length && row->number_length))
            break;
        *out++ = (struct parsed_sample){scale_digits(&rows->numbers, index, &row->unit), key,
                                        (uint32_t)(row->line.bytes - chunk)};
    }
    batch->samples.count = (size_t)(out - batch->samples.items);
    return index;
}

static void add_slow_row(const struct rows *rows, const struct row *row) {
    struct batch *batch = rows->batch;
    struct cell cell =
        rows->rate_layouts ? cell_split(row->value, row->unit) : (struct cell){row->value, .unit = row->unit};
    struct notation notation = {cell.unit, row->json_number ? MARK_POINT : batch->notation.mark,
                                rows->timeless >> row->layout & 1};
    if (row->json_number && memchr(row->value.bytes, ',', row->value.length))
        batch_bad_line(batch, row->line, "is not a whole JSON object");
    else if (cell.rate_unit.bytes)
        batch_add_rate(batch, row->line, row->layout + rows->rate_layouts, row->key, cell.value, cell.rate_unit);
    else
        batch_add_value(batch, row->line, row->layout, row->key, cell.value, notation);
}

static void prefetch_keys(const struct rows *rows) {
    const uint32_t *slots[NUMBER_ROWS];
    for (size_t index = 0; index < rows->count; index++) {
        const struct row *row = &rows->items[index];
        slots[index] = key_prefetch_slot(&rows->batch->keys, row->key, key_tag(row->layout, row->unit.dimension));
    }
    key_prefetch(&rows->batch->keys, slots, rows->count);
}

void rows_flush(struct rows *rows) {
    struct batch *batch = rows->batch;
    if (rows->count && key_table_is_large(&batch->keys))
        prefetch_keys(rows);
    vector_best()->read_numbers(&rows->numbers, rows->count, batch_decimal_mark(batch));
    if (ARRAY_RESERVE(&batch->samples, batch->samples.count + NUMBER_ROWS))
        for (size_t index = 0; (index = add_quick_rows(rows, index)) < rows->count; index++)
            add_slow_row(rows, &rows->items[index]);
    else
        batch_no_memory(batch);
    rows->count = batch->joined.count = 0;
}

struct span rows_join(struct rows *rows, const struct span *fields, size_t count) {
    struct batch *batch = rows->batch;
    size_t size = count + BATCH_PADDING;
    for (size_t field = 0; field < count; field++)
        size += fields[field].length;
    if (batch->joined.count + size > batch->joined.capacity) {
        size += batch->joined.count;
        rows_flush(rows); /* since the queued keys are about to move */
        if (!ARRAY_RESERVE(&batch->joined, size)) {
            batch_no_memory(batch);
            return (struct span){batch->text.bytes, 0};
        }
    }
    char *start = batch->joined.items + batch->joined.count, *out = start;
    for (size_t field = 0; field < count; field++) {
        if (field)
            *out++ = FIELD_SEPARATOR;
        if (fields[field].length)
            out = mempcpy(out, fields[field].bytes, fields[field].length);
    }
    batch->joined.count = (size_t)(out - batch->joined.items);
    return span_between(start, out);
}
