/* A comparison as the cache keeps it: fields that each end with NUL, so that no name needs escapes, and their hash. */
#ifndef STINT_HISTORY_SPAN_FILE_H
#define STINT_HISTORY_SPAN_FILE_H

#include "compare/history.h"

void span_file_write(struct text *out, const struct history_span *span);
/* Fills a span that has no rows. It stays so, and the result is false, if the content is damaged or memory is short. */
bool span_file_read(struct history_span *span, const struct text *content, struct profile *owner);

#endif
