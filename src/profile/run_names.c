#include "profile/run_names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* An id starts with its time in microseconds; see profile_add_run. */
enum { RUN_ID_DIGITS = 16, RUN_DATED_SPAN_US = 60 * 1000 * 1000 };

struct run_naming {
    const char *id;
    struct label_set *labels;
};

static bool run_id_is_made(const char *id) {
    return id && strspn(id, "0123456789") == RUN_ID_DIGITS && id[RUN_ID_DIGITS] == '-';
}

static int run_naming_compare(const void *left, const void *right) {
    return natural_compare(((const struct run_naming *)left)->id, ((const struct run_naming *)right)->id);
}

static const char *run_make_name(struct profile *profile, const char *id, size_t number, bool is_dated) {
    const struct run *run = is_dated ? profile_find_run(profile, id) : NULL;
    const char *time = run && run->date ? strchr(run->date, 'T') : NULL;
    char name[64];
    if (time)
        snprintf(name, sizeof name, "#%zu %.10s %.5sZ", number, run->date, time + 1);
    else
        snprintf(name, sizeof name, "#%zu", number);
    return profile_text(profile, name, strlen(name));
}

static int run_rename_in_note(struct profile *profile, struct note *note, const struct run_naming *runs, size_t count) {
    struct text renamed = {0};
    const char *rest = note->text;
    for (const char *at; (at = strstr(rest, "run="));) {
        at += strlen("run=");
        text_add_bytes(&renamed, rest, (size_t)(at - rest));
        char id[64];
        size_t length = strspn(at, "0123456789abcdef-.");
        length -= length && at[length - 1] == '.';
        snprintf(id, sizeof id, "%.*s", (int)length, at);
        const struct run_naming *run =
            bsearch(&(struct run_naming){.id = id}, runs, count, sizeof *runs, run_naming_compare);
        text_add(&renamed, run ? run->labels->run_name : "");
        rest = run ? at + length : at;
    }
    text_add(&renamed, rest);
    const char *text = profile_text(profile, text_string(&renamed), renamed.length);
    if (text_finish(&renamed) < 0 || !text)
        return -ENOMEM;
    note->text = text;
    return 0;
}

int profile_name_runs(struct profile *profile, bool in_notes) {
    ARRAY(struct run_naming) runs = {0};
    int status = 0;
    for (size_t i = 0; status == 0 && i < profile->label_sets.count; i++) {
        struct run_naming run = {label_set_value(profile->label_sets.items[i], "run"), profile->label_sets.items[i]};
        if (run_id_is_made(run.id) && !ARRAY_PUSH(&runs, run))
            status = -ENOMEM;
    }
    if (runs.count == 0)
        return status;
    array_sort(runs.items, runs.count, sizeof *runs.items, run_naming_compare);
    bool is_dated =
        strtoull(runs.items[runs.count - 1].id, NULL, 10) - strtoull(runs.items[0].id, NULL, 10) >= RUN_DATED_SPAN_US;
    for (size_t i = 0, number = 0; status == 0 && i < runs.count; i++) {
        number += i == 0 || runs.items[i].id != runs.items[i - 1].id;
        if (!(runs.items[i].labels->run_name = run_make_name(profile, runs.items[i].id, number, is_dated)))
            status = -ENOMEM;
    }
    for (size_t i = 0; status == 0 && in_notes && i < profile->notes.count; i++)
        status = run_rename_in_note(profile, &profile->notes.items[i], runs.items, runs.count);
    free(runs.items);
    return status;
}
