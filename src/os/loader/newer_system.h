/*
 * What the headers of glibc 2.28 and Linux 4.18 lack. A build against those, as conda-forge makes it, still uses all of
 * this on a system that has it. The symbols are weak, and all of them exist where CAN_FIND_OBJECTS holds.
 */
#ifndef STINT_OS_LOADER_NEWER_SYSTEM_H
#define STINT_OS_LOADER_NEWER_SYSTEM_H

#include <dlfcn.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* These numbers are the same on all architectures. */
#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#ifdef __GLIBC__ /* the library alone also builds with musl */
#if !__GLIBC_PREREQ(2, 30)
__attribute__((weak)) int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *due);
#endif

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#else
__attribute__((weak)) extern char __libc_single_threaded;
#endif

#if !__GLIBC_PREREQ(2, 34)
#define _SC_MINSIGSTKSZ 249
int execveat(int folder, const char *name, char *const arguments[], char *const environment[], int flags);
#endif
#endif

#ifdef DLFO_EH_SEGMENT_TYPE /* glibc 2.35 */
#define CAN_FIND_OBJECTS true
#else
/* As on x86-64 and AArch64. */
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long reserved[7];
};
__attribute__((weak)) int _dl_find_object(void *address, struct dl_find_object *result);
#define CAN_FIND_OBJECTS (_dl_find_object != NULL)
#endif

/* False if no module holds the address, or glibc is too old. */
static inline bool find_object(const void *address, struct dl_find_object *found) {
    return CAN_FIND_OBJECTS && _dl_find_object((void *)address, found) == 0;
}

#endif
