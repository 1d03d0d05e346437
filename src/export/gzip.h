#ifndef STINT_EXPORT_GZIP_H
#define STINT_EXPORT_GZIP_H

#include "base/text.h"

/* Adds `content` as one gzip member, and empties it. Returns 0 or a negative errno. */
int gzip_move(struct text *out, struct text *content);

#endif
