/* The report: one HTML file that needs nothing else, and whose policy lets it reach nothing else. */
#include "export/page/page.h"
#include "export/lettering.h"
#include "export/plots/stack_chart.h"
#include "export/writers.h"

#include "assets.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

enum { FACT_LIMIT = 8 };

/* Each figure is laid out for each of these, and page.css shows the one that fits. */
static const struct layout {
    const char *name;
    double width;
} layouts[] = {{"wide", 1164}, {"medium", 700}, {"narrow", 368}};

/* The first few of some facts, each once. */
struct distinct {
    const char *values[FACT_LIMIT + 1];
    size_t count;
};

static void add_distinct(struct distinct *facts, const char *fact) {
    for (size_t i = 0; fact && i < facts->count; i++)
        if (strcmp(facts->values[i], fact) == 0)
            return;
    if (fact && facts->count <= FACT_LIMIT) {
        facts->values[facts->count] = facts->count < FACT_LIMIT ? fact : "and more";
        facts->count++;
    }
}

static struct distinct files_of(const struct profile *profile) {
    struct distinct files = {0};
    for (size_t i = 0; profile && i < profile->label_sets.count; i++)
        add_distinct(&files, label_set_value(profile->label_sets.items[i], "file"));
    return files;
}

static void write_title(struct text *out, const struct subject *subject) {
    struct distinct files = files_of(subject->profile);
    lettering_write_markup(out, subject->comparison ? subject->comparison->headline
                                : files.count       ? files.values[0]
                                                    : subject_name(subject));
    text_add(out, files.count > 1 ? " and other files" : "");
}

static void write_head(struct text *out, const struct subject *subject) {
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src '" PAGE_SCRIPT_HASH "'; style-src '" PLOT_STYLE_HASH "' '" PAGE_STYLE_HASH "'; "
                  "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta name=\"generator\" content=\"stint " STINT_VERSION "\">\n<title>");
    write_title(out, subject);
    text_printf(out, " · stint</title>\n<style>%s</style>\n<style>%s</style>\n</head>\n", plot_style, page_style);
}

static const char *fact_of(const struct run *run, size_t offset) {
    const char *fact;
    memcpy(&fact, (const char *)run + offset, sizeof fact);
    return fact && *fact ? fact : NULL;
}

static void write_fact(struct text *out, const char *name, const char *const *values, size_t count,
                       const char *between) {
    if (count == 0)
        return;
    text_printf(out, "<div><dt>%s</dt><dd>", name);
    for (size_t i = 0; i < count; i++) {
        text_add(out, i ? between : "");
        lettering_write_markup(out, values[i]);
    }
    text_add(out, "</dd></div>\n");
}

static void write_distinct(struct text *out, const struct profile *profile, const char *name, size_t offset) {
    struct distinct facts = {0};
    for (size_t i = 0; i < profile->runs.count; i++)
        add_distinct(&facts, fact_of(profile->runs.items[i], offset));
    write_fact(out, name, facts.values, facts.count, ", ");
}

static void write_runs(struct text *out, const struct profile *profile) {
    const char *dates[2] = {NULL, NULL};
    unsigned fewest = 0, most = 0;
    for (size_t i = 0; i < profile->runs.count; i++) {
        const struct run *run = profile->runs.items[i];
        bool dated = run->date && *run->date;
        if (dated && (!dates[0] || strcmp(run->date, dates[0]) < 0))
            dates[0] = run->date;
        if (dated && (!dates[1] || strcmp(run->date, dates[1]) > 0))
            dates[1] = run->date;
        fewest = run->cores && (!fewest || run->cores < fewest) ? run->cores : fewest;
        most = run->cores > most ? run->cores : most;
    }

    write_distinct(out, profile, "arguments", offsetof(struct run, arguments));
    if (profile->runs.count > 1)
        text_printf(out, "<div><dt>runs</dt><dd>%zu</dd></div>\n", profile->runs.count);
    write_fact(out, "date", dates, !dates[0] ? 0 : dates[0] == dates[1] ? 1 : 2, " to ");
    write_distinct(out, profile, "host", offsetof(struct run, host));
    write_distinct(out, profile, "CPU", offsetof(struct run, cpu));
    if (most)
        text_printf(out,
                    fewest < most ? "<div><dt>cores</dt><dd>%u to %u</dd></div>\n"
                                  : "<div><dt>cores</dt><dd>%u</dd></div>\n",
                    fewest, most);
}

/* What a note has between backticks is set as code. */
static void write_prose(struct text *out, const char *prose) {
    struct text markup = {0};
    lettering_write_markup(&markup, prose);
    const char *rest = text_string(&markup);
    for (const char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`')); rest = close + 1)
        text_printf(out, "%.*s<code>%.*s</code>", (int)(open - rest), rest, (int)(close - open - 1), open + 1);
    text_add(out, rest);
    sheet_drop_scratch(out, &markup);
}

/* The terminal's lines on the time on and off the CPU, and on the heap. */
static int write_totals(struct text *out, struct table table) {
    struct text lines = {0};
    int status = hot_spots_write_titles(&lines, &table);
    char *state = NULL;
    for (char *line = lines.length ? strtok_r(lines.bytes, "\n", &state) : NULL; line;
         line = strtok_r(NULL, "\n", &state)) {
        text_add(out, "<p>");
        lettering_write_markup(out, line);
        text_add(out, "</p>\n");
    }
    sheet_drop_scratch(out, &lines);
    return status;
}

static void write_notes(struct text *out, const struct profile *facts) {
    if (facts->notes.count == 0)
        return;
    text_add(out, "<ul id=\"notes\" aria-label=\"Warnings and remarks\">\n");
    for (int warnings = 1; warnings >= 0; warnings--)
        for (const struct note *note = facts->notes.items; note < facts->notes.items + facts->notes.count; note++) {
            if ((note->kind == NOTE_WARNING) != warnings)
                continue;
            text_add(out, warnings ? "<li class=\"warning\"><b>Warning:</b> " : "<li>");
            write_prose(out, note->text);
            text_add(out, "</li>\n");
        }
    text_add(out, "</ul>\n");
}

static int write_header(struct text *out, const struct subject *subject) {
    const struct profile *facts = subject_facts(subject);
    text_add(out, "<header>\n<h1>");
    write_title(out, subject);
    text_add(out, "</h1>\n<button id=\"theme\" type=\"button\" aria-pressed=\"false\">Dark</button>\n<dl>\n");
    if (subject->comparison) {
        write_fact(out, "old", &subject->comparison->names[SIDE_OLD], 1, "");
        write_fact(out, "new", &subject->comparison->names[SIDE_NEW], 1, "");
    } else {
        write_distinct(out, subject->profile, "program", offsetof(struct run, program));
        struct distinct files = files_of(subject->profile);
        write_fact(out, "files", files.values, files.count > 1 ? files.count : 0, ", ");
    }
    write_runs(out, subject->profile ? subject->profile : facts);
    /* Samples and allocations are not timed by it. */
    if (!subject->metric || !metric_has_stacks(subject->metric))
        write_distinct(out, subject->profile ? subject->profile : facts, "clock", offsetof(struct run, clock));
    text_add(out, "</dl>\n");
    int status = subject->comparison ? 0 : write_totals(out, subject->table);
    write_notes(out, facts);
    text_add(out, "</header>\n");
    return status;
}

static int write_plots(struct text *out, const struct subject *subject, double width, struct error *error) {
    size_t bars = 0;
    for (size_t i = 0; i < subject->branches.count; i++)
        bars += subject->has_parts ? !subject->branches.items[i]->parent : subject->branches.items[i]->row != NULL;
    bool several_bars = bars > 1 && bars <= STACK_LIMIT;
    /* A slope's other arguments, such as an alignment, are seldom something that it scales with. */
    bool scales =
        subject->view->speedup || subject->view->model || !subject->metric || subject->metric->role != ROLE_SLOPE;
    const char *const plots[] = {"change", "time",  scales ? "scaling" : NULL, several_bars ? "phases" : NULL,
                                 "slope",  "states"};
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        int status = plots[i] ? plot_draw(out, plots[i], subject, width, "", error) : 0;
        if (status && status != -ENODATA)
            return status;
    }
    return 0;
}

static int write_figures(struct text *out, const struct subject *subject, struct error *error) {
    int status = 0;
    text_add(out, "<div id=\"figures\">");
    for (size_t i = 0; !status && i < COUNT_OF(layouts); i++) {
        text_printf(out, "<div class=\"%s\">", layouts[i].name);
        status = write_plots(out, subject, layouts[i].width, error);
        text_add(out, "</div>");
    }
    text_add(out, "</div>\n");
    return status;
}

int page_write(struct text *out, const struct subject *subject, struct error *error) {
    write_head(out, subject);
    text_add(out, "<body>\n");
    if (write_header(out, subject) < 0)
        return error_no_memory(error);
    text_add(out, "<main>\n");
    int status = write_figures(out, subject, error);
    text_add(out, page_body);
    text_add(out, "</main>\n");
    status = status ? status : page_write_data(out, subject, error);
    text_printf(out, "<script>%s</script>\n</body>\n</html>\n", page_script);
    return status;
}
