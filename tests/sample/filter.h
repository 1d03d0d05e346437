/* Seccomp filters, such as containers and sandboxes install. */
#ifndef STINT_TESTS_SAMPLE_FILTER_H
#define STINT_TESTS_SAMPLE_FILTER_H

#include "program.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static inline void filter_calls(const unsigned *calls, size_t count, unsigned listed, unsigned others) {
    struct sock_filter code[64] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (size_t i = 0; i < count; i++)
        code[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i], (unsigned char)(count - i), 0);
    code[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, others);
    code[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, listed);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  &(struct sock_fprog){(unsigned short)(count + 3), code}) == 0);
}

#endif
