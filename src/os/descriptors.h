/* Files that have a descriptor but no name of their own. */
#ifndef STINT_OS_DESCRIPTORS_H
#define STINT_OS_DESCRIPTORS_H

#include <sys/types.h>

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
int descriptor_of_path(const char *path);

/* Each of the following returns -1 and sets errno on failure. */

/* A file for writing that appears in `folder` only with unnamed_file_link. Some file systems, such as NFS, refuse. */
int unnamed_file_open(const char *folder, mode_t mode);
int unnamed_file_link(int descriptor, const char *path);

/* An empty file in memory. `title` shows only in tools that list a process's files. */
int memory_file_open(const char *title);

#endif
