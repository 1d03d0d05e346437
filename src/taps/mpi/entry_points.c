#include "taps/mpi/entry_points.h"

#include "os/loader/binding.h"
#include "os/loader/stand_in.h"
#include "os/loader/weak_imports.h"
#include "taps/mpi/functions.h"

#include <unistd.h>

#define VERSION "UNVERSIONED"

#define EXPORT_BINDING(prefix, name, suffix, binding) STAND_IN(prefix##name##suffix, VERSION)
#define EXPORT(C_name, fortran_name, layout, parameters) BINDINGS(EXPORT_BINDING, C_name, fortran_name)

STINT_THREAD_LOCAL_ unsigned entry_point_index;
extern const char first_export[] __attribute__((visibility("hidden")));

/* DEFINE_STAND_INS would save and restore all arguments, which takes a tenth of what a call may cost. */
// clang-format off
#if defined(__x86_64__)
#define NOTE_AND_JUMP "mov entry_point_index@gottpoff(%rip), %r10\n mov %r11d, %fs:(%r10)\n jmp take_call\n"
#elif defined(__aarch64__)
#define NOTE_AND_JUMP                                                                                  \
    "adrp x9, :gottprel:entry_point_index\n ldr x9, [x9, :gottprel_lo12:entry_point_index]\n"            \
    "mrs x16, tpidr_el0\n str w17, [x16, x9]\n b take_call\n"
#endif
__asm__(".pushsection .text\n.set .Lstand_in_index, 0\n.balign 16\nfirst_export:\n.cfi_startproc\n" ALL_FUNCTIONS(EXPORT)
        ".Lstand_in:\n" NOTE_AND_JUMP ".cfi_endproc\n.popsection\n");
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): these are rows of tables
#define DESCRIBE_BINDING(prefix, row, suffix, binding) {UNWRAP row, binding},
#define UNWRAP(...) __VA_ARGS__
#define DESCRIBE(kind, layout, parameters) \
    BINDINGS(DESCRIBE_BINDING, (kind, layout, parameters), (kind, layout, parameters))
#define LIFETIME(C_name, fortran_name, layout, count) DESCRIBE(FUNCTION_LIFETIME, LAYOUT_##layout, count)
#define COMMUNICATION(C_name, fortran_name, layout, count) DESCRIBE(FUNCTION_COMMUNICATION, LAYOUT_##layout, count)
#define PERSISTENT(C_name, fortran_name, layout, count) DESCRIBE(FUNCTION_PERSISTENT, LAYOUT_##layout, count)
#define FILE_ACCESS(C_name, fortran_name, layout, count) DESCRIBE(FUNCTION_FILE, LAYOUT_##layout, count)
#define UNTIMED(C_name, fortran_name, layout, count) DESCRIBE(FUNCTION_UNTIMED, LAYOUT_##layout, count)
#define NAME_BINDING(prefix, name, suffix, binding) #prefix "%s" #suffix,
#define NAME_FUNCTION(C_name, fortran_name, layout, parameters) {#C_name, #fortran_name},
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
const struct entry_point entry_points[] = {
    LIFETIME_FUNCTIONS(LIFETIME) COMMUNICATION_FUNCTIONS(COMMUNICATION) PERSISTENT_FUNCTIONS(PERSISTENT)
    FILE_FUNCTIONS(FILE_ACCESS) UNTIMED_FUNCTIONS(UNTIMED)};
// clang-format on

static const char *const patterns[] = {BINDINGS(NAME_BINDING, , )};
static const char *const names[][2] = {ALL_FUNCTIONS(NAME_FUNCTION)};

enum { SYMBOL_SIZE = 64 };

static const char *name_in(const struct entry_point *entry, bool is_fortran) {
    return names[(size_t)(entry - entry_points) / COUNT_OF(patterns)][is_fortran];
}

/* NULL if there is none. With 0 as `caller`, it may be in any library. */
static void *find_callee(const struct entry_point *entry, uintptr_t caller, char symbol[static SYMBOL_SIZE]) {
    bool is_fortran = entry->binding & FORTRAN;
    snprintf(symbol, SYMBOL_SIZE, patterns[(size_t)(entry - entry_points) % COUNT_OF(patterns)],
             name_in(entry, is_fortran));
    return binding_find(
               &(struct binding_request){symbol, VERSION, caller, is_fortran ? "mpi_" : "MPI_", symbol, VERSION})
        .function;
}

static bool stands_in_for_nothing(const void *target) {
    size_t index = ((uintptr_t)target - (uintptr_t)first_export) / STAND_IN_SIZE;
    char symbol[SYMBOL_SIZE];
    return index < COUNT_OF(entry_points) && !find_callee(&entry_points[index], 0, symbol);
}

__attribute__((constructor)) static void start(void) {
    binding_note_first_libraries();
    weak_imports_clear(stands_in_for_nothing);
}

/* For a module that took MPI_Initialized's presence as a sign of MPI. */
static int say_not_initialized(int *is_initialized) {
    return *is_initialized = 0;
}

/*
 * A module such as mpi4py tests for the newer functions before it calls them. It first starts MPI or asks whether that
 * has been done, which is the moment to put it right.
 */
void *entry_point_callee(const struct entry_point *entry, uintptr_t caller) {
    weak_imports_clear(stands_in_for_nothing);
    char symbol[SYMBOL_SIZE];
    void *callee = find_callee(entry, caller, symbol);
    /* After a tail call, the return address may lie in a module that has no tie to MPI. */
    if (callee || (callee = find_callee(entry, 0, symbol)))
        return callee;
    if (entry->kind == FUNCTION_UNTIMED)
        return (void *)say_not_initialized;
    dprintf(STDERR_FILENO, "%s: undefined symbol: %s\n", program_invocation_name, symbol);
    _exit(127);
}

const struct probe_name *entry_point_zone(const struct entry_point *entry, uintptr_t return_address) {
    static const enum category categories[] = {[FUNCTION_LIFETIME] = CATEGORY_OVERHEAD,
                                               [FUNCTION_COMMUNICATION] = CATEGORY_COMMUNICATION,
                                               [FUNCTION_PERSISTENT] = CATEGORY_COMMUNICATION,
                                               [FUNCTION_FILE] = CATEGORY_WAITING};
    char name[SYMBOL_SIZE];
    snprintf(name, sizeof name, "MPI_%s", name_in(entry, false));
    struct path_state state = {categories[entry->kind], CONSTRUCT_CALL, "MPI"};
    /*
     * A call's last byte would stand for that one instruction, and number the copies that unrolling makes of a line.
     * Any earlier byte stands for the line.
     */
    return probe_zone_name(&(struct probe_zone_spec){PROBE_ZONE, name, return_address - 2, NULL, &state});
}
