/* The references: a plain long loop between two clock reads. Prints the nanoseconds of a step, or of a byte. */
#include "work.h"

#include <gcrypt.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { BUFFER_SIZE = 8192 };

/* CPU time, so that a neighbour's turns on this core do not count. */
static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_steps(void) {
    enum { STEPS = 100000000 };
    double start = now_ns();
    work_compute(3, STEPS);
    return (now_ns() - start) / STEPS;
}

static double time_hash(void *buffer) {
    enum { CALLS = 30000 };
    unsigned char digest[32];
    double start = now_ns();
    for (int call = 0; call < CALLS; call++)
        gcry_md_hash_buffer(GCRY_MD_SHA256, digest, buffer, BUFFER_SIZE);
    return (now_ns() - start) / CALLS / BUFFER_SIZE;
}

static double time_cipher(void *buffer) {
    enum { CALLS = 300000 };
    gcry_cipher_hd_t handle;
    if (gcry_cipher_open(&handle, GCRY_CIPHER_AES, GCRY_CIPHER_MODE_CTR, 0) || gcry_cipher_setkey(handle, buffer, 16))
        return -1;
    double start = now_ns();
    for (int call = 0; call < CALLS; call++)
        gcry_cipher_encrypt(handle, buffer, BUFFER_SIZE, NULL, 0);
    double each = (now_ns() - start) / CALLS / BUFFER_SIZE;
    gcry_cipher_close(handle);
    return each;
}

int main(int argc, char **argv) {
    static _Alignas(4096) char buffer[BUFFER_SIZE] = {1};
    gcry_check_version(NULL);
    const char *work = argc > 1 ? argv[1] : "";
    double each = strcmp(work, "step") == 0     ? time_steps()
                  : strcmp(work, "SHA256") == 0 ? time_hash(buffer)
                  : strcmp(work, "AES") == 0    ? time_cipher(buffer)
                                                : -1;
    printf("%.9g\n", each);
    return each < 0;
}
