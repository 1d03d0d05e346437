#include "os/stack.h"

#include "os/guards.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Paths are walked by recursion, and may be 1,000 zones deep. */
enum { AMPLE_STACK = 1 << 20 };

struct stack_bounds stack_of_thread(void) {
    GUARDED_IO;
    /* pthread_getattr_np allocates, which a signal handler must not. */
    stack_t alternate = {0};
    pthread_attr_t attributes;
    if ((sigaltstack(NULL, &alternate) == 0 && (alternate.ss_flags & SS_ONSTACK)) ||
        pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (struct stack_bounds){0};
    void *lowest = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return (struct stack_bounds){(uintptr_t)lowest, size};
}

/* This futex call compares the word, and wakes and moves no waiter. Sandboxes allow it. */
bool stack_word_is_readable(const uintptr_t *word) {
    enum { COMPARE_AND_REQUEUE_PRIVATE = 4 | 128 };
    int saved_errno = errno;
    bool is_readable = syscall(SYS_futex, word, COMPARE_AND_REQUEUE_PRIVATE, 0, 0L, word, 0) >= 0 || errno == EAGAIN;
    errno = saved_errno;
    return is_readable;
}

READS_FRAMES const uintptr_t *stack_find_word(const uintptr_t *start, size_t words, uintptr_t lowest,
                                              uintptr_t spread) {
    for (const uintptr_t *word = start; words--;) {
        if (*word - lowest <= spread)
            return word;
        if ((uintptr_t)++word % SMALLEST_PAGE_BYTES == 0 && !stack_word_is_readable(word))
            break;
    }
    return NULL;
}

/* In assembly, because musl has no makecontext and the library starts no thread. */
__attribute__((visibility("hidden"))) int stint_call_on_stack(void *context, int (*work)(void *), void *top);

// clang-format off
#define CALL_ON_STACK(code)                                                                       \
    __asm__(".pushsection .text\n.balign 16\n.globl stint_call_on_stack\n.hidden stint_call_on_stack\n" \
            ".type stint_call_on_stack, %function\nstint_call_on_stack:\n.cfi_startproc\n" code   \
            ".cfi_endproc\n.size stint_call_on_stack, . - stint_call_on_stack\n.popsection\n")
#if defined(__x86_64__)
CALL_ON_STACK("push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"
              "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
              "mov %rdx, %rsp\n call *%rsi\n leave\n .cfi_def_cfa %rsp, 8\n ret\n");
#elif defined(__aarch64__)
CALL_ON_STACK("stp x29, x30, [sp, -16]!\n mov x29, sp\n"
              ".cfi_def_cfa x29, 16\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
              "mov sp, x2\n blr x1\n mov sp, x29\n ldp x29, x30, [sp], 16\n .cfi_def_cfa sp, 0\n ret\n");
#else
#define stint_call_on_stack(context, work, top) (work)(context)
#endif
// clang-format on

int stack_call_on_another(int (*work)(void *context), void *context) {
    char *other = mmap(NULL, AMPLE_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (other == MAP_FAILED)
        return work(context);
    mprotect(other, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE);
    /* A handler would find a stack that it does not know, or start again at the top of one that is in use. */
    UNINTERRUPTED;
    int result = stint_call_on_stack(context, work, other + AMPLE_STACK);
    munmap(other, AMPLE_STACK);
    return result;
}

int stack_call_with_room(int (*work)(void *context), void *context) {
    struct stack_bounds own = stack_of_thread();
    size_t room = (uintptr_t)__builtin_frame_address(0) - own.lowest;
    return room >= AMPLE_STACK && room < own.size ? work(context) : stack_call_on_another(work, context);
}
