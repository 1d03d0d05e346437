/* Files that get their name only once they are whole, so that a kill leaves no part of one. */
#ifndef STINT_OS_UNNAMED_FILE_H
#define STINT_OS_UNNAMED_FILE_H

#include <sys/types.h>

/* A descriptor for writing, or -1 where the folder's file system cannot do this, as NFS cannot. */
int unnamed_file_open(const char *folder, mode_t mode);

/* Never replaces a file or follows a link at `path`. Returns 0, or -1 and sets errno. */
int unnamed_file_link(int descriptor, const char *path);

#endif
