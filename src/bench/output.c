#include "bench/output.h"

#include "base/output_file.h"
#include "bench/registry.h"
#include "profile/quantity.h"
#include "render/present.h"
#include "render/sheet.h"

#include <errno.h>
#include <math.h>

/* The median of `sibling`, which may be NULL, in the run that `part` belongs to. */
static double bench_csv_figure(const struct row *sibling, const struct row *part) {
    for (size_t i = 0; sibling && i < sibling->parts->runs.count; i++)
        if (sibling->parts->runs.items[i]->run == part->run)
            return row_value(sibling->parts->runs.items[i], "median");
    return NAN;
}

static void bench_csv_add_number(struct sheet *sheet, double number) {
    sheet_add(sheet, (struct cell){.kind = CELL_QUANTITY, .number = number, .unit = UNIT_NONE});
}

enum { CSV_TIMES = 2, CSV_FIGURES = 4 };

static void bench_csv_add_row(struct sheet *sheet, const char *name, uint64_t iterations, const double *figures,
                              const char *unit) {
    sheet_add(sheet, (struct cell){.kind = CELL_TEXT, .text = name});
    sheet_add(sheet, (struct cell){.kind = CELL_COUNT, .count = iterations});
    for (size_t i = 0; i < CSV_FIGURES; i++) {
        if (i == CSV_TIMES)
            sheet_add(sheet, (struct cell){.kind = CELL_TEXT, .text = unit});
        bench_csv_add_number(sheet, figures[i]);
    }
    for (int unused = 0; unused < 3; unused++)
        sheet_add(sheet, (struct cell){.kind = CELL_EMPTY});
}

static void bench_csv_add_runs(struct sheet *sheet, const struct row *row, enum view_unit unit) {
    struct text name = {0};
    benchmark_write_name(&name, row->path->name, row->labels->items, row->labels->count);
    const char *kept_name = sheet_keep(sheet, text_string(&name));
    text_add(&name, "_mean");
    const char *kept_mean = sheet_keep(sheet, text_string(&name));
    if (text_finish(&name) < 0)
        sheet->failure = -ENOMEM;
    struct text unit_name = {0};
    quantity_write_unit(&unit_name, UNIT_TIME, unit);
    const char *kept_unit = sheet_keep(sheet, text_string(&unit_name));
    if (text_finish(&unit_name) < 0)
        sheet->failure = -ENOMEM;
    const struct row *cpu_time = row_sibling_with_role(row, ROLE_CPU);
    const struct row *iterations = row_sibling_with_role(row, ROLE_ITERATIONS);
    size_t count = row->parts->runs.count;
    double means[CSV_FIGURES] = {0};
    for (size_t i = 0; i < count; i++) {
        struct row *part = row->parts->runs.items[i];
        double real = row_value(part, "median"), cpu = bench_csv_figure(cpu_time, part);
        /* The last two are counters in Google Benchmark, and a counter is a metric of the same name. */
        const double figures[CSV_FIGURES] = {quantity_convert(real, UNIT_TIME, unit),
                                             quantity_convert(isnan(cpu) ? real : cpu, UNIT_TIME, unit),
                                             bench_csv_figure(row_sibling(row, "bytes_per_second"), part),
                                             bench_csv_figure(row_sibling(row, "items_per_second"), part)};
        bench_csv_add_row(sheet, kept_name, (uint64_t)fmax(0, bench_csv_figure(iterations, part)), figures, kept_unit);
        for (size_t k = 0; k < CSV_FIGURES; k++)
            means[k] += (figures[k] - means[k]) / (double)(i + 1);
    }
    /* Only the mean tells repetitions from benchmarks of one name. */
    if (count > 1)
        bench_csv_add_row(sheet, kept_mean, count, means, kept_unit);
}

struct bench_csv {
    const struct profile *profile;
    enum view_unit unit;
};

/* Google Benchmark's CSV: the rows of its JSON, under fixed headers. */
static int bench_csv_write(struct text *out, const void *context, struct error *error) {
    const struct bench_csv *csv = context;
    static const char *const headers[] = {"name",           "iterations",       "real_time",        "cpu_time",
                                          "time_unit",      "bytes_per_second", "items_per_second", "label",
                                          "error_occurred", "error_message"};
    const struct view view = {.format = FORMAT_GBENCH};
    struct table table;
    struct sheet sheet = {0};
    int status = table_build(&table, &view, csv->profile, error);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        sheet_add_column(&sheet, (struct sheet_column){.header = headers[i]});
    for (size_t i = 0; status == 0 && i < table.rows.count; i++)
        if (table.rows.items[i]->metric->main)
            bench_csv_add_runs(&sheet, table.rows.items[i],
                               csv->unit && csv->unit != VIEW_UNIT_CYCLES ? csv->unit : VIEW_UNIT_NS);
    struct terminal terminal = terminal_of(NULL, NULL);
    if (status == 0)
        sheet_write(out, &sheet, FORMAT_CSV, &view, &terminal);
    sheet_free(&sheet);
    table_free(&table);
    return status;
}

int bench_output_finish(struct text *out, struct error *error) {
    int status = text_finish(out);
    if (status == 0 && fflush(stdout) != 0)
        status = -errno;
    return status < 0 ? error_system(error, -status, "cannot write to standard output") : 0;
}

static struct view bench_output_view(const struct bench_settings *settings) {
    struct view view = settings->view;
    view.gbench_aggregates = settings->prints_aggregates;
    if (settings->google_format != GOOGLE_UNSET)
        view.format = settings->google_format == GOOGLE_JSON ? FORMAT_GBENCH : FORMAT_TABLE;
    return view;
}

int bench_output_check(const struct bench_settings *settings, struct error *error) {
    if ((settings->prints_aggregates && settings->google_format == GOOGLE_CSV) ||
        (settings->reports_aggregates && settings->google_out && settings->google_out_format == GOOGLE_CSV))
        return error_set(error, ENOTSUP, "Google Benchmark's CSV is not written with aggregates only; use json");
    struct view view = bench_output_view(settings);
    int status = present_check(&view, error);
    if (status < 0 || !settings->google_out)
        return status;
    if (settings->google_out_format == GOOGLE_UNSET || settings->google_out_format == GOOGLE_JSON)
        view.format = FORMAT_GBENCH;
    status = present_check(&view, error);
    return status < 0 ? status : present_check_file(settings->google_out, error);
}

static int bench_output_write_google(const struct bench_settings *settings, const struct profile *profile,
                                     struct error *error) {
    if (!settings->google_out)
        return 0;
    if (settings->google_out_format == GOOGLE_CSV)
        return output_file_write(settings->google_out, bench_csv_write,
                                 &(struct bench_csv){profile, settings->view.unit}, error);
    enum view_format format = settings->google_out_format == GOOGLE_CONSOLE ? FORMAT_TABLE : FORMAT_GBENCH;
    struct view view = settings->view;
    view.gbench_aggregates = settings->reports_aggregates;
    return present_file(settings->google_out, format, &view, profile, error);
}

static int bench_output_print(const struct bench_settings *settings, const struct profile *profile,
                              struct error *error) {
    struct view view = bench_output_view(settings);
    if (settings->google_format != GOOGLE_CSV)
        return present_profile(stdout, &view, profile, error);
    struct text out = {.stream = stdout};
    int status = bench_csv_write(&out, &(struct bench_csv){profile, view.unit}, error);
    if (status < 0) {
        text_finish(&out);
        return status;
    }
    status = bench_output_finish(&out, error);
    return status < 0 ? status : present_profile(NULL, &view, profile, error);
}

int bench_output_write(const struct bench_settings *settings, const struct profile *profile, struct error *error) {
    struct error later;
    int saved = bench_output_write_google(settings, profile, error);
    int printed = bench_output_print(settings, profile, saved < 0 ? &later : error);
    return saved < 0 ? saved : printed;
}
