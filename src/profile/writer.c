/* The profile file, as docs/reference/profile-format.md describes it. Each item of a list has a line, for grep and
 * diff. */
#include "profile/intern.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static void put_key(struct text *out, const char *key) {
    text_add(out, ",\"");
    text_add(out, key);
    text_add(out, "\":");
}

/* The members below are left out where they are NULL, 0 or false. */
static void put_text(struct text *out, const char *key, const char *value) {
    if (!value)
        return;
    put_key(out, key);
    text_add_json(out, value);
}

static void put_count(struct text *out, const char *key, uint64_t value) {
    if (value == 0)
        return;
    put_key(out, key);
    text_add_integer(out, value);
}

static void put_flag(struct text *out, const char *key, bool value) {
    if (!value)
        return;
    put_key(out, key);
    text_add(out, "true");
}

/* JSON has no word for a sum that overflowed. */
static void put_any_number(struct text *out, const char *key, double value) {
    put_key(out, key);
    text_add_json_number(out, value);
}

static void put_number(struct text *out, const char *key, double value) {
    if (value != 0)
        put_any_number(out, key, value);
}

static void put_wide(struct text *out, const char *key, const char *low_key, struct wide value) {
    put_number(out, key, value.high);
    put_number(out, low_key, value.low);
}

static void put_moments(struct text *out, const struct moments *moments) {
    text_add(out, "\"count\":");
    text_add_integer(out, moments->count);
    put_any_number(out, "sum", moments->sum.high);
    put_number(out, "sum_low", moments->sum.low);
    put_wide(out, "squares", "squares_low", moments->squares);
}

/* `words` are "a|b|c". */
static void put_word(struct text *out, const char *key, const char *words, unsigned index) {
    for (; index > 0; index--)
        words = strchr(words, '|') + 1;
    text_printf(out, ",\"%s\":\"%.*s\"", key, (int)strcspn(words, "|"), words);
}

static void put_labels(struct text *out, const struct label *labels, size_t count) {
    text_add(out, "\"labels\":{");
    for (size_t index = 0; index < count; index++) {
        if (index > 0)
            text_add_char(out, ',');
        text_add_json(out, labels[index].key);
        text_add_char(out, ':');
        text_add_json(out, labels[index].value);
    }
    text_add_char(out, '}');
}

/* Starts an item of a list, up to its first member. */
static void put_item(struct text *out, size_t index, const char *key, const char *value) {
    text_add(out, index > 0 ? ",\n{\"" : "\n{\"");
    text_add(out, key);
    text_add(out, "\":");
    text_add_json(out, value);
}

static void put_label_keys(struct text *out, const struct profile *profile) {
    for (size_t index = 0; index < profile->label_keys.count; index++) {
        const struct label_key *key = &profile->label_keys.items[index];
        put_item(out, index, "key", key->key);
        put_flag(out, "counts_threads", key->counts_threads);
        for (size_t value = 0; value < key->order.count; value++) {
            text_add(out, value > 0 ? "," : ",\"order\":[");
            text_add_json(out, key->order.items[value]);
        }
        text_add(out, key->order.count > 0 ? "]}" : "}");
    }
}

static void put_metrics(struct text *out, const struct profile *profile) {

    for (size_t index = 0; index < profile->metrics.count; index++) {
        const struct metric *metric = profile->metrics.items[index];
        put_item(out, index, "name", metric->name);
        put_text(out, "unit", metric->unit);
        put_word(out, "better", BETTER_WORDS, metric->better);
        put_word(out, "combine", COMBINE_WORDS, metric->combine);
        put_word(out, "each", SAMPLE_WORDS, metric->each);
        put_word(out, "figure", FIGURE_WORDS, metric->figure);
        if (metric->role)
            put_word(out, "role", ROLE_WORDS, metric->role);
        put_text(out, "noun", metric->noun);
        put_flag(out, "main", metric->main);
        put_flag(out, "auxiliary", metric->auxiliary);
        put_flag(out, "rounded", metric->rounded);
        put_flag(out, "derived", metric->derived);
        put_flag(out, "exact", metric->exact);
        text_add_char(out, '}');
    }
}

static void put_notes(struct text *out, const struct profile *profile) {
    for (size_t index = 0; index < profile->notes.count; index++) {
        put_item(out, index, "kind", profile->notes.items[index].kind == NOTE_WARNING ? "warning" : "remark");
        put_text(out, "text", profile->notes.items[index].text);
        text_add_char(out, '}');
    }
}

static void put_paths(struct text *out, const struct profile *profile) {
    for (size_t index = 0; index < profile->paths.count; index++) {
        const struct path *path = profile->paths.items[index];
        put_item(out, index, "name", path->name);
        if (path->parent) {
            put_key(out, "parent");
            text_add_integer(out, path->parent->index);
        }
        put_text(out, "detail", path->detail);
        if (path->position) {
            put_text(out, "file", path->position->file);
            put_count(out, "line", path->position->line);
            put_text(out, "full_name", path->position->full_name);
        }
        if (path->state) {
            put_word(out, "category", CATEGORY_WORDS, path->state->category);
            if (path->state->construct)
                put_word(out, "construct", CONSTRUCT_WORDS, path->state->construct);
            put_text(out, "runtime", path->state->runtime);
        }
        text_add_char(out, '}');
    }
}

static void put_runs(struct text *out, const struct profile *profile) {
    for (size_t index = 0; index < profile->runs.count; index++) {
        const struct run *run = profile->runs.items[index];
        put_item(out, index, "id", run->id);
        put_text(out, "whole", run->whole);
        put_text(out, "source", run->source);
        put_text(out, "program", run->program);
        put_text(out, "arguments", run->arguments);
        put_text(out, "failure", run->failure);
        put_text(out, "unreached", run->unreached);
        put_text(out, "job", run->job);
        put_text(out, "host", run->host);
        put_text(out, "cpu", run->cpu);
        put_count(out, "cores", run->cores);
        put_text(out, "date", run->date);
        put_text(out, "clock", run->clock);
        put_text(out, "cycle_kind", run->cycle_kind);
        put_number(out, "cycle_ns", run->cycle_ns);
        put_number(out, "zone_cost_ns", run->zone_cost_ns);
        put_number(out, "elapsed_ns", run->elapsed_ns);
        put_number(out, "interval_ns", run->interval_ns);
        put_number(out, "busy_ns", run->busy_ns);
        put_number(out, "cpu_wait_ns", run->cpu_wait_ns);
        put_count(out, "unread_lines", run->unread_lines);
        put_text(out, "sweep", run->sweep.id);
        put_count(out, "cell", run->sweep.cell);
        put_number(out, "sweep_ns", run->sweep.spent_ns);
        put_flag(out, "ends_cell", run->sweep.ends_cell);
        if (run->label_count) {
            text_add_char(out, ',');
            put_labels(out, run->labels, run->label_count);
        }
        text_add_char(out, '}');
    }
}

static void put_participants(struct text *out, const struct profile *profile) {
    for (size_t index = 0; index < profile->participants.count; index++) {
        const struct participant *participant = &profile->participants.items[index];
        text_add(out, index > 0 ? ",\n{" : "\n{");
        put_labels(out, participant->labels->items, participant->labels->count);
        put_count(out, "start", participant->start_ns);
        put_count(out, "end", participant->end_ns);
        text_add_char(out, '}');
    }
}

static void put_estimates(struct text *out, unsigned flags) {
    static const char *const names[] = {"quantiles", "extremes", "sum"};
    const char *before = ",\"estimated\":true,\"estimates\":[";
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (flags & 1U << bit) {
            text_add(out, before);
            text_add_json(out, names[bit]);
            before = ",";
        }
    text_add(out, flags & (ESTIMATED_QUANTILES | ESTIMATED_EXTREMES | ESTIMATED_SUM) ? "]" : ",\"estimated\":false");
}

static void put_tallies(struct text *out, const struct tally *tallies, size_t count) {
    bool repeats = false;
    text_add(out, ",\"values\":[");
    for (size_t index = 0; index < count; index++) {
        if (index > 0)
            text_add_char(out, ',');
        text_add_number(out, tallies[index].value);
        repeats |= tallies[index].count != 1;
    }
    for (size_t index = 0; repeats && index < count; index++) {
        text_add(out, index > 0 ? "," : "],\"counts\":[");
        text_add_integer(out, tallies[index].count);
    }
    text_add_char(out, ']');
}

static int put_distribution(struct text *out, const struct distribution *distribution) {
    put_moments(out, &distribution->moments);
    if (distribution->moments.count > 0 && !(distribution->flags & (ESTIMATED_SUM | TOTALS_ONLY))) {
        put_any_number(out, "min", distribution->min);
        put_any_number(out, "max", distribution->max);
    }
    put_number(out, "sum_variance", distribution->sum_variance);
    if (distribution->flags & TOTALS_ONLY) {
        put_estimates(out, distribution->flags);
        put_flag(out, "totals_only", true);
        return 0;
    }
    struct distribution condensed = {0};
    bool ready = !distribution->stored && distribution->settled == distribution->tallies.count &&
                 distribution->settled <= PROFILE_EXACT_VALUE_LIMIT;
    int status = ready ? 0 : distribution_condense(&condensed, distribution, PROFILE_EXACT_VALUE_LIMIT);
    const struct distribution *sorted = ready ? distribution : &condensed;
    put_estimates(out, distribution->flags | sorted->flags);
    put_tallies(out, sorted->tallies.items, sorted->tallies.count);
    distribution_free(&condensed);
    return status;
}

static void put_slow_calls(struct text *out, const struct slow_calls *calls) {
    for (size_t index = 0; calls && index < calls->count; index++) {
        const struct slow_call *call = &calls->items[index];
        text_add(out, index > 0 ? ",{\"value\":" : ",\"slowest\":[{\"value\":");
        text_add_number(out, call->value);
        if (!isnan(call->start_ns))
            put_any_number(out, "start", call->start_ns);
        put_count(out, "unix_us", call->unix_us);
        put_count(out, "tid", call->thread_id);
        put_flag(out, "suspended", call->was_suspended);
        put_text(out, "tag", call->tag);
        put_text(out, "file", call->file);
        put_count(out, "line", call->line);
        text_add(out, index + 1 < calls->count ? "}" : "}]");
    }
}

static bool is_namesake(const void *item, const void *metric) {
    return item != metric && metrics_are_comparable(item, metric);
}

static int put_series(struct text *out, const struct profile *profile, const struct series *series) {
    const struct metric *metric = series->metric;
    text_add(out, "\"path\":");
    text_add_integer(out, series->path->index);
    text_add_char(out, ',');
    put_labels(out, series->labels->items, series->labels->count);
    put_text(out, "metric", metric->name);
    put_text(out, "unit", metric->unit);
    if (hash_set_find(&profile->metric_index, intern_hash(metric->name, metric->unit, NULL), is_namesake, metric))
        text_printf(out, ",\"metric_index\":%zu", metric->index);
    put_flag(out, "outside_total", !series_is_in_total(series));
    put_flag(out, "failed", series->failed);
    put_flag(out, "pooled", series->pooled);
    put_number(out, "chain", series->chain);
    text_add_char(out, ',');
    const struct measures *measures = &series->measures;
    int status = put_distribution(out, &measures->distribution);
    if (measures->first.count > 0) {
        text_add(out, ",\"first\":{");
        put_moments(out, &measures->first);
        text_add_char(out, '}');
    }
    const struct self_times *self = measures->distribution.self;
    put_number(out, "self_variance", self ? self->variance : 0);
    if (self && self->moments.count) {
        text_add(out, ",\"self\":{");
        put_moments(out, &self->moments);
        put_any_number(out, "min", self->min);
        put_any_number(out, "max", self->max);
        text_add_char(out, '}');
    }
    put_wide(out, "nested", "nested_low", measures->nested);
    put_number(out, "overhead", measures->overhead);
    put_number(out, "self_overhead", measures->self_overhead);
    put_wide(out, "items", "items_low", measures->items);
    put_count(out, "open", measures->open);
    put_number(out, "step", measures->step);
    put_slow_calls(out, series->slowest);
    text_add_char(out, '}');
    return status;
}

static void put_name(struct text *out, struct text *scratch, const struct path *path) {
    text_clear(scratch);
    path_write(scratch, path);
    text_add(out, "\"name\":");
    text_add_json(out, text_string(scratch));
    text_add_char(out, ',');
}

static int put_profile(struct text *out, const struct profile *profile, bool has_names, struct error *error) {
    static const struct {
        const char *key;
        void (*put)(struct text *out, const struct profile *profile);
    } lists[] = {{"labels", put_label_keys}, {"metrics", put_metrics}, {"notes", put_notes},
                 {"paths", put_paths},       {"runs", put_runs},       {"participants", put_participants}};
    text_printf(out, "{\"format\":\"stint\",\"version\":%d,\"generator\":\"stint " STINT_VERSION "\"",
                PROFILE_FORMAT_VERSION);
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        text_printf(out, ",\n\"%s\":[", lists[index].key);
        lists[index].put(out, profile);
        text_add_char(out, ']');
    }
    text_add(out, ",\n\"series\":[");
    struct text name = {0};
    int status = 0;
    for (size_t index = 0; status == 0 && !out->failure && index < profile->series.count; index++) {
        const struct series *series = profile->series.items[index];
        text_add(out, index > 0 ? ",\n{" : "\n{");
        /* Stacks are so many and so deep that their names would be most of the file. */
        if (has_names && !metric_has_stacks(series->metric))
            put_name(out, &name, series->path);
        status = put_series(out, profile, series);
    }
    text_add(out, "]}\n");
    if (text_finish(&name) < 0 || status == -ENOMEM)
        return error_no_memory(error);
    return status < 0 ? error_system(error, -status, "cannot read the samples again to save them") : 0;
}

int profile_write(struct text *out, const struct profile *profile, struct error *error) {
    return put_profile(out, profile, true, error);
}

int profile_write_compactly(struct text *out, const struct profile *profile, struct error *error) {
    return put_profile(out, profile, false, error);
}
