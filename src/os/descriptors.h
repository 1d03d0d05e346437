/* Files that have a descriptor but no name of their own. */
#ifndef STINT_OS_DESCRIPTORS_H
#define STINT_OS_DESCRIPTORS_H

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
int descriptor_of_path(const char *path);

/* An empty file in memory, or -1 and errno. `title` shows only in tools that list a process's files. */
int memory_file_open(const char *title);

#endif
