/* A library's function that does next to nothing. */
__attribute__((visibility("default"))) int empty_call(int number) {
    return number + 1;
}
