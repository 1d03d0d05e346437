/* A simulation's frame loop: waves on a pond. The first frames, which fill caches and fault pages in, are left out. */
#include <stint/stint.h>

#include <math.h>

enum { SIDE = 192, WARM_UP_FRAMES = 100, FRAMES = 400 };

static float height[SIDE][SIDE], speed[SIDE][SIDE];

static void make_waves(int frame) {
    for (int x = 1; x < SIDE - 1; x++)
        height[1][x] = sinf((float)frame * 0.2F + (float)x * 0.05F);
}

static void apply_pressure(void) {
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            speed[y][x] +=
                0.2F * (height[y - 1][x] + height[y + 1][x] + height[y][x - 1] + height[y][x + 1] - 4 * height[y][x]);
}

static float integrate(void) {
    float highest = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            highest = fmaxf(highest, height[y][x] += speed[y][x] *= 0.995F);
    return highest;
}

static void step(int frame) {
    STINT_FUNCTION();
    STINT_BEGIN("waves");
    make_waves(frame);
    STINT_NEXT("pressure");
    apply_pressure();
    STINT_ITEMS((SIDE - 2) * (SIDE - 2));
    STINT_NEXT("integrate");
    float crest = integrate();
    STINT_ITEMS(SIDE * SIDE);
    STINT_END();
    STINT_VALUE("crest", crest);
}

int main(void) {
    for (int frame = 0; frame < WARM_UP_FRAMES + FRAMES; frame++) {
        /* STINT_SKIP=100 does the same from outside. */
        if (frame == WARM_UP_FRAMES)
            stint_reset();
        step(frame);
    }
    struct stint_stats frames;
    if (stint_read("step", &frames, sizeof frames) == 0)
        printf("%.0f frames per second; 1 in 100 takes over %.3f ms\n", 1 / frames.median, frames.p99 * 1e3);
    return 0;
}
