#include "scan/general/aligned_header.h"

#include "scan/general/pair_evidence.h"

enum {
    ROWS_SAMPLED = 20,
    HEADING_WORD_LIMIT = 5,
    HEADING_LINES = 3,
    TABLES_TRIED = 200,
    OTHER_LINES_FOR_EACH_ROW = 50
};

struct headings {
    size_t count;
    struct span items[ALIGNED_COLUMN_LIMIT + 1];
};

/* False for a line with a number or with no word. */
static bool split_header(struct aligned_words *words, struct span line) {
    line = span_trim(line);
    while (span_skip(&line, "#")) {
    }
    aligned_split(words, line);
    return words->count && !words->number_count;
}

static bool is_unit_in_brackets(struct span word) {
    return word.bytes[0] == '(' || word.bytes[0] == '[';
}

static void add_word(struct headings *headings, struct span word, bool starts_heading) {
    if (starts_heading && headings->count <= ALIGNED_COLUMN_LIMIT)
        headings->items[headings->count++] = word;
    else
        headings->items[headings->count - 1] = span_between(headings->items[headings->count - 1].bytes, span_end(word));
}

/* A heading ends at a wide gap or else, with `at_spaces`, at any space. Its unit in brackets stays with it. */
static struct headings group_by_gaps(const struct aligned_words *words, bool at_spaces) {
    struct headings headings = {0};
    for (const struct aligned_word *word = words->items; word < words->items + words->count; word++)
        add_word(&headings, word->text, word->stands_apart || (at_spaces && !is_unit_in_brackets(word->text)));
    return headings;
}

/* A row, with the line that it is in. */
struct first_row {
    struct span line, cells[ALIGNED_COLUMN_LIMIT];
    size_t count;
};

/* The column whose cell lies nearest below a word of `line`. */
static size_t column_below(const struct first_row *row, struct span line, struct span word) {
    ptrdiff_t start = word.bytes - line.bytes, end = start + (ptrdiff_t)word.length, least = PTRDIFF_MAX;
    size_t nearest = 0;
    for (size_t column = 0; column < row->count; column++) {
        ptrdiff_t from = row->cells[column].bytes - row->line.bytes, to = from + (ptrdiff_t)row->cells[column].length;
        ptrdiff_t distance = (start > from ? start : from) - (end < to ? end : to);
        if (distance < least) {
            least = distance;
            nearest = column;
        }
    }
    return nearest;
}

/* Where the text starts in its line or, with `right`, where it ends. */
static ptrdiff_t edge(struct span text, struct span line, bool right) {
    return (right ? span_end(text) : text.bytes) - line.bytes;
}

/* For headings of several words that a single space may also set apart. All numbers must be flush with theirs. */
static struct headings group_by_edges(const struct aligned_words *words, struct span line, const struct first_row *row,
                                      bool right) {
    struct headings headings = {0};
    for (const struct aligned_word *word = words->items; word < words->items + words->count; word++) {
        bool starts = word->stands_apart;
        if (!starts && headings.count < row->count)
            starts = edge(word[-right].text, line, right) == edge(row->cells[headings.count - right], row->line, right);
        add_word(&headings, word->text, starts);
    }
    for (size_t column = 1; column < headings.count && column < row->count; column++)
        if (is_digit(span_end(row->cells[column])[-1]) &&
            edge(headings.items[column], line, right) != edge(row->cells[column], row->line, right))
            return (struct headings){0};
    return headings;
}

static bool has_gap(const struct aligned_words *words) {
    for (size_t index = 1; index < words->count; index++)
        if (words->items[index].stands_apart)
            return true;
    return false;
}

/* The columns of `words`, where text that single spaces join is one cell or, without `joins`, is not. */
static bool find_shape(struct aligned_shape *shape, struct first_row *row, const struct aligned_words *words,
                       bool joins) {
    row->count = 0;
    for (size_t index = 0; index < words->count; index++) {
        const struct aligned_word *word = &words->items[index];
        bool is_closed = index + 1 == words->count || words->items[index + 1].stands_apart;
        if (joins && row->count && !word->stands_apart && !shape->numeric[row->count - 1] &&
            (!word->is_number || (is_closed && has_gap(words)))) {
            row->cells[row->count - 1] = span_between(row->cells[row->count - 1].bytes, span_end(word->text));
            continue;
        }
        if (row->count == ALIGNED_COLUMN_LIMIT)
            return false;
        shape->numeric[row->count] = aligned_is_value(word);
        row->cells[row->count++] = word->text;
    }
    shape->column_count = row->count;
    return row->count > 1;
}

/* Bullets, quotes, braces and a colon before a space belong to sentences and to code, and bars to CSV. */
static bool has_punctuation(struct span line) {
    struct span rest = line, first = span_take_word(&rest);
    if (first.length == 1 && strchr("*+-", first.bytes[0]))
        return true;
    for (size_t at = 0; at < line.length; at++) {
        bool ends_word = at && (at + 1 == line.length || is_blank(line.bytes[at + 1]));
        if (strchr("\"{};=|", line.bytes[at]) || (ends_word && strchr(":,", line.bytes[at])))
            return true;
    }
    return false;
}

static bool has_sentence(const struct headings *headings) {
    for (size_t index = 0; index < headings->count; index++)
        if (count_words(headings->items[index]) > HEADING_WORD_LIMIT)
            return true;
    return false;
}

static bool is_below(struct span cell, const struct first_row *row, struct span heading, struct span line) {
    return edge(cell, row->line, false) < edge(heading, line, true) &&
           edge(cell, row->line, true) > edge(heading, line, false);
}

/* Words and cells may be equal in number by chance. Then the numbers are flush with headings, but not all with their
 * own. */
static bool defies_alignment(const struct headings *headings, struct span line, const struct first_row *row,
                             bool right) {
    size_t unnamed = row->count - headings->count, numbers = 0, flush = 0, misplaced = 0;
    for (size_t own = 0; own < headings->count; own++) {
        struct span cell = row->cells[own + unnamed];
        if (!is_digit(cell.bytes[0]) && !is_digit(span_end(cell)[-1]))
            continue;
        bool is_below_own = is_below(cell, row, headings->items[own], line);
        numbers++;
        for (size_t other = 0; other < headings->count; other++) {
            bool is_flush = edge(cell, row->line, right) == edge(headings->items[other], line, right);
            flush += is_flush;
            misplaced += is_flush && !is_below_own;
        }
    }
    return misplaced && flush > 2 && flush * 2 > numbers && !span_find(line, "\t");
}

/* A unit that a single space joins to the word before it heads a column of its own only if it stands above that. */
static bool has_stray_unit(const struct headings *headings, struct span line, const struct first_row *row) {
    for (size_t own = 1; own < headings->count; own++) {
        struct span heading = headings->items[own], cell = row->cells[own + row->count - headings->count];
        struct unit unit;
        if (heading.length > 1 && unit_parse(heading, &unit) && !span_is(heading, "min") &&
            heading.bytes == span_end(headings->items[own - 1]) + 1 && !is_below(cell, row, heading, line))
            return true;
    }
    return false;
}

static bool name_columns(struct aligned_header *header, const struct first_row *row, struct span line) {
    struct aligned_words words;
    if (!split_header(&words, line) || has_punctuation(line) || pair_line_classify(line) == PAIR_TIMED)
        return false;
    struct headings ways[] = {group_by_gaps(&words, false), group_by_gaps(&words, true),
                              group_by_edges(&words, line, row, true), group_by_edges(&words, line, row, false)};
    /* The column of names may have no heading. */
    bool is_indented = words.items[0].text.bytes - line.bytes >= span_end(row->cells[0]) - row->line.bytes;
    size_t unnamed = is_indented && !header->shape.numeric[0];
    for (const struct headings *way = ways; way < ways + COUNT_OF(ways); way++) {
        if (way->count + unnamed != row->count || has_sentence(way) || defies_alignment(way, line, row, true) ||
            defies_alignment(way, line, row, false) ||
            (has_gap(&words) && !span_find(line, "\t") && has_stray_unit(way, line, row)))
            continue;
        for (size_t column = 0; column < row->count; column++)
            header->columns[column] =
                (struct candidate){.name = column < unnamed ? span_of("name") : way->items[column - unnamed]};
        header->line = line;
        return true;
    }
    return false;
}

/* From a line such as `#  (B)  (us)  (GB/s)` below the header. */
static void take_units(struct aligned_header *header, const struct first_row *row, struct span line) {
    struct aligned_words words;
    bool has_units = split_header(&words, line);
    for (size_t index = 0; index < words.count; index++)
        has_units &= is_unit_in_brackets(words.items[index].text) && words.items[index].text.length > 2;
    for (size_t index = 0; has_units && index < words.count; index++) {
        struct span word = words.items[index].text;
        header->columns[column_below(row, line, word)].stated_unit = (struct span){word.bytes + 1, word.length - 2};
    }
}

static bool has_word_below(const struct aligned_words *words, struct span line, ptrdiff_t start, ptrdiff_t end) {
    for (const struct aligned_word *word = words->items; word < words->items + words->count; word++)
        if (edge(word->text, line, false) < end && edge(word->text, line, true) > start)
            return true;
    return false;
}

/* An empty cell in the first row makes one heading of two. A later row then has a number flush with the lost one. */
static bool has_fused_headings(const struct aligned_header *header, const struct aligned_words *first,
                               struct span rest) {
    struct aligned_words headings, words;
    struct span first_line = rest, line;
    split_header(&headings, header->line);
    for (size_t row = 0; row < ROWS_SAMPLED && span_take_line(&rest, &line) && line.length; row++) {
        aligned_split(&words, line);
        for (size_t index = 0; words.number_count > first->number_count && index < headings.count; index++) {
            struct span heading = headings.items[index].text;
            ptrdiff_t start = edge(heading, header->line, false), end = edge(heading, header->line, true);
            for (const struct aligned_word *word = words.items; word < words.items + words.count; word++)
                if (word->is_number && word->stands_apart && edge(word->text, line, true) == end &&
                    !has_word_below(first, first_line, start, end))
                    return true;
        }
    }
    return false;
}

static void sample_rows(struct aligned_header *header, struct span rest) {
    header->rows = header->measurements = 0;
    header->has_stated_unit = false;
    struct aligned_words words;
    struct span cells[ALIGNED_COLUMN_LIMIT];
    for (struct span line; header->rows < ROWS_SAMPLED && span_take_line(&rest, &line);) {
        if (aligned_is_rule(line) || span_starts(span_trim(line), "#"))
            continue;
        aligned_split(&words, line);
        if (!aligned_take_cells(&header->shape, &words, cells))
            break;
        header->rows++;
        for (size_t column = 0; column < header->shape.column_count; column++)
            candidate_note_cell(&header->columns[column], cells[column]);
    }
    for (size_t column = 0; column < header->shape.column_count; column++) {
        struct candidate *candidate = &header->columns[column];
        candidate->numeric &= header->shape.numeric[column];
        struct meaning meaning = meaning_of(candidate->name, candidate->stated_unit);
        bool measures = candidate->numeric && (meaning.kind == FIELD_TIME || meaning.kind == FIELD_RATE);
        header->measurements += measures;
        header->has_stated_unit |= candidate->numeric && (meaning.unit.dimension || meaning.kind == FIELD_RATE);
    }
}

/* The last lines with no number, nearest first. The header need not be the nearest, as a comment may follow it. */
struct lines_above {
    struct span items[HEADING_LINES];
    size_t count;
};

/* `rest` starts with the first row, which has these words. */
static bool read_table(struct aligned_header *best, const struct lines_above *above, const struct aligned_words *words,
                       struct span rest) {
    struct aligned_header header;
    struct first_row row = {.line = rest};
    best->rows = 0;
    for (size_t index = 0; index < above->count; index++)
        for (int joins = 1; joins >= 0; joins--) {
            if (!find_shape(&header.shape, &row, words, joins) || !name_columns(&header, &row, above->items[index]) ||
                has_fused_headings(&header, words, rest))
                continue;
            if (index)
                take_units(&header, &row, above->items[index - 1]);
            sample_rows(&header, rest);
            /* A title such as `Latency test` has a measurement's name too, but no gaps and no unit. */
            if (header.rows && (!best->rows || (header.has_stated_unit && !best->has_stated_unit)))
                *best = header;
        }
    return best->rows;
}

static size_t count_numeric(const struct aligned_header *header) {
    size_t count = 0;
    for (size_t column = 0; column < header->shape.column_count; column++)
        count += header->columns[column].numeric;
    return count;
}

/* Any two lines of prose may have as many words, so there must be more to show that they are a table. */
static bool looks_like_table(const struct aligned_header *header) {
    if (count_numeric(header) > 1)
        return header->rows > 1 || header->measurements;
    bool is_pair = header->shape.column_count == 2;
    return header->has_stated_unit || (!is_pair && header->measurements && header->rows > 1);
}

static bool is_wanted(struct aligned_header *header, const struct scan_settings *settings) {
    candidate_list columns = aligned_header_columns(header);
    if (settings && (settings->names.count || settings->values.count || settings->labels.count))
        return candidates_have_all(&columns, settings);
    return header->measurements && looks_like_table(header);
}

/* A quick test, which spares splitting most lines of most logs. */
static bool ends_in_number(struct span line) {
    size_t start = line.length;
    while (start && !is_blank(line.bytes[start - 1]))
        start--;
    return start < line.length && is_digit(line.bytes[start]);
}

bool aligned_header_find(struct aligned_header *header, struct span head, const struct scan_settings *settings) {
    struct aligned_header table;
    struct aligned_words words;
    struct lines_above above = {0};
    bool found = false, wanted = false;
    size_t tried = 0;
    for (struct span rest = head, line; !wanted && tried < TABLES_TRIED && span_take_line(&rest, &line);) {
        if ((!above.count && ends_in_number(line)) || aligned_is_rule(line))
            continue;
        if (split_header(&words, line)) {
            memmove(above.items + 1, above.items, sizeof above.items - sizeof *above.items);
            above.items[0] = line;
            above.count += above.count < HEADING_LINES;
        } else if (!span_starts(span_trim(line), "#")) {
            tried += above.count > 0;
            if (read_table(&table, &above, &words, span_between(line.bytes, span_end(head))) &&
                ((wanted = is_wanted(&table, settings)) ||
                 (!found && (looks_like_table(&table) || (settings && settings->format))))) {
                *header = table;
                found = true;
            }
            above.count = 0;
        }
    }
    header->lines_above = 0;
    for (struct span line; found && span_take_line(&head, &line) && line.bytes < header->line.bytes;)
        header->lines_above++;
    return found;
}

/* A small table among many pairs, or among much other text, does not explain the file. */
bool aligned_header_is_convincing(const struct aligned_header *header, struct span head) {
    struct aligned_words words;
    struct span cells[ALIGNED_COLUMN_LIMIT];
    size_t rows = 0, pairs = 0, timed = 0, others = 0;
    for (struct span line; span_take_line(&head, &line) && rows < 2 * ROWS_SAMPLED + pairs;) {
        aligned_split(&words, line);
        bool is_row = line.bytes > header->line.bytes && aligned_take_cells(&header->shape, &words, cells);
        enum pair_kind kind = is_row ? PAIR_BLANK : pair_line_classify(line);
        rows += is_row;
        pairs += kind >= PAIR_PLAIN;
        timed += kind == PAIR_TIMED;
        others += kind > PAIR_BLANK && kind < PAIR_PLAIN;
    }
    if (pairs > rows && pairs > others + rows)
        return false;
    /* Any sentence may have a word such as `speed`, above a line with one number. */
    split_header(&words, header->line);
    bool may_be_sentence = !has_gap(&words) && count_numeric(header) == 1;
    if (may_be_sentence && header->rows == 1 && rows > 1)
        return false;
    if (header->measurements && !may_be_sentence)
        return rows * OTHER_LINES_FOR_EACH_ROW >= others;
    return rows > timed && rows * 2 >= others;
}

bool aligned_heads_table(const struct aligned_shape *shape, struct span line) {
    struct aligned_words words;
    if (!split_header(&words, line))
        return false;
    bool names_amount = false;
    for (size_t index = 0; index < words.count; index++)
        names_amount |= meaning_of(words.items[index].text, (struct span){0}).kind != FIELD_UNKNOWN;
    if (!names_amount)
        return false;
    return has_gap(&words) ? words.count + 1 >= shape->column_count
                           : group_by_gaps(&words, true).count == shape->column_count;
}

bool aligned_has_headings(struct span line, size_t column_count, const size_t *columns, const struct span *names,
                          size_t count) {
    struct aligned_words words;
    struct headings headings = split_header(&words, line) ? group_by_gaps(&words, false) : (struct headings){0};
    bool fits = headings.count == column_count;
    for (size_t index = 0; fits && index < count; index++)
        fits = span_equal(headings.items[columns[index]], names[index]);
    return fits;
}
