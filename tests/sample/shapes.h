/* Code with every shape of frame, which is compiled in several ways. */
#ifndef STINT_TESTS_SAMPLE_SHAPES_H
#define STINT_TESTS_SAMPLE_SHAPES_H

struct shapes {
    /* Goes through them all once. */
    void (*exercise)(void);
    /* Each calls `visit` from a function whose variables still hold the frames of earlier calls. */
    void (*over_stale_frames[3])(void (*visit)(void));
};

extern const struct shapes shapes_plain, shapes_optimised, shapes_framed;

#endif
