/*
 * A proof system's kind of profile: nested enter and leave blocks with names made at run time, each with its CPU ratio
 * and with the field operations of all threads. Run it with STINT_LOG=1 to see the blocks as they happen.
 */
#include <stint/stint.h>

#include <inttypes.h>
#include <pthread.h>

enum { THREADS = 2, ROUNDS = 3, TERMS = 20000 };
static const uint64_t modulus = (UINT64_C(1) << 61) - 1;

/* A program that already has these two needs no other change. */
static void enter_block(const char *name) {
    stint_phase_begin(name);
}

static void leave_block(const char *name) {
    stint_phase_end(name);
}

static uint64_t field_add(uint64_t left, uint64_t right) {
    STINT_COUNT("field_add", 1);
    return (left + right) % modulus;
}

static uint64_t field_multiply(uint64_t left, uint64_t right) {
    STINT_COUNT("field_mul", 1);
    return (uint64_t)((unsigned __int128)left * right % modulus);
}

/* The modulus less 2 has 61 bits, all but one of them set: 121 multiplications. */
static uint64_t field_invert(uint64_t element) {
    uint64_t result = 1;
    for (uint64_t exponent = modulus - 2; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = field_multiply(result, element);
        element = field_multiply(element, element);
    }
    return result;
}

struct share {
    void *context;
    uint64_t first, sum;
};

static void *sum_inverses(void *argument) {
    struct share *share = argument;
    stint_adopt(share->context);
    STINT_ZONE("inverses");
    for (uint64_t term = 0; term < TERMS; term++)
        share->sum = field_add(share->sum, field_invert(share->first + term));
    return NULL;
}

static uint64_t prove_round(uint64_t challenge) {
    pthread_t threads[THREADS];
    struct share shares[THREADS];
    enter_block("Evaluate");
    size_t started = 0;
    for (; started < THREADS; started++) {
        shares[started] = (struct share){stint_context(), challenge % 1000 + 1 + started * TERMS, 0};
        if (pthread_create(&threads[started], NULL, sum_inverses, &shares[started]) != 0)
            break;
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    leave_block("Evaluate");

    enter_block("Combine");
    for (size_t i = 0; i < started; i++)
        challenge = field_add(challenge, shares[i].sum);
    leave_block("Combine");
    return challenge;
}

int main(void) {
    uint64_t challenge = 7;
    enter_block("Prove");
    for (int round = 1; round <= ROUNDS; round++) {
        char name[32];
        snprintf(name, sizeof name, "Round %d", round);
        enter_block(name);
        challenge = prove_round(challenge);
        leave_block(name);
    }
    leave_block("Prove");
    printf("proof %" PRIx64 "\n", challenge);
    return 0;
}
