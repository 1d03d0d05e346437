#include "query/view.h"

#include "query/inference/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *endings[3];
} view_formats[] = {
    [FORMAT_TABLE] = {"table", {".txt"}},
    [FORMAT_CSV] = {"csv", {".csv"}},
    [FORMAT_TSV] = {"tsv", {".tsv"}},
    [FORMAT_MARKDOWN] = {"markdown", {".md", ".markdown"}},
    [FORMAT_LATEX] = {"latex", {".tex", ".latex"}},
    [FORMAT_JSON] = {"json", {".json"}},
    [FORMAT_GBENCH] = {"gbench", {".gbench.json", ".gbench"}},
    [FORMAT_HTML] = {"html", {".html", ".htm"}},
    [FORMAT_SVG] = {"svg", {".svg"}},
    [FORMAT_PDF] = {"pdf", {".pdf"}},
    [FORMAT_FOLDED] = {"folded", {".folded"}},
    [FORMAT_SPEEDSCOPE] = {"speedscope", {".speedscope.json", ".speedscope"}},
    [FORMAT_PPROF] = {"pprof", {".pprof", ".pb.gz"}},
    [FORMAT_COMPRESSED_JSON] = {"json.zst", {".json.zst"}},
    [FORMAT_HYPERFINE] = {"hyperfine", {".hyperfine.json", ".hyperfine"}},
};

#define VIEW_FORMAT_CHOICES \
    "table|csv|tsv|markdown|latex|json|gbench|html|svg|pdf|folded|speedscope|pprof|json.zst|hyperfine"
#define VIEW_UNIT_CHOICES "ns|us|ms|s|cycles"

const char *view_format_name(enum view_format format) {
    return view_formats[format].name;
}

/* Longer endings come later in the table, so that x.gbench.json is not taken for a profile. */
enum view_format view_format_of_path(const char *path) {
    size_t length = strlen(path);
    for (size_t format = COUNT_OF(view_formats); format-- > 0;)
        for (const char *const *ending = view_formats[format].endings; *ending; ending++)
            if (length >= strlen(*ending) && strcasecmp(path + length - strlen(*ending), *ending) == 0)
                return (enum view_format)format;
    return FORMAT_TABLE;
}

int view_check_extension(const char *path, struct error *error) {
    static const char others[] = " ps eps png jpg jpeg gif bmp tif tiff webp avif heic ico svgz emf"
                                 " pgf tikz typ rtf rst adoc asciidoc org epub xhtml ipynb"
                                 " doc docx odt xls xlsx xlsm ods ppt pptx odp"
                                 " xml yaml yml toml jsonl ndjson dot sql db sqlite sqlite3"
                                 " parquet arrow feather h5 hdf5 npy npz mat pkl pb"
                                 " gz tgz bz2 xz zst lz4 zip tar 7z ";
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, ' ') || view_format_of_path(path) != FORMAT_TABLE)
        return 0;
    char word[16];
    snprintf(word, sizeof word, " %s ", dot + 1);
    if (!strcasestr(others, word))
        return 0;
    return error_set(error, EINVAL,
                     "%s: stint does not write %s files; use .txt, .csv, .md, .tex, .json, .html, .svg or .pdf", path,
                     dot);
}

bool view_format_needs_command(enum view_format format) {
    return format >= FORMAT_HTML;
}

bool view_format_is_for_people(enum view_format format) {
    return format == FORMAT_TABLE || format == FORMAT_MARKDOWN || format == FORMAT_LATEX;
}

bool view_uses_format(const struct view *view, enum view_format format) {
    for (size_t i = 0; i < view->outputs.count; i++)
        if (view->outputs.items[i].format == format)
            return true;
    return view->format == format;
}

bool view_names(const text_list *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

bool view_keeps_label(const struct view *view, const struct run *run, const char *key) {
    if (view_names(&view->merge, key) || (view->across && strcmp(view->across, key) == 0))
        return false;
    if (view_names(&view->by, key) || view_relates_by(view, key))
        return true;
    if (run && run->interval_ns > 0 && strcmp(key, INTERVAL_LABEL) == 0)
        return view->keep_intervals;
    if (view->keep_ranks && strcmp(key, "rank") == 0)
        return true;
    return (!label_is_automatic(key) || run_owns_label(run, key)) && !view_names(&view->by, "none");
}

static bool condition_holds(const struct view_condition *condition, const char *value) {
    if (condition->glob)
        return fnmatch(condition->glob, value, 0) == 0;
    double number = number_parse_whole(value);
    return number >= condition->least && number <= condition->most;
}

/* The globs of one label are alternatives. All else must hold, so two bounds make a range. */
bool view_accepts_labels(const struct view *view, const struct label_set *labels) {
    for (size_t i = 0; i < view->where.count; i++) {
        const struct view_condition *condition = &view->where.items[i];
        const char *found = label_set_value(labels, condition->label), *value = found ? found : "";
        bool met = condition_holds(condition, value);
        for (size_t j = 0; j < view->where.count && !met && condition->glob; j++) {
            const struct view_condition *other = &view->where.items[j];
            met = other->glob && strcmp(other->label, condition->label) == 0 && condition_holds(other, value);
        }
        if (!met)
            return false;
    }
    return true;
}

bool view_chooses_pruning(const struct view *view) {
    return view->all || view->depth;
}

bool view_needs_figures(const struct view *view) {
    bool needs = view->keep_figures || view->speedup || view->sort.kind == STATISTIC_FIGURE;
    for (size_t i = 0; i < view->statistics.count; i++)
        needs |= view->statistics.items[i].kind == STATISTIC_FIGURE;
    for (size_t i = 0; i < view->columns.count; i++)
        needs |= view->columns.items[i].statistic.kind == STATISTIC_FIGURE;
    return needs;
}

const char *view_name_plot_option(const struct view *view) {
    const struct plot_options *options = &view->plot_options;
    return view->plot                ? "--plot"
           : options->title          ? "--title"
           : options->x_title        ? "--x-title"
           : options->y_titles.count ? "--y-title"
           : options->scales[PLOT_X] ? "--x-scale"
           : options->scales[PLOT_Y] ? "--y-scale"
           : options->size.width > 0 ? "--plot-size"
           : options->no_remarks     ? "--no-remarks"
                                     : NULL;
}

int view_add_output(struct view *view, const char *path, enum view_format format) {
    return ARRAY_PUSH(&view->outputs, (struct view_output){path, format}) ? 0 : -ENOMEM;
}

/* The setters whose offset is 0 get the whole view. */

static int view_set_format(void *field, const char *const *values, struct error *error) {
    for (size_t format = 0; format < COUNT_OF(view_formats); format++) {
        if (strcmp(values[0], view_formats[format].name) == 0) {
            ((struct view *)field)->format = (enum view_format)format;
            return 0;
        }
    }
    return error_set(error, EINVAL, "unknown format '%s'; use " VIEW_FORMAT_CHOICES, values[0]);
}

static int view_set_output(void *field, const char *const *values, struct error *error) {
    if (values[0][0] == '\0')
        return error_set(error, EINVAL, "the file's name is empty");
    int status = view_check_extension(values[0], error);
    if (status)
        return status;
    return view_add_output(field, values[0], view_format_of_path(values[0])) ? error_no_memory(error) : 0;
}

static int view_set_unit(void *field, const char *const *values, struct error *error) {
    static const char *const names[] = {"ns", "us", "ms", "s", "cycles"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(values[0], names[i]) == 0) {
            ((struct view *)field)->unit = (enum view_unit)(VIEW_UNIT_NS + i);
            return 0;
        }
    }
    return error_set(error, EINVAL, "unknown unit '%s'; use " VIEW_UNIT_CHOICES, values[0]);
}

/* Moves `*list` past its next name, which ends at a comma. Spaces around the name do not count. */
static const char *view_next_name(const char **list, size_t *length) {
    const char *name = *list + strspn(*list, " ");
    *length = strcspn(name, ",");
    *list = name[*length] ? name + *length + 1 : NULL;
    while (*length > 0 && name[*length - 1] == ' ')
        --*length;
    return name;
}

static int view_set_statistics(void *field, const char *const *values, struct error *error) {
    struct view *view = field;
    for (const char *list = values[0]; list;) {
        size_t length;
        const char *name = view_next_name(&list, &length);
        struct statistic statistic;
        int status = statistic_parse(&statistic, name, length, error);
        if (status)
            return status;
        if (view->statistics.count == VIEW_COLUMN_LIMIT)
            return error_set(error, EINVAL, "a table has at most %d statistics", VIEW_COLUMN_LIMIT);
        if (!ARRAY_PUSH(&view->statistics, statistic))
            return error_no_memory(error);
    }
    return 0;
}

static int view_add_names(struct view *view, text_list *names, const char *list, struct error *error) {
    while (list) {
        size_t length;
        const char *name = view_next_name(&list, &length);
        if (length == 0)
            return error_set(error, EINVAL, "a name is empty");
        const char *copy = pool_copy_text(&view->pool, name, length);
        if (!copy || !ARRAY_PUSH(names, copy))
            return error_no_memory(error);
    }
    return 0;
}

static int view_set_by(void *field, const char *const *values, struct error *error) {
    return view_add_names(field, &((struct view *)field)->by, values[0], error);
}

static int view_set_merge(void *field, const char *const *values, struct error *error) {
    return view_add_names(field, &((struct view *)field)->merge, values[0], error);
}

static int view_set_metrics(void *field, const char *const *values, struct error *error) {
    return view_add_names(field, &((struct view *)field)->metrics, values[0], error);
}

/* Reads "<5", "<=5", ">5" or ">=5". */
static bool condition_parse_bound(struct view_condition *condition, const char *text) {
    bool is_upper = *text == '<', is_strict = *text && text[1] != '=';
    double bound = *text && *text != '=' ? number_parse_whole(text + (is_strict ? 1 : 2)) : NAN;
    bound = is_strict ? nextafter(bound, is_upper ? -INFINITY : INFINITY) : bound;
    condition->least = is_upper ? -INFINITY : bound;
    condition->most = is_upper ? bound : INFINITY;
    return !isnan(bound);
}

static int view_set_where(void *field, const char *const *values, struct error *error) {
    struct view *view = field;
    struct view_condition condition = {0};
    const char *text = values[0], *end = text + strcspn(text, "<>=");
    if (!condition_parse_bound(&condition, end)) {
        end = strchr(text, '=');
        condition.glob = end ? end + 1 : NULL;
    }
    if (!end || end == text)
        return error_set(error, EINVAL, "'%s' is not LABEL=GLOB or a bound, such as node=storm* or size>=100", text);
    condition.label = pool_copy_text(&view->pool, text, (size_t)(end - text));
    return condition.label && ARRAY_PUSH(&view->where, condition) ? 0 : error_no_memory(error);
}

static int view_set_sort(void *field, const char *const *values, struct error *error) {
    if (strcmp(values[0], "name") != 0)
        return statistic_parse(field, values[0], strlen(values[0]), error);
    *(struct statistic *)field = (struct statistic){.name = "name"};
    return 0;
}

static int view_set_positive(void *field, const char *const *values, struct error *error) {
    int status = option_set_count(field, values, error);
    return status == 0 && *(uint64_t *)field == 0 ? error_set(error, EINVAL, "must be at least 1") : status;
}

static int view_set_min_share(void *field, const char *const *values, struct error *error) {
    struct view *view = field;
    view->all = true;
    int status = option_set_fraction(&view->min_share, values, error);
    return status == 0 && view->min_share > 1 ? error_set(error, EINVAL, "must be at most 100%%") : status;
}

static int view_set_column(void *field, const char *const *values, struct error *error) {
    struct view *view = field;
    char *header = pool_copy_text(&view->pool, values[0], strlen(values[0]));
    if (!header)
        return error_no_memory(error);
    char *equals = strchr(header, '='), *colon = strrchr(header, ':');
    if (!equals || equals == header || !colon || colon <= equals + 1)
        return error_set(error, EINVAL, "'%s' is not HEADER=NAME:STAT[@METRIC], such as fps=step:rate", values[0]);
    if (view->columns.count == VIEW_COLUMN_LIMIT)
        return error_set(error, EINVAL, "a table has at most %d columns", VIEW_COLUMN_LIMIT);
    *equals = *colon = '\0';
    const char *at = strchr(colon + 1, '@');
    struct view_column column = {.header = header, .name = equals + 1, .metric = at ? at + 1 : NULL};
    int status = statistic_parse(&column.statistic, colon + 1, strcspn(colon + 1, "@"), error);
    return status ? status : ARRAY_PUSH(&view->columns, column) ? 0 : error_no_memory(error);
}

static int view_set_delimiter(void *field, const char *const *values, struct error *error) {
    const char *value = strcmp(values[0], "\\t") == 0 ? "\t" : values[0];
    if (strlen(value) != 1 || strchr("\"\r\n", value[0]) || (unsigned char)value[0] > 0x7e)
        return error_set(error, EINVAL, "'%s' is not one ASCII character other than a quote, or \\t", values[0]);
    *(char *)field = value[0];
    return 0;
}

static int view_set_digits(void *field, const char *const *values, struct error *error) {
    uint64_t digits;
    int status = option_set_count(&digits, values, error);
    if (status)
        return status;
    if (digits < 1 || digits > 17)
        return error_set(error, EINVAL, "must be from 1 to 17");
    *(unsigned *)field = (unsigned)digits;
    return 0;
}

/* In PostScript's points, of which an inch has 72. */
#define PLOT_CENTIMETRE (72 / 2.54)
#define PLOT_LEAST_POINTS (6 * PLOT_CENTIMETRE)
enum { PLOT_MOST_PIXELS = 20000 };

static int view_set_plot_scale(void *field, const char *const *values, struct error *error) {
    int choice = option_choose(values[0], "linear|log", error);
    if (choice >= 0)
        *(enum plot_scale *)field = (enum plot_scale)(SCALE_LINEAR + choice);
    return choice < 0 ? choice : 0;
}

/* Moves `*text` past a number and its unit. `*points` is the size of that unit, 0 for pixels, or NaN if it has none. */
static double view_parse_length(const char **text, double *points) {
    /* A point is TeX's, as \the\columnwidth prints it. */
    static const struct {
        char name[3];
        double points;
    } units[] = {{"px", 0}, {"pt", 72 / 72.27}, {"mm", PLOT_CENTIMETRE / 10}, {"cm", PLOT_CENTIMETRE}, {"in", 72}};
    char *end;
    double number = number_parse(*text, &end);
    *text = end;
    *points = NAN;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strncmp(end, units[i].name, 2) == 0)
            *points = units[i].points, *text = end + 2;
    return number;
}

static int view_set_plot_size(void *field, const char *const *values, struct error *error) {
    const char *text = values[0];
    double width_unit, height_unit = NAN, width = view_parse_length(&text, &width_unit), height = 0;
    bool has_height = *text == 'x';
    if (has_height) {
        text++;
        height = view_parse_length(&text, &height_unit);
    }
    width_unit = isnan(width_unit) ? fmax(height_unit, 0) : width_unit;
    height_unit = isnan(height_unit) ? width_unit : height_unit;
    if (*text || !(width > 0) || (has_height && !(height > 0)) || (width_unit > 0) != (height_unit > 0))
        return error_set(error, EINVAL, "'%s' is not a size, such as 8.5cm, 3.3x2in, 241pt or 600x400px", values[0]);
    if (width_unit > 0 ? width * width_unit < PLOT_LEAST_POINTS - 0.01 : width < PLOT_NARROWEST)
        return error_set(error, EINVAL, "a figure needs a width of 6cm, or of %dpx", PLOT_NARROWEST);
    struct plot_size size = {width, height, 0};
    if (width_unit > 0) {
        double scale = fmin(PLOT_POINTS_PER_PIXEL, width * width_unit / PLOT_NARROWEST);
        size = (struct plot_size){width * width_unit / scale, height * height_unit / scale, scale};
    }
    if (fmax(size.width, size.height) > PLOT_MOST_PIXELS)
        return error_set(error, EINVAL, "a figure is at most 470cm, or %dpx, on a side", PLOT_MOST_PIXELS);
    *(struct plot_size *)field = size;
    return 0;
}

#define VIEW_FIELD(name) offsetof(struct view, name)

const struct option_spec view_options[] = {
    {"format", 0, VIEW_FORMAT_CHOICES, view_set_format, 0, "what is printed"},
    {"output", 'o', "FILE", view_set_output, 0,
     "also write FILE, in the format of its extension (.json is the profile); %p, %e, %t, %h and %r are replaced"},
    {"stats", 0, "STAT,...", view_set_statistics, 0, "the columns, such as count,sum,self,mean,median,p99"},
    {"unit", 0, VIEW_UNIT_CHOICES, view_set_unit, 0, "the unit of times; else SI prefixes, and seconds in CSV"},
    {"flat", 0, NULL, option_set_flag, VIEW_FIELD(flat), "a row for each last name instead of each path"},
    {"callers", 0, "NAME", option_set_text, VIEW_FIELD(callers), "who calls this function or zone, from the bottom up"},
    {"by", 0, "LABEL,...", view_set_by, 0, "also keep these labels apart; none pools all others"},
    {"merge", 0, "LABEL,...", view_set_merge, 0, "pool these labels"},
    {"across", 0, "LABEL", option_set_text, VIEW_FIELD(across),
     "take each thread's, rank's or run's sum as one sample, to show imbalance"},
    {"filter", 0, "REGEX", option_set_text, VIEW_FIELD(filter), "only rows whose path or last name matches"},
    {"metric", 0, "NAME", view_set_metrics, 0, "only this metric; may be repeated"},
    {"where", 0, "LABEL=GLOB", view_set_where, 0,
     "only series whose label matches, or meets a bound such as n>=100; may be repeated"},
    {"sort", 0, "STAT", view_set_sort, VIEW_FIELD(sort), "largest first, or by name"},
    {"top", 0, "N", view_set_positive, VIEW_FIELD(top),
     "only the N largest names, by --sort or else by sum (by self under --flat)"},
    {"depth", 0, "N", view_set_positive, VIEW_FIELD(depth), "only the first N levels of a tree"},
    {"min-share", 0, "SHARE", view_set_min_share, 0, "only names that have this share with all below them, such as 1%"},
    {"all", 0, NULL, option_set_flag, VIEW_FIELD(all), "the whole tree, also where it is long or has an overview"},
    {"total", 0, NULL, option_set_flag, VIEW_FIELD(total), "add totals"},
    {"column", 0, "HEADER=NAME:STAT[@METRIC]", view_set_column, 0,
     "a column of a wide table, which has a row for each set of labels; may be repeated"},
    {"speedup", 0, "LABEL[=VALUE],...", view_set_speedup, 0,
     "add speedups and verdicts against those values, or a label's smallest"},
    {"weak", 0, NULL, option_set_flag, VIEW_FIELD(weak),
     "the work grows with the label of --speedup, so flat time is ideal"},
    {"model", 0, "LABEL", view_set_model, 0, "a row for each name, with the law by which it grows with this label"},
    {"predict", 0, "LABEL=VALUE", view_set_predict, 0,
     "--model, and each row's figure at that value, with an interval"},
    {"reference", 0, "COMMAND", option_set_text, VIEW_FIELD(reference),
     "set the commands' times against this one's, not the fastest; sweep also runs it"},
    {"histogram", 0, NULL, option_set_flag, VIEW_FIELD(histogram), "draw each row's histogram below the table"},
    {"slowest", 0, "N", view_set_positive, VIEW_FIELD(slowest),
     "list each row's N slowest calls, at most 16, with the slow calls inside them; of a log, their lines"},
    {"plot", 0, "flame|histogram|threads|scaling|phases|states|slope|change|time", option_set_text, VIEW_FIELD(plot),
     "which picture an SVG or PDF file shows"},
    {"plot-size", 0, "WIDTH[xHEIGHT]", view_set_plot_size, VIEW_FIELD(plot_options.size),
     "its size in cm, mm, in, pt or px, such as 8.5cm for a paper's column"},
    {"title", 0, "TEXT", option_set_text, VIEW_FIELD(plot_options.title), "its title; an empty one is left out"},
    {"x-title", 0, "TEXT", option_set_text, VIEW_FIELD(plot_options.x_title), "the name of its horizontal axis"},
    {"y-title", 0, "TEXT", option_add_text, VIEW_FIELD(plot_options.y_titles),
     "the name of its vertical axis; may be repeated for further panels"},
    {"x-scale", 0, "linear|log", view_set_plot_scale, VIEW_FIELD(plot_options.scales[PLOT_X]),
     "the scale of its horizontal axis"},
    {"y-scale", 0, "linear|log", view_set_plot_scale, VIEW_FIELD(plot_options.scales[PLOT_Y]),
     "the scale of its vertical axis"},
    {"no-remarks", 0, NULL, option_set_flag, VIEW_FIELD(plot_options.no_remarks),
     "leave out the sentences under its title, where a caption says the same"},
    {"delimiter", 0, "C", view_set_delimiter, VIEW_FIELD(delimiter), "what separates the cells of CSV"},
    {"missing", 0, "TEXT", option_set_text, VIEW_FIELD(missing), "what stands in an empty cell"},
    {"digits", 0, "N", view_set_digits, VIEW_FIELD(digits), "significant digits; else 3 in tables and all in CSV"},
    {0},
};

int view_parse(struct view *view, const char *options, struct error *error) {
    static const struct option_group groups[] = {{"View", view_options, 0}, {0}};
    return options ? options_parse_text(groups, view, options, &view->pool, error) : 0;
}

void view_free(struct view *view) {
    free(view->outputs.items);
    free(view->statistics.items);
    free(view->by.items);
    free(view->merge.items);
    free(view->metrics.items);
    free(view->where.items);
    free(view->columns.items);
    free(view->baseline.items);
    free(view->plot_options.y_titles.items);
    pool_free(&view->pool);
    *view = (struct view){0};
}
