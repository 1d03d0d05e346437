/* What all taps share. The recorder must have started: see thread_self. Each keeps errno. */
#ifndef STINT_TAPS_TAP_H
#define STINT_TAPS_TAP_H

#include "arena/layout.h"
#include "arena/places.h"

#define TAP_EXPORT __attribute__((visibility("default")))

/*
 * The name of a zone at an address in this process, which the command later turns into function, file and line. With
 * a NULL `text` the zone is named after the function that starts there. Otherwise the address lies within a statement,
 * which goes into the zone's detail along with `remark`, if that is not NULL. It takes microseconds, so keep the
 * result; after dlclose an address may be another module's. NULL when the arena is full.
 */
const struct name *tap_name_at(enum name_kind kind, const char *text, uintptr_t address, const char *remark);

/* Until one of these is called, the command tells the user that the tap saw nothing. Equal remarks are shown once. */
void tap_report_in(enum tap tap);
void tap_remark(enum tap tap, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
