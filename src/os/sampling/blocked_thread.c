#include "os/sampling/blocked_thread.h"

#include "os/file_io.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SEGMENT_LIMIT = 64 };

/* The files of a thread that has ended belong to root until it is reaped, as those of a hidden one do. */
static bool has_memory(pid_t thread) {
    char path[48], text[8];
    snprintf(path, sizeof path, "/proc/%d/statm", thread);
    return file_read_start(path, text, sizeof text) && *text != '0';
}

/* The file has the word "running", or the call, any arguments, the stack pointer and the program counter. */
enum thread_activity blocked_thread_read(pid_t thread, struct blocked_thread *place) {
    char path[48], text[256], *rest = NULL;
    snprintf(path, sizeof path, "/proc/%d/syscall", thread);
    if (!file_read_start(path, text, sizeof text))
        return has_memory(thread) ? THREAD_IS_HIDDEN : THREAD_IS_GONE;
    *place = (struct blocked_thread){.call = strtol(text, &rest, 10)};
    if (rest == text)
        return THREAD_IS_RUNNABLE;
    while (*rest == ' ') {
        place->stack_pointer = place->pc;
        place->pc = strtoull(rest + 1, &rest, 16);
    }
    return place->pc ? THREAD_IS_BLOCKED : THREAD_IS_GONE;
}

/* Of the calls about files and sockets. */
static const char *file_call_name(long call) {
    switch (call) {
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_msgrcv:
    case SYS_mq_timedreceive:
    case SYS_getdents64:
        return "read";
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_sendfile:
    case SYS_msgsnd:
    case SYS_mq_timedsend:
        return "write";
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
        return "connection";
    case SYS_flock:
    case SYS_fcntl:
        return "file lock";
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_sync:
    case SYS_syncfs:
    case SYS_msync:
        return "sync";
    case SYS_openat:
        return "open";
#ifdef SYS_unlink
    case SYS_unlink:
    case SYS_rename:
    case SYS_mkdir:
    case SYS_rmdir:
#endif
    case SYS_unlinkat:
    case SYS_renameat:
    case SYS_renameat2:
    case SYS_mkdirat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_ftruncate:
    case SYS_fallocate:
        return "file system";
    default:
        return NULL;
    }
}

const char *blocked_call_name(long call) {
    switch (call) {
    case SYS_futex:
    case SYS_semop:
    case SYS_semtimedop:
        return "lock or condition";
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return "sleep";
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
#ifdef SYS_epoll_pwait2
    case SYS_epoll_pwait2:
#endif
    case SYS_io_getevents:
    case SYS_io_uring_enter:
        return "poll";
#ifdef SYS_vfork
    case SYS_vfork:
#endif
    case SYS_clone:
    case SYS_clone3:
    case SYS_wait4:
    case SYS_waitid:
        return "child process";
#ifdef SYS_pause
    case SYS_pause:
#endif
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        return "signal";
    default:
        return call < 0 ? "page fault or stop" : file_call_name(call);
    }
}

int other_memory_open(pid_t thread) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/mem", thread);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool other_module_read(int memory, uintptr_t start, struct other_module *module) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[SEGMENT_LIMIT];
    if (pread(memory, &header, sizeof header, (off_t)start) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof *segments ||
        header.e_phnum > SEGMENT_LIMIT)
        return false;
    size_t size = header.e_phnum * sizeof *segments;
    if (pread(memory, segments, size, (off_t)(start + header.e_phoff)) != (ssize_t)size)
        return false;
    *module = (struct other_module){0};
    for (size_t i = header.e_phnum; i-- > 0;)
        if (segments[i].p_type == PT_LOAD)
            module->bias = start + segments[i].p_offset - segments[i].p_vaddr;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            module->unwind_table = module->bias + segments[i].p_vaddr;
    return true;
}
