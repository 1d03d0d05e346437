/*
 * The calls that start a region, as libgomp/libgomp_g.h of GCC declares them. libgomp is handed run_body in place of
 * the outlined function, and the team in place of its data.
 */
#include "taps/openmp/gnu_threads.h"
#include "taps/openmp/loops.h"
#include "taps/openmp/waits.h"

#define ASK_RUNTIME(name, callee) ((unsigned)((int (*)(void))CALLEE(name, "OMP_1.0", callee).function)())

static void begin_part(const struct team *team, bool is_worker) {
    unsigned number = is_worker ? ASK_RUNTIME(omp_get_thread_num, team->gnu.callee) : 0;
    if (is_worker)
        gnu_worker_wake(&team->gnu, number);
    regions_begin_part(team, ASK_RUNTIME(omp_get_num_threads, team->gnu.callee), number);
}

/* The wait itself is inside libgomp, after the body has returned, and so are the tasks that run meanwhile. */
static void reach_last_barrier(const struct team *team) {
    struct level *level = current_level();
    struct probe_thread *thread = level->team == team ? probe_thread() : NULL;
    if (thread && level->team_size > 1)
        barrier_begin_last(thread, probe_now(thread));
    else if (thread && (level->loop || level->in_single))
        work_end(thread, level, probe_now(thread));
}

static void run_body(void *argument) {
    const struct team *team = argument;
    bool is_worker = current_level()->team != team || !current_level()->is_forking;
    begin_part(team, is_worker);
    team->gnu.body(team->gnu.data);
    reach_last_barrier(team);
    if (is_worker)
        gnu_worker_rest();
}

struct request {
    void (*body)(void *);
    void *data;
    unsigned threads; /* 0 for the default */
    struct loop_facts loop;
    bool has_task_reductions, is_league;
};

/* NULL if the call is to go on as it is. */
static struct team *fork_team(struct callee callee, const struct request *request) {
    struct region_facts facts = {(uintptr_t)request->body, request->loop};
    struct probe_thread *thread = gnu_thread(callee);
    if (callee.has_tool_interface)
        regions_announce(facts.place, facts.loop);
    if (!thread)
        return NULL;
    unsigned most_threads = request->threads ? request->threads : ASK_RUNTIME(omp_get_max_threads, callee.function);
    struct level *level = regions_fork(facts, most_threads, request->is_league, NULL);
    if (!level)
        return NULL;
    struct gnu_team *gnu = &level->own_team.gnu;
    CHANGE(gnu->task_reductions, request->has_task_reductions ? *(void **)request->data : NULL);
    CHANGE(gnu->body, request->body);
    CHANGE(gnu->data, request->data);
    CHANGE(gnu->callee, callee.function);
    gnu_lead_team(level);
    if (request->has_task_reductions)
        state_count(thread, level->region, COUNT_REDUCTIONS);
    return &level->own_team;
}

static void join_team(void) {
    regions_join_at_once();
    gnu_workers_settle();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists
#define LIST(...) __VA_ARGS__
#define PARAMETERS(more) (void (*body)(void *), void *data, unsigned threads LIST more)
#define LOOP_PARAMETERS , long from, long to, long step
#define LOOP_ARGUMENTS , from, to, step
#define FORK(...) fork_team(callee, &(struct request){body, data, threads, __VA_ARGS__})

/* A region is placed by its body, because the call that forks it is often a jump that leaves no return address. */
#define REGION_CALL(name, version, parameters, arguments, schedule, step)         \
    SHARED_ENTRY_POINT(void, name, version, PARAMETERS(parameters), body, {       \
        struct team *team = FORK(.loop = {schedule, magnitude(step)});            \
        next(team ? run_body : body, team ? team : data, threads LIST arguments); \
        if (team)                                                                 \
            join_team();                                                          \
    })

#define CHUNKED_REGION_CALL(kind, version, schedule)                                               \
    REGION_CALL(GOMP_parallel_loop_##kind, version, (LOOP_PARAMETERS, long chunk, unsigned flags), \
                (LOOP_ARGUMENTS, chunk, flags), schedule, step)

#define RUNTIME_REGION_CALL(kind, version)                                                                      \
    REGION_CALL(GOMP_parallel_loop_##kind, version, (LOOP_PARAMETERS, unsigned flags), (LOOP_ARGUMENTS, flags), \
                loop_runtime_schedule(callee), step)

/* Before version 4.9, gcc had the primary thread call the body itself, and then GOMP_parallel_end. */
#define OLD_REGION_CALL(name, parameters, arguments, schedule, step)              \
    ENTRY_POINT(void, name, "GOMP_1.0", PARAMETERS(parameters), body, {           \
        struct team *team = FORK(.loop = {schedule, magnitude(step)});            \
        next(team ? run_body : body, team ? team : data, threads LIST arguments); \
        if (team)                                                                 \
            begin_part(team, false);                                              \
        else                                                                      \
            current_level()->unrecorded_regions++;                                \
    })

#define OLD_CHUNKED_REGION_CALL(kind)                                                                                 \
    OLD_REGION_CALL(GOMP_parallel_loop_##kind##_start, (LOOP_PARAMETERS, long chunk), (LOOP_ARGUMENTS, chunk), #kind, \
                    step)
// NOLINTEND(bugprone-macro-parentheses)

REGION_CALL(GOMP_parallel, "GOMP_4.0", (, unsigned flags), (, flags), NULL, 0);
REGION_CALL(GOMP_parallel_sections, "GOMP_4.0", (, unsigned count, unsigned flags), (, count, flags), "sections", 1);
CHUNKED_REGION_CALL(static, "GOMP_4.0", "static");
CHUNKED_REGION_CALL(dynamic, "GOMP_4.0", "dynamic");
CHUNKED_REGION_CALL(guided, "GOMP_4.0", "guided");
CHUNKED_REGION_CALL(nonmonotonic_dynamic, "GOMP_4.5", "dynamic");
CHUNKED_REGION_CALL(nonmonotonic_guided, "GOMP_4.5", "guided");
RUNTIME_REGION_CALL(runtime, "GOMP_4.0");
RUNTIME_REGION_CALL(nonmonotonic_runtime, "GOMP_5.0");
RUNTIME_REGION_CALL(maybe_nonmonotonic_runtime, "GOMP_5.0");

SHARED_ENTRY_POINT(unsigned, GOMP_parallel_reductions, "GOMP_5.0", PARAMETERS((, unsigned flags)), body, {
    struct team *team = FORK(.has_task_reductions = true);
    unsigned size = next(team ? run_body : body, team ? team : data, threads, flags);
    if (team)
        join_team();
    return size;
});

/* libgomp runs the teams one after another, on the calling thread. */
SHARED_ENTRY_POINT(void, GOMP_teams_reg, "GOMP_5.0",
                   (void (*body)(void *), void *data, unsigned teams, unsigned limit, unsigned flags), body, {
                       struct team *team = fork_team(callee, &(struct request){body, data, 1, .is_league = true});
                       if (team)
                           regions_begin_part(team, 1, 0);
                       next(body, data, teams, limit, flags);
                       if (team)
                           join_team();
                   });

OLD_REGION_CALL(GOMP_parallel_start, (), (), NULL, 0);
OLD_REGION_CALL(GOMP_parallel_sections_start, (, unsigned count), (, count), "sections", 1);
OLD_REGION_CALL(GOMP_parallel_loop_runtime_start, (LOOP_PARAMETERS), (LOOP_ARGUMENTS), loop_runtime_schedule(callee),
                step);
OLD_CHUNKED_REGION_CALL(static);
OLD_CHUNKED_REGION_CALL(dynamic);
OLD_CHUNKED_REGION_CALL(guided);

ENTRY_POINT(void, GOMP_parallel_end, "GOMP_1.0", (void), RETURN_ADDRESS, {
    struct level *level = current_level();
    bool is_recorded = !level->unrecorded_regions && level->team && level->team->gnu.callee;
    level->unrecorded_regions -= level->unrecorded_regions > 0;
    if (is_recorded)
        reach_last_barrier(level->team);
    next();
    if (is_recorded)
        join_team();
});
