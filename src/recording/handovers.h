/* The command's side of arena/handover_format.h: the results of programs with another version of the library. */
#ifndef STINT_RECORDING_HANDOVERS_H
#define STINT_RECORDING_HANDOVERS_H

#include "snapshot/snapshot.h"

/* The file that they write into. Returns a descriptor or a negative errno. */
int handovers_create(uint64_t token);

/* Both accept a negative `file`. */
bool handovers_have_begun(int file);
/*
 * Once the programs have ended, adds their results as a part of the request's run, and closes the file to latecomers.
 * Until then it only warns of them. Returns 0, -ENOMEM, or what handovers_note_loss does.
 */
int handovers_collect(int file, const struct snapshot_request *request, struct profile *profile, struct error *error);

/* Warns that a program's zones are missing, since its copy did what `cause` says. Returns -RECORDING_LACKS_ZONES. */
int handovers_note_loss(struct profile *profile, const char *program, const char *version, const char *cause,
                        struct error *error);

#endif
