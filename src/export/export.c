#include "export/export.h"

#include "export/pdf.h"
#include "export/writers.h"

#include <errno.h>

static int refuse_comparison(enum view_format format, struct error *error) {
    return error_set(error, EINVAL,
                     "the format %s holds one profile, not a comparison; use html, svg or pdf, or stint report",
                     view_format_name(format));
}

static bool is_figure(enum view_format format) {
    return format == FORMAT_SVG || format == FORMAT_PDF;
}

int export_check(const struct view *view, struct error *error) {
    const char *option = view_name_plot_option(view);
    if (option && !view_uses_format(view, FORMAT_SVG) && !view_uses_format(view, FORMAT_PDF))
        return error_set(error, EINVAL, "%s needs -o FILE.svg or -o FILE.pdf, or that --format", option);
    int status = view->plot ? plot_check(view->plot, error) : 0;
    if (!status && view_uses_format(view, FORMAT_COMPRESSED_JSON))
        status = compressed_profile_check(error);
    return !status && view_uses_format(view, FORMAT_PDF) ? pdf_check(error) : status;
}

int export_write(struct text *out, enum view_format format, const struct profile *profile, const struct view *view,
                 const struct comparison *comparison, struct error *error) {
    static subject_writer *const writers[] = {
        [FORMAT_HTML] = page_write,
        [FORMAT_SVG] = svg_write,
        [FORMAT_PDF] = pdf_figure_write,
        [FORMAT_FOLDED] = folded_write,
        [FORMAT_SPEEDSCOPE] = speedscope_write,
        [FORMAT_PPROF] = pprof_write,
        [FORMAT_HYPERFINE] = hyperfine_write,
    };
    if (comparison && format != FORMAT_HTML && !is_figure(format) && format != FORMAT_FOLDED)
        return refuse_comparison(format, error);
    if (format == FORMAT_COMPRESSED_JSON)
        return compressed_profile_write(out, profile, error);
    /* Pictures have no wide form, and hyperfine's lists each run. */
    struct view own = *view;
    own.columns.count = 0;
    own.keep_runs = format == FORMAT_HYPERFINE || view->model;
    own.keep_figures = true;
    struct subject subject;
    int status = subject_build(&subject, profile, &own, comparison, error);
    if (!status && (is_figure(format) ? plot_uses_weights(view->plot) : format != FORMAT_HYPERFINE))
        status = subject_weigh(&subject, error);
    if (!status && (format == FORMAT_FOLDED || format == FORMAT_SPEEDSCOPE || format == FORMAT_PPROF))
        status = subject_check_weights(&subject, error);
    if (!status)
        status = writers[format](out, &subject, error);
    subject_free(&subject);
    return status;
}
