/* The pictures. Each draws on a canvas, for an SVG file and for the page alike. */
#ifndef STINT_EXPORT_PLOTS_PLOTS_H
#define STINT_EXPORT_PLOTS_PLOTS_H

#include "export/chart.h"
#include "export/subject.h"

/* Returns 0 or fills `error`. Before it draws anything, -ENODATA says that the subject is not of its kind. */
typedef int plot_drawer(struct canvas *canvas, const struct subject *subject, struct error *error);

plot_drawer plot_flame, plot_histograms, plot_threads, plot_scaling, plot_phases, plot_states, plot_slope, plot_change,
    plot_over_time;

/* A picture of one row leaves room for this. The page has its own heading there. */
static inline void plot_heading(struct canvas *canvas, const struct subject *subject, const struct row *row) {
    struct text *heading = canvas_phrase(canvas);
    name_write_row(heading, subject, row->labels, row->path, NULL);
    chart_heading(canvas, 0, text_string(heading));
}

/* A flame graph's measures, which the page's script needs to zoom. */
enum { FLAME_ROW_HEIGHT = 20, FLAME_THINNEST = 2 };

const char *flame_style(const struct subject *subject, const struct branch *branch);
/* What follows a frame's name: its total, or its change. */
void flame_write_number(struct text *out, const struct canvas *canvas, const struct subject *subject,
                        const struct branch *branch);
/* The heading and the legend; returns where they end. */
double flame_draw_key(struct canvas *canvas, const struct subject *subject);

/* One row's histogram. Returns 0 or a negative errno, which is -ENODATA where it has no samples. */
int histogram_draw(struct canvas *canvas, struct row *row);

/* The subject's rows once more, with a member for each thread or rank. */
struct members {
    const char *label; /* NULL where there is only one of each */
    struct view view;
    struct table own;
    struct table *table;
};

/* Call members_free whether or not it succeeds. */
int members_build(struct members *members, const struct subject *subject, struct error *error);
void members_free(struct members *members);
/* The twin of one of the subject's rows, if it has several members; else NULL. */
struct row *members_find(struct members *members, const struct row *row);
void members_draw(struct canvas *canvas, const struct members *members, struct row *twin);

/* "+2.0%", as the tables write it. */
void change_write(struct text *out, const struct subject *subject, double change);

#endif
