/* One function for each format. Each adds a whole file to `out`, and returns 0 or fills `error`. */
#ifndef STINT_EXPORT_WRITERS_H
#define STINT_EXPORT_WRITERS_H

#include "export/plots/plots.h"

typedef int subject_writer(struct text *out, const struct subject *subject, struct error *error);

subject_writer page_write, svg_write, pdf_figure_write, folded_write, speedscope_write, pprof_write, hyperfine_write;

/* Fills `error` unless --plot knows the name. */
int plot_check(const char *plot, struct error *error);
/* Whether it needs subject_weigh. NULL stands for any plot. */
bool plot_uses_weights(const char *plot);
/* Adds one picture as an svg element, `width` wide at most, or nothing if it fails. */
int plot_draw(struct text *out, const char *plot, const struct subject *subject, double width, const char *preamble,
              struct error *error);

struct canvas subject_canvas(const struct subject *subject, enum canvas_encoding encoding, double width);

/* Frees scratch text, and gives `status`, or else the text's failure. */
static inline int scratch_free(struct text *scratch, int status, struct error *error) {
    return text_finish(scratch) && !status ? error_no_memory(error) : status;
}

/* Refuses a stint that was built without zstd. */
int compressed_profile_check(struct error *error);
int compressed_profile_write(struct text *out, const struct profile *profile, struct error *error);

#endif
