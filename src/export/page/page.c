/* The report: one HTML file that needs nothing else, and whose policy lets it reach nothing else. */
#include "export/lettering.h"
#include "export/page/page_data.h"
#include "export/plots/stack_chart.h"
#include "export/writers.h"

#include "assets.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

enum { PAGE_WIDTH = 1164, FACT_LIMIT = 8 };

static void write_head(struct text *out, const struct subject *subject) {
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src '" PAGE_SCRIPT_HASH "'; style-src '" PLOT_STYLE_HASH "' '" PAGE_STYLE_HASH "'; "
                  "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta name=\"generator\" content=\"stint " STINT_VERSION "\">\n<title>");
    lettering_write_markup(out, subject_name(subject));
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
    const char *values[FACT_LIMIT + 1];
    size_t count = 0;
    for (size_t i = 0; i < profile->runs.count && count <= FACT_LIMIT; i++) {
        size_t known = 0;
        const char *fact = fact_of(profile->runs.items[i], offset);
        while (fact && known < count && strcmp(values[known], fact) != 0)
            known++;
        if (fact && known == count)
            values[count++] = known < FACT_LIMIT ? fact : "and more";
    }
    write_fact(out, name, values, count, ", ");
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
    write_distinct(out, profile, "source", offsetof(struct run, source));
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
    write_distinct(out, profile, "clock", offsetof(struct run, clock));
}

static void write_header(struct text *out, const struct subject *subject) {
    const struct profile *facts = subject_facts(subject);
    text_add(out, "<header>\n<h1>");
    lettering_write_markup(out, subject_name(subject));
    text_add(out, "</h1>\n<button id=\"theme\" type=\"button\" aria-pressed=\"false\">Dark</button>\n<dl>\n");
    if (subject->comparison) {
        write_fact(out, "old", &subject->comparison->names[SIDE_OLD], 1, "");
        write_fact(out, "new", &subject->comparison->names[SIDE_NEW], 1, "");
    } else {
        write_distinct(out, subject->profile, "program", offsetof(struct run, program));
    }
    write_runs(out, subject->profile ? subject->profile : facts);
    text_add(out, "</dl>\n</header>\n");
    if (subject->comparison) {
        text_add(out, "<p id=\"headline\"><b>");
        lettering_write_markup(out, subject->comparison->headline);
        text_add(out, "</b></p>\n");
    }
    if (facts->notes.count == 0)
        return;
    text_add(out, "<ul id=\"notes\" aria-label=\"Warnings and remarks\" tabindex=\"0\">\n");
    for (int warnings = 1; warnings >= 0; warnings--)
        for (const struct note *note = facts->notes.items; note < facts->notes.items + facts->notes.count; note++) {
            if ((note->kind == NOTE_WARNING) != warnings)
                continue;
            text_add(out, warnings ? "<li class=\"warning\"><b>Warning:</b> " : "<li>");
            lettering_write_markup(out, note->text);
            text_add(out, "</li>\n");
        }
    text_add(out, "</ul>\n");
}

static int write_plots(struct text *out, const struct subject *subject, struct error *error) {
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
        int status = plots[i] ? plot_draw(out, plots[i], subject, PAGE_WIDTH, "", error) : 0;
        if (status && status != -ENODATA)
            return status;
    }
    return 0;
}

static int write_flame(struct text *out, const struct subject *subject, struct error *error) {
    if (!(subject->total > 0) || !(subject->has_parts || (subject->comparison && subject->branches.count > 2)))
        return 0;
    struct canvas canvas = subject_canvas(subject, CANVAS_SVG, PAGE_WIDTH);
    canvas.height = flame_draw_key(&canvas, subject);
    text_add(out, "<section>\n");
    canvas_write_svg(out, &canvas, "Key to the flame graph", "");
    text_add(out, "<div id=\"flame\"></div>\n<div class=\"bar\"><span id=\"pointed\"></span>"
                  "<button id=\"unzoom\" type=\"button\" disabled>Zoom out</button></div>\n</section>\n");
    return canvas_free(&canvas) ? error_no_memory(error) : 0;
}

int page_write(struct text *out, const struct subject *subject, struct error *error) {
    write_head(out, subject);
    text_add(out, "<body>\n");
    write_header(out, subject);
    text_add(out, "<main>\n");
    int status = write_plots(out, subject, error);
    status = status ? status : write_flame(out, subject, error);
    text_add(out, page_body);
    text_add(out, "</main>\n");
    status = status ? status : page_write_data(out, subject, error);
    text_printf(out, "<script>%s</script>\n</body>\n</html>\n", page_script);
    return status;
}
