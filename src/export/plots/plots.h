/* The pictures. Each draws on a canvas, for a file and for the page alike, at any width from PLOT_NARROWEST. */
#ifndef STINT_EXPORT_PLOTS_PLOTS_H
#define STINT_EXPORT_PLOTS_PLOTS_H

#include "export/chart.h"
#include "export/subject.h"

/* Returns 0 or fills `error`. Before it draws anything, -ENODATA says that the subject is not of its kind. */
typedef int plot_drawer(struct canvas *canvas, const struct subject *subject, struct error *error);

plot_drawer plot_flame, plot_histograms, plot_threads, plot_scaling, plot_phases, plot_states, plot_slope, plot_change,
    plot_over_time;

enum { ROW_PANEL_LIMIT = 24 };

/* A picture for each of several rows, under the row's name. Set the first four members. */
struct row_panels {
    const struct subject *subject;
    /* It leaves CHART_HEADING free at the top, and returns 0 or a negative errno. */
    int (*draw)(struct canvas *canvas, struct row *row, void *context);
    void *context;
    size_t limit;
    struct row *rows[ROW_PANEL_LIMIT];
    size_t count; /* of all that were added */
};

void row_panels_add(struct row_panels *panels, struct row *row);
/* Says if it left some out. Returns the first failure of a panel. */
int row_panels_draw(struct canvas *canvas, struct row_panels *panels);

/* Whether a reader would see two numbers, at the tables' usual three digits. */
static inline bool plot_numbers_differ(double one, double other) {
    return fabs(one - other) > 5e-4 * fmax(fabs(one), fabs(other));
}

/*
 * Lines take their colours in this order. It ignores their values, so that a line keeps its colour from one metric to
 * the next. `labels` are those that all points of the row's line have.
 */
bool plot_line_precedes(const struct row *row, const struct label_set *labels, const struct row *other,
                        const struct label_set *other_labels);

/* What the statistic `figure` is for this metric, such as "median". */
const char *plot_name_figure(const struct metric *metric);
/* Whether the row's `figure` is a sum that differs from the table's total; PLOT_TOTALS_DIFFER then says why. */
bool plot_figure_is_not_total(struct row *row);
#define PLOT_TOTALS_DIFFER "The table's totals add up all threads and runs."

const char *flame_style(const struct subject *subject, const struct branch *branch);

/* This and members_draw leave CHART_HEADING free at the top, where the page has its own heading. */
/* One row's histogram. Returns 0 or a negative errno, which is -ENODATA where it has no samples. */
int histogram_draw(struct canvas *canvas, struct row *row);

/* The subject's rows once more, with a member for each thread or rank. */
struct members {
    const char *label; /* NULL where there is only one of each */
    struct view view;
    struct table own;
    struct table *table;
    struct table *shown; /* the subject's */
};

/* Call members_free whether or not it succeeds. */
int members_build(struct members *members, const struct subject *subject, struct error *error);
void members_free(struct members *members);
/* The twin of one of the subject's rows, if it has several members; else NULL. */
struct row *members_find(struct members *members, const struct row *row);
void members_draw(struct canvas *canvas, const struct members *members, struct row *twin);

/* "+2.0%", as the tables write it. */
void change_write(struct text *out, const struct view *view, double change);

#endif
