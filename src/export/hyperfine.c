/* What hyperfine's --export-json writes: a result for each command and set of parameters, in seconds. */
#include "export/writers.h"
#include "render/sheet.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { TIMES_LIMIT = 1000000 };

/* A sweep gives this prefix to a parameter that is named like one of its own labels. */
static const char *parameter_name(const struct label *label) {
    static const char prefix[] = "param.";
    return strncmp(label->key, prefix, strlen(prefix)) == 0 ? label->key + strlen(prefix) : label->key;
}

/* The command as it was run: each {NAME} that a label fills in is replaced. */
static void write_command(struct text *out, const struct row *row) {
    struct text command = {0};
    if (!row_is_command(row))
        path_write(&command, row->path);
    for (const char *at = row_is_command(row) ? row->path->name : ""; *at;) {
        const struct label *label = row->labels->items, *end = label + row->labels->count;
        size_t length = strcspn(at + 1, "{}");
        while (label < end && !(at[0] == '{' && at[1 + length] == '}' && strlen(parameter_name(label)) == length &&
                                memcmp(parameter_name(label), at + 1, length) == 0))
            label++;
        text_add_bytes(&command, label < end ? label->value : at, label < end ? strlen(label->value) : 1);
        at += label < end ? length + 2 : 1;
    }
    text_add_json(out, text_string(&command));
    sheet_drop_scratch(out, &command);
}

static void write_seconds(struct text *out, double ns) {
    text_add_json_number(out, ns / NS_PER_SECOND);
}

static void write_statistic(struct text *out, const char *key, struct row *row, const char *statistic) {
    text_printf(out, ",\n      \"%s\": ", key);
    write_seconds(out, row ? row_value(row, statistic) : NAN);
}

struct listing {
    struct text *out;
    size_t count;
};

static void write_times(void *context, const struct tally *tallies, size_t count) {
    struct listing *listing = context;
    for (size_t i = 0; i < count; i++)
        for (uint64_t copy = 0; copy < tallies[i].count; copy++) {
            text_add(listing->out, listing->count++ ? ", " : "");
            write_seconds(listing->out, tallies[i].value);
        }
}

static int write_samples(struct text *out, const struct row *row) {
    const struct distribution *all = &row->measures->distribution;
    if (all->flags || all->moments.count > TIMES_LIMIT)
        return 0;
    struct listing listing = {out, 0};
    text_add(out, ",\n      \"times\": [");
    int status = row->parts->runs.count && row_is_command(row) ? 0 : distribution_visit(all, write_times, &listing);
    for (size_t i = 0; !status && row_is_command(row) && i < row->parts->runs.count; i++)
        status = distribution_visit(&row->parts->runs.items[i]->measures->distribution, write_times, &listing);
    text_add_char(out, ']');
    return status;
}

static bool is_of_run(const void *series, const void *id) {
    return strcmp(label_set_value(((const struct series *)series)->labels, "run"), id) == 0;
}

/* A sweep saves a series for each exit code that is not 0. */
static int index_exit_codes(struct hash_set *codes, const struct profile *profile) {
    int status = 0;
    for (size_t i = 0; !status && i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        const char *id = series->metric->role == ROLE_EXIT_CODE ? label_set_value(series->labels, "run") : NULL;
        status = id ? hash_set_add(codes, hash_bytes(id, strlen(id)), series) : 0;
    }
    return status;
}

static void write_exit_codes(struct text *out, const struct row *row, const struct hash_set *codes) {
    text_add(out, ",\n      \"exit_codes\": [");
    for (size_t i = 0; i < row->parts->runs.count; i++) {
        const struct run *run = row->parts->runs.items[i]->run;
        const struct series *code =
            run ? hash_set_find(codes, hash_bytes(run->id, strlen(run->id)), is_of_run, run->id) : NULL;
        text_add(out, i ? ", " : "");
        text_add_number(out, code ? code->measures.distribution.max : 0);
    }
    text_add_char(out, ']');
}

static void write_parameters(struct text *out, const struct label_set *labels) {
    for (size_t i = 0; i < labels->count; i++) {
        text_add(out, i ? ", " : ",\n      \"parameters\": {");
        text_add_json(out, parameter_name(&labels->items[i]));
        text_add(out, ": ");
        text_add_json(out, labels->items[i].value);
    }
    text_add(out, labels->count ? "}" : "");
}

static int write_result(struct text *out, struct row *row, const struct hash_set *codes) {
    text_add(out, "\n    {\n      \"command\": ");
    write_command(out, row);
    write_statistic(out, "mean", row, "mean");
    write_statistic(out, "stddev", row, "sd");
    write_statistic(out, "median", row, "median");
    write_statistic(out, "user", row_sibling_with_role(row, ROLE_USER_CPU), "mean");
    write_statistic(out, "system", row_sibling_with_role(row, ROLE_SYSTEM_CPU), "mean");
    write_statistic(out, "min", row, "min");
    write_statistic(out, "max", row, "max");
    int status = write_samples(out, row);
    if (row->measures->distribution.moments.count == 0)
        text_add(out, ",\n      \"exit_codes\": [null]");
    else if (row_is_command(row))
        write_exit_codes(out, row, codes);
    write_parameters(out, row->labels);
    text_add(out, "\n    }");
    return status;
}

int hyperfine_write(struct text *out, const struct subject *subject, struct error *error) {
    if (subject->metric && strcmp(subject->metric->unit, UNIT_TIME) != 0)
        return error_set(error, EINVAL,
                         "hyperfine holds only times, and the metric %s is not one; see --metric and --input-unit",
                         subject->metric->name);
    bool has_commands = false;
    for (size_t i = 0; i < subject->branches.count; i++)
        has_commands |= subject->branches.items[i]->row && row_is_command(subject->branches.items[i]->row);
    text_add(out, "{\n  \"results\": [");
    struct hash_set codes = {0};
    int status = index_exit_codes(&codes, subject->profile);
    for (size_t i = 0, written = 0; !status && i < subject->branches.count; i++) {
        struct row *row = subject->branches.items[i]->row;
        /* A command whose hook failed has no times, but a comparison must see that it failed. */
        if (!row || (row->measures->distribution.moments.count == 0 && !(row->failed && row_is_command(row))) ||
            (has_commands && !row_is_command(row)))
            continue;
        text_add(out, written++ ? "," : "");
        status = write_result(out, row, &codes);
    }
    text_add(out, "\n  ]\n}\n");
    hash_set_free(&codes);
    return status ? error_system(error, -status, "cannot read the samples") : 0;
}
