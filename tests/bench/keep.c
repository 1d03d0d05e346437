/* Built by the tests, as C and as C++, with each compiler at its most eager.  */
#include <stint/bench.h>

/* A chain that no compiler can shorten, and that takes thousands of cycles. */
static uint64_t mix(uint64_t state) {
    for (int round = 0; round < 1000; round++)
        state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9u;
    return state;
}

struct wide_result {
    uint64_t parts[5];
};

static struct wide_result mix_wide(uint64_t state) {
    struct wide_result result = {{1, 2, 3, mix(state), 5}};
    return result;
}

STINT_BENCH(dropped, b) {
    uint64_t state = 1;
    STINT_LOOP(b) {
        mix(state++);
    }
}

STINT_BENCH(integer, b) {
    uint64_t state = 1;
    STINT_LOOP(b) {
        STINT_KEEP(mix(state++));
    }
}

STINT_BENCH(real_number, b) {
    uint64_t state = 1;
    STINT_LOOP(b) {
        STINT_KEEP((double)mix(state++));
    }
}

STINT_BENCH(structure, b) {
    uint64_t state = 1;
    STINT_LOOP(b) {
        STINT_KEEP(mix_wide(state++));
    }
}

STINT_BENCH(array, b) {
    uint64_t state = 1, results[4] = {0};
    STINT_LOOP(b) {
        results[2] = mix(state++);
        STINT_KEEP(results);
    }
}

STINT_BENCH(pointer, b) {
    uint64_t state = 1, result;
    STINT_LOOP(b) {
        result = mix(state++);
        STINT_KEEP(&result);
    }
}

STINT_BENCH(unchanged_memory, b) {
    const uint64_t *input = (const uint64_t *)stint_bench_buffer(b, sizeof *input, 0);
    STINT_LOOP(b) {
        STINT_KEEP(mix(*input));
    }
}

STINT_BENCH(hidden_integer, b) {
    uint64_t input = 7;
    STINT_LOOP(b) {
        STINT_HIDE(input);
        STINT_KEEP(mix(input));
    }
}

STINT_BENCH(hidden_others, b) {
    double number = 7;
    struct wide_result input = {{1, 2, 3, 4, 5}};
    STINT_LOOP(b) {
        STINT_HIDE(number);
        STINT_HIDE(input);
        STINT_KEEP(mix((uint64_t)number + input.parts[1]));
    }
    if (number < 7 || number > 7 || input.parts[1] != 2)
        stint_bench_fail(b, "STINT_HIDE changed a value");
}

/* Keeping a large object must not copy it. */
STINT_BENCH(free_of_charge, b) {
    struct large {
        char bytes[1 << 22];
    } *large = (struct large *)stint_bench_buffer(b, sizeof *large, 0);
    STINT_LOOP(b) {
        STINT_HIDE(*large);
#ifdef __cplusplus
        STINT_KEEP(*large);
#endif
        STINT_KEEP(large);
        STINT_KEEP("text");
        STINT_KEEP(1.5);
    }
}

#ifdef __cplusplus
#include <array>
#include <string>
#include <utility>
#include <vector>

STINT_BENCH(temporary, b) {
    uint64_t state = 1;
    STINT_LOOP(b) {
        STINT_KEEP(std::vector<uint64_t>(3, mix(state++)));
        STINT_KEEP(std::pair<int, std::string>(1, "one"));
    }
}

STINT_BENCH(object, b) {
    std::vector<uint64_t> input(1, 7);
    const std::array<uint64_t, 9> constant{};
    STINT_LOOP(b) {
        STINT_HIDE(input);
        STINT_KEEP(mix(input[0]));
        STINT_KEEP(input);
        STINT_KEEP(constant);
    }
}
#endif

STINT_BENCH_MAIN()
