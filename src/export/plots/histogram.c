/* A row's samples on a logarithmic axis, with its percentiles, and its first calls against the later ones. */
#include "export/plots/plots.h"

#include <errno.h>
#include <math.h>

enum { BIN_LIMIT = 60, PLOT_HEIGHT = 150, ZERO_WIDTH = 38, PANEL_LIMIT = 12, MARK_COUNT = 3, NAME_WIDTH = 32 };

struct histogram {
    double least, least_positive, most;
    struct axis values, counts;
    size_t bin_count;
    uint64_t bins[BIN_LIMIT];
    uint64_t zeros; /* which a logarithmic axis has no place for: they stand to its left */
};

static void find_range(void *context, const struct tally *tallies, size_t count) {
    struct histogram *histogram = context;
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        if (tally->value < histogram->least)
            histogram->least = tally->value;
        if (tally->value > histogram->most)
            histogram->most = tally->value;
        if (tally->value > 0 && tally->value < histogram->least_positive)
            histogram->least_positive = tally->value;
    }
}

static void fill_bins(void *context, const struct tally *tallies, size_t count) {
    struct histogram *histogram = context;
    const struct axis *axis = &histogram->values;
    double bins_per_pixel = (double)histogram->bin_count / (axis->plot.right - axis->plot.left);
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        if (tally->value == 0 && axis->options & AXIS_LOGARITHMIC) {
            histogram->zeros += tally->count;
            continue;
        }
        double bin = (axis_place(axis, tally->value) - axis->plot.left) * bins_per_pixel;
        size_t last = histogram->bin_count - 1;
        histogram->bins[bin >= (double)last ? last : bin > 0 ? (size_t)bin : 0] += tally->count;
    }
}

/* Under --across a sample is a member's sum. */
static const char *name_of_samples(const struct row *row) {
    return row->parts->members.count ? "sums" : row->metric->each == SAMPLE_CALL ? "calls" : "samples";
}

static int count_samples(const struct canvas *canvas, struct histogram *histogram, const struct row *row,
                         struct box plot) {
    const struct distribution *distribution = &row->measures->distribution;
    *histogram = (struct histogram){INFINITY, INFINITY, -INFINITY, .bin_count = BIN_LIMIT};
    int status = distribution_visit(distribution, find_range, histogram);
    if (status || histogram->least > histogram->most || row->metric->each == SAMPLE_WEIGHT)
        return status ? status : -ENODATA;
    if (distribution->moments.count < 200)
        histogram->bin_count /= 2;
    histogram->values = (struct axis){row->metric->name, row->metric->unit, plot, .options = 0};
    bool logarithmic =
        axis_choose_scale(canvas, &histogram->values, histogram->least < 0 ? 0 : histogram->least_positive, true);
    histogram->values.plot.left += logarithmic && histogram->least == 0 ? ZERO_WIDTH : 0;
    axis_cover(&histogram->values, logarithmic ? histogram->least_positive : histogram->least, histogram->most);
    status = distribution_visit(distribution, fill_bins, histogram);
    uint64_t tallest = histogram->zeros;
    for (size_t i = 0; i < histogram->bin_count; i++)
        tallest = histogram->bins[i] > tallest ? histogram->bins[i] : tallest;
    histogram->counts =
        (struct axis){name_of_samples(row), UNIT_NONE, plot, .options = AXIS_UPRIGHT | AXIS_WHOLE | AXIS_GRID};
    /* A logarithmic axis starts below 1, so that a bar of one sample has a height. */
    axis_cover_numbers(canvas, &histogram->counts, 0.5, (double)tallest, false);
    return status;
}

/* One slow call in a million is what the reader looks for, so no bar is too low to see. */
static double bar_top(const struct histogram *histogram, uint64_t count) {
    double base = histogram->counts.plot.bottom;
    return count ? fmin(round(axis_place(&histogram->counts, (double)count)), base - 2) : base;
}

static void draw_bars(struct canvas *canvas, const struct histogram *histogram) {
    struct box plot = histogram->values.plot;
    double width = (plot.right - plot.left) / (double)histogram->bin_count, y = plot.bottom;
    canvas_begin_path(canvas, "fill sky");
    canvas_step(canvas, 'M', plot.left, y);
    for (size_t i = 0; i <= histogram->bin_count; i++) {
        double top = bar_top(histogram, i < histogram->bin_count ? histogram->bins[i] : 0);
        if (top == y)
            continue;
        canvas_step(canvas, 'H', round(plot.left + width * (double)i), 0);
        canvas_step(canvas, 'V', 0, y = top);
    }
    double zero = histogram->counts.plot.left + 2;
    if (histogram->zeros)
        canvas_step_box(canvas, (struct box){zero, bar_top(histogram, histogram->zeros), zero + 10, plot.bottom});
    canvas_end_path(canvas, NULL);
    if (histogram->zeros)
        canvas_text(canvas, "faint middle", zero + 3, plot.bottom + 17, "0", ZERO_WIDTH);
}

static double place_value(const struct histogram *histogram, double value) {
    const struct axis *axis = &histogram->values;
    if (histogram->zeros && value < axis->low)
        return value > 0 ? axis->plot.left : histogram->counts.plot.left + 7;
    return round(axis_place(axis, value < axis->low ? axis->low : value > axis->high ? axis->high : value));
}

/* Each label stands above its line, unless its neighbours or the edges push it aside. */
static void spread_labels(double *labels, const double *lines, size_t count, double room, double left, double right) {
    double rightwards[MARK_COUNT], leftwards[MARK_COUNT];
    for (size_t i = 0, k = count - 1; i < count; i++, k--) {
        rightwards[i] = i ? fmax(lines[i], rightwards[i - 1] + room) : lines[i];
        leftwards[k] = i ? fmin(lines[k], leftwards[k + 1] - room) : lines[k];
    }
    for (size_t i = 0; i < count; i++)
        labels[i] = fmin(fmax(round((rightwards[i] + leftwards[i]) / 2), left + room * (double)i),
                         right - room * (double)(count - 1 - i));
}

static int draw_percentiles(struct canvas *canvas, const struct histogram *histogram, struct row *row) {
    static const double fractions[MARK_COUNT] = {0.5, 0.9, 0.99};
    static const char *const names[MARK_COUNT] = {"p50", "p90", "p99"};
    const struct box *plot = &histogram->counts.plot;
    double values[MARK_COUNT], lines[MARK_COUNT], labels[MARK_COUNT], room = 0;
    int status = distribution_quantiles(&row->measures->distribution, fractions, MARK_COUNT, values);
    if (status)
        return status;
    /* A percentile is marked only where the samples are enough for one to lie beyond it. */
    uint64_t samples = histogram->most > histogram->least ? row->measures->distribution.moments.count : 1;
    size_t count = samples >= 100 ? 3 : samples >= 10 ? 2 : 1, starts[MARK_COUNT];
    struct text *texts = canvas_phrase(canvas);
    for (size_t i = 0; i < count; i++) {
        starts[i] = texts->length;
        text_add(texts, names[i]);
        text_add_char(texts, ' ');
        if (row_is_estimated(row, &(struct statistic){.kind = STATISTIC_QUANTILE}))
            text_add_char(texts, '~');
        chart_write_quantity(texts, canvas, values[i], row->metric->unit);
        text_add_char(texts, '\0');
        if (texts->failure)
            return texts->failure;
        room = fmax(room, ceil(canvas_measure(canvas, "", texts->bytes + starts[i])) + 6);
        lines[i] = place_value(histogram, values[i]);
    }
    /* Numbers with many digits stand below the plot. */
    bool fits = room * (double)count <= canvas->width - 8;
    room = fits ? room : NAME_WIDTH;
    spread_labels(labels, lines, count, room, room / 2 + 4, canvas->width - room / 2 - 4);
    canvas_begin_path(canvas, "mark");
    for (size_t i = 0; i < count; i++) {
        canvas_step(canvas, 'M', lines[i], plot->bottom);
        canvas_step(canvas, 'V', 0, plot->top - 2);
        canvas_step(canvas, 'L', labels[i], plot->top - 14);
    }
    canvas_end_path(canvas, NULL);
    for (size_t i = 0; i < count; i++) {
        canvas_text(canvas, "middle", labels[i], plot->top - 18, fits ? texts->bytes + starts[i] : names[i], room);
        if (!fits)
            canvas->height += canvas_wrap(canvas, "", CHART_MARGIN, canvas->height + 10, texts->bytes + starts[i],
                                          canvas->width - 2 * CHART_MARGIN, 2);
    }
    return 0;
}

/* Only the moments of the first calls are kept, so each side is a marker at its mean. */
static void draw_pass(struct canvas *canvas, const struct histogram *histogram, const struct moments *moments,
                      bool first) {
    double mean = moments_mean(moments), x = place_value(histogram, mean), y = canvas->height + 6;
    canvas_marker(canvas, chart_colours[first ? COLOUR_VERMILION : COLOUR_BLUE].fill,
                  first ? SHAPE_DIAMOND : SHAPE_DISC, x, y, NULL);
    struct text *label = canvas_phrase(canvas);
    quantity_write_count(label, moments->count);
    text_add(label, first ? " first: mean " : " later: mean ");
    chart_write_quantity(label, canvas, mean, histogram->values.unit);
    if (moments->count > 1 && canvas->numbers.digits <= 3 && canvas->numbers.unit == VIEW_UNIT_AUTOMATIC) {
        text_add(label, ", sd ");
        chart_write_quantity(label, canvas, moments_sd(moments), histogram->values.unit);
    }
    bool is_right = x < canvas->width / 2;
    canvas->height += CANVAS_LINE + 1;
    if (!canvas_whole_text(canvas, is_right ? "" : "end", is_right ? x + 8 : x - 8, y + 4, text_string(label),
                           (is_right ? canvas->width - x : x) - 12))
        canvas->height += canvas_wrap(canvas, "middle", canvas->width / 2, y + CANVAS_LINE + 2, text_string(label),
                                      canvas->width - 2 * CHART_MARGIN, 2);
}

int histogram_draw(struct canvas *canvas, struct row *row) {
    const struct measures *measures = row->measures;
    struct moments later = moments_without(&measures->distribution.moments, &measures->first);
    bool has_passes = measures->first.count > 0 && later.count > 0 && !row->parts->members.count;
    struct box plot = chart_plot(canvas, CHART_HEADING + 36, PLOT_HEIGHT);
    struct histogram histogram;
    int status = count_samples(canvas, &histogram, row, plot);
    if (status)
        return status;

    axis_draw(canvas, &histogram.counts);
    draw_bars(canvas, &histogram);
    axis_draw(canvas, &histogram.values);
    canvas->height = plot.bottom + AXIS_HEIGHT + 4;
    if (has_passes) {
        draw_pass(canvas, &histogram, &measures->first, true);
        draw_pass(canvas, &histogram, &later, false);
        canvas->height += 6;
    }
    return draw_percentiles(canvas, &histogram, row);
}

static int draw_panel(struct canvas *canvas, struct row *row, void *context) {
    (void)context;
    return histogram_draw(canvas, row);
}

int plot_histograms(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct row_panels panels = {subject, draw_panel, .limit = PANEL_LIMIT};
    for (size_t i = 0; i < subject->branches.count; i++) {
        struct row *row = subject->branches.items[i]->row;
        const struct distribution *samples = row ? &row->measures->distribution : NULL;
        if (samples && row->metric->each != SAMPLE_WEIGHT && (samples->tallies.count > 0 || samples->stored))
            row_panels_add(&panels, row);
    }
    if (panels.count == 0)
        return error_set(error, ENODATA, "no row has samples for a histogram");
    int status = row_panels_draw(canvas, &panels);
    return status ? error_system(error, -status, "cannot read the samples") : 0;
}
