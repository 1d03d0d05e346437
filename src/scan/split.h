/* Cuts a log into one file for each section. */
#ifndef STINT_SCAN_SPLIT_H
#define STINT_SCAN_SPLIT_H

#include "scan/scan.h"

/*
 * Writes NNNNNN-NAME.log files into `folder`, which is made if need be, and adds their paths to `written`, each with a
 * final NUL. In that order they are the log, decompressed and otherwise unchanged. A failure leaves none of them.
 * Of `settings`, only the section, the format and the encoding count.
 */
int split_log(const char *path, const struct scan_settings *settings, const char *folder, struct text *written,
              struct error *error);

#endif
