/* Where a delimited table ends, at another's header, and where it goes on, at its own. */
#ifndef STINT_SCAN_GENERAL_CSV_EXTENT_H
#define STINT_SCAN_GENERAL_CSV_EXTENT_H

#include "scan/general/csv_header.h"

struct csv_extent {
    /* Fixed once the reader has begun. */
    char delimiter;
    struct span header;
    bool is_ruled, is_double_spaced;
    const struct fields *given_fields; /* NULL, or those with which another table is read too, in the same places */

    uint64_t last_gap, last_text_row; /* line numbers */
    size_t repeats;
    bool has_other_table;
};

int csv_extent_begin(struct csv_extent *extent, struct scan_file *file, const struct csv_header *header,
                     const struct fields *fields);
/*
 * From `parse_lines`, for a line that may be no row; `rest` follows it in the chunk. Queues what csv_extent_apply needs
 * to know. False for a line that is neither data nor bad, such as an empty one, a rule or the table's own header.
 * It `is_sound` if its quotes and its number of cells suit the table.
 */
bool csv_extent_inspect(const struct csv_extent *extent, struct batch *batch, struct span line, struct span rest,
                        bool is_sound);
void csv_extent_apply(struct csv_extent *extent, struct scan_file *file, const void *event);
void csv_extent_end(const struct csv_extent *extent, struct scan_file *file);

#endif
