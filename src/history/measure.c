#include "history/measure.h"

#include "compare/conclude.h"
#include "experiment/paired_comparison.h"
#include "history/checkout.h"
#include "history/search.h"
#include "history/span_file.h"
#include "history/summary.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* After so many broken commits and no good one, the fault is more likely in the commands. */
enum { FAILURES_BEFORE_GIVING_UP = 5 };
/* A confirmation gives the figure that is reported. It has the time of `compare`, and the search a quarter of that. */
enum { CONFIRMING_PAIRS = 2 };
static const double CONFIRMING_TIME = 4;

struct measuring {
    const struct history_settings *settings;
    struct history *history;
    struct builder builder;
    struct cache cache;
    bool has_worked; /* some commit has been built and run */
    size_t failures, built, reused;
    const char *first_failure;
    struct text first_log;
};

/* Takes the message in `error` as the reason. Like those below, it returns what a span_measurer does. */
static int skip(struct measuring *measuring, struct commit *commit, struct error *error) {
    if (!(commit->failure = profile_text(&measuring->history->profile, error->message, strlen(error->message))))
        return error_no_memory(error);
    if (measuring->failures++ == 0) {
        measuring->first_failure = commit->failure;
        text_add(&measuring->first_log, text_string(&measuring->builder.log));
    }
    return measuring->has_worked || measuring->failures < FAILURES_BEFORE_GIVING_UP ? SEARCH_AGAIN : -ENOEXEC;
}

/* The file has the reason in its first line, and then the end of the build's output. */
static int keep_failure(struct measuring *measuring, struct commit *commit, struct error *error) {
    struct text content = {0};
    text_add_printable(&content, error->message);
    text_printf(&content, "\n%s", text_string(&measuring->builder.log));
    int status = file_save(cache_path(&measuring->cache, commit, ".failed").text, content.bytes, content.length, error);
    text_finish(&content);
    return status;
}

static int recall_failures(struct measuring *measuring, struct error *error) {
    struct history *history = measuring->history;
    int status = 0;
    for (size_t i = 0; i < history->commits.count && status == 0; i++) {
        struct commit *commit = &history->commits.items[i];
        struct text content = {0};
        if (file_load(cache_path(&measuring->cache, commit, ".failed").text, &content) == 0 && content.length &&
            !(commit->failure = profile_text(&history->profile, content.bytes, strcspn(content.bytes, "\n"))))
            status = error_no_memory(error);
        text_finish(&content);
    }
    return status;
}

/* A build knows its own path, so it is made in its place, and is moved aside once it is whole. */
static int build(struct measuring *measuring, struct commit *commit, struct error *error) {
    struct file_path copy = cache_path(&measuring->cache, commit, ""),
                     kept = cache_path(&measuring->cache, commit, ".built");
    text_clear(&measuring->builder.log);
    if (access(path_join(kept.text, ".").text, F_OK) == 0)
        return 0;
    folder_remove(kept.text);
    folder_remove(copy.text);
    int status =
        checkout_commit(&measuring->builder.repository, commit->id, copy.text, &measuring->history->profile, error);
    status = status ? status : builder_run(&measuring->builder, copy.text, commit->short_id, error);
    measuring->built += status == 0 || status == -ENOEXEC;
    if (status == 0 && rename(copy.text, kept.text) < 0)
        status = error_system(error, errno, "cannot keep the build in %s", kept.text);
    if (status == 0)
        return 0;
    folder_remove(copy.text);
    if (status == -ENODATA)
        error_set(error, ENODATA, "%s cannot be checked out: %s", commit->short_id, error->message);
    else if (status != -ENOEXEC)
        return status;
    /* Until a commit has worked, the machine may be at fault, so the failure is not kept. */
    status = status == -ENOEXEC && measuring->has_worked ? keep_failure(measuring, commit, error) : 0;
    return status ? status : skip(measuring, commit, error);
}

/* A trial has one pair of runs, and only shows whether a commit works. */
enum purpose { PURPOSE_TRIAL, PURPOSE_SEARCH, PURPOSE_CONFIRMATION };

static struct runner_settings limit_runs(const struct runner_settings *given, enum purpose purpose) {
    struct runner_settings runner = *given;
    if (purpose == PURPOSE_TRIAL) {
        runner.runs = 1, runner.min_runs = runner.max_runs = runner.warmup = 0, runner.max_time_ns = 0;
    } else if (!given->runs) {
        runner.max_time_ns =
            given->max_time_ns > 0 ? given->max_time_ns : paired_comparison_max_time(given) / CONFIRMING_TIME;
        if (purpose == PURPOSE_CONFIRMATION) {
            runner.max_time_ns *= CONFIRMING_TIME;
            runner.min_runs = CONFIRMING_PAIRS * (given->min_runs ? given->min_runs : RUNNER_MIN_RUNS);
            runner.min_runs = given->max_runs && given->max_runs < runner.min_runs ? given->max_runs : runner.min_runs;
        }
    }
    return runner;
}

/* The file's form is also the way into the history's own names, so a kept result equals a fresh one. */
static int take_results(struct history *history, struct history_span *span, const struct comparison *comparison) {
    struct history_span own = {0};
    struct text content = {0};
    bool has_room = true;
    for (size_t i = 0; i < comparison->rows.count && has_room; i++)
        has_room = !comparison->rows.items[i].gates || ARRAY_PUSH(&own.rows, comparison->rows.items[i]);
    for (size_t i = 0; i < comparison->profile.notes.count && has_room; i++)
        has_room = comparison->profile.notes.items[i].kind != NOTE_WARNING ||
                   ARRAY_PUSH(&own.warnings, comparison->profile.notes.items[i].text);
    span_file_write(&content, &own);
    has_room = has_room && !content.failure && span_file_read(span, &content, &history->profile);
    text_finish(&content);
    free(own.rows.items);
    free(own.warnings.items);
    return has_room ? 0 : -ENOMEM;
}

/* After a failure of a command, `blamed` is its commit if that is known. */
static int run_copies(struct measuring *measuring, struct history_span *span, enum purpose purpose,
                      struct commit **blamed, struct error *error) {
    const struct history_settings *settings = measuring->settings;
    struct commit *commits[] = {&measuring->history->commits.items[span->old],
                                &measuring->history->commits.items[span->new]};
    const struct file_path folders[] = {
        builder_folder(&measuring->builder, cache_path(&measuring->cache, commits[SIDE_OLD], "").text),
        builder_folder(&measuring->builder, cache_path(&measuring->cache, commits[SIDE_NEW], "").text)};
    char title[140];
    snprintf(title, sizeof title, "%s %s..%s, ", purpose == PURPOSE_CONFIRMATION ? "confirming" : "comparing",
             commits[SIDE_OLD]->short_id, commits[SIDE_NEW]->short_id);
    struct runner_settings runner = limit_runs(settings->runner, purpose);
    struct paired_comparison paired = {
        &runner, {settings->command, settings->command}, {folders[SIDE_OLD].text, folders[SIDE_NEW].text},
        title,   .stopping.most_risk = span->risk,       .is_thorough = purpose == PURPOSE_CONFIRMATION};
    struct evidence evidence = {.settings = settings->evidence,
                                .comparison = {.paired = true, .threshold = measuring->history->threshold}};
    enum outcome outcome;
    int status = paired_comparison_run(&paired, &evidence, error);
    *blamed = paired.failed[SIDE_NEW] ? commits[SIDE_NEW] : paired.failed[SIDE_OLD] ? commits[SIDE_OLD] : NULL;
    if (process_interrupted())
        status = error_set(error, EINTR, "interrupted");
    /* Older commits may well lack what an option names. */
    if (status == 0 && !measuring->has_worked)
        status = evidence_check_options(&evidence, error);
    if (status == 0 && purpose != PURPOSE_TRIAL &&
        (conclude(&evidence, paired.stopping.risks, (struct gate){0}, &outcome) < 0 ||
         take_results(measuring->history, span, &evidence.comparison) < 0))
        status = error_no_memory(error);
    evidence_free(&evidence);
    return status;
}

/* Commands and hooks may write, so each comparison gets new copies of the builds, at the paths where they were made. */
static int run_span(struct measuring *measuring, struct history_span *span, enum purpose purpose,
                    struct commit **blamed, struct error *error) {
    const struct commit *commits[] = {&measuring->history->commits.items[span->old],
                                      &measuring->history->commits.items[span->new]};
    size_t count = span->old == span->new ? 1 : SIDE_COUNT;
    int status = 0;
    *blamed = NULL;
    for (size_t i = 0; i < count && status == 0; i++) {
        struct file_path copy = cache_path(&measuring->cache, commits[i], "");
        folder_remove(copy.text);
        status = folder_copy(cache_path(&measuring->cache, commits[i], ".built").text, copy.text, error);
    }
    status = status ? status : run_copies(measuring, span, purpose, blamed, error);
    for (size_t i = 0; i < count; i++)
        folder_remove(cache_path(&measuring->cache, commits[i], "").text);
    return status;
}

/* A command failed, or gave no timings. Any other failure would come with every commit. */
static bool is_fault_of_commit(int status) {
    return status == -ECHILD || status == -ENODATA || status == -ENOENT;
}

static int skip_failed_run(struct measuring *measuring, struct commit *commit, struct error *error) {
    const char *cause = error->message;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const char *start = side == SIDE_OLD ? "the old side failed: " : "the new side failed: ";
        cause += strncmp(cause, start, strlen(start)) == 0 ? strlen(start) : 0;
    }
    error_set(error, ECHILD, "%s does not run: %s", commit->short_id, cause);
    return skip(measuring, commit, error);
}

static int try_commit(struct measuring *measuring, size_t index, struct error *error) {
    struct commit *blamed, *commit = &measuring->history->commits.items[index];
    int status = run_span(measuring, &(struct history_span){.old = index, .new = index}, PURPOSE_TRIAL, &blamed, error);
    measuring->has_worked |= status == 0;
    return is_fault_of_commit(status) ? skip_failed_run(measuring, commit, error) : status;
}

static int run_or_blame(struct measuring *measuring, struct history_span *span, struct error *error) {
    struct commit *blamed, *commits = measuring->history->commits.items;
    int status = run_span(measuring, span, span->risk > 0 ? PURPOSE_CONFIRMATION : PURPOSE_SEARCH, &blamed, error);
    if (status == 0 || !(is_fault_of_commit(status) || status == -EINVAL))
        return status;
    if (blamed)
        return skip_failed_run(measuring, blamed, error);
    struct error first = *error;
    int alone = try_commit(measuring, span->old, error);
    alone = alone ? alone : try_commit(measuring, span->new, error);
    return alone ? alone
                 : error_set(error, -status, "cannot compare %s with %s, though each runs by itself: %s",
                             commits[span->old].short_id, commits[span->new].short_id, first.message);
}

static int measure_span(void *context, struct history_span *span, struct error *error) {
    struct measuring *measuring = context;
    struct commit *commits = measuring->history->commits.items;
    if (cache_load(&measuring->cache, measuring->history, span)) {
        measuring->has_worked = true;
        measuring->reused++;
        return 0;
    }
    int status = build(measuring, &commits[span->new], error);
    if (status == 0 && !measuring->has_worked)
        status = try_commit(measuring, span->new, error);
    status = status ? status : build(measuring, &commits[span->old], error);
    status = status ? status : run_or_blame(measuring, span, error);
    return status ? status : cache_save(&measuring->cache, measuring->history, span, error);
}

static int explain_failure(const struct measuring *measuring, int status, struct error *error) {
    const struct history *history = measuring->history;
    if (status == -EINTR && history->spans.count)
        return error_set(error, EINTR,
                         "%s; the finished builds and comparisons are kept, so the same command goes on from here",
                         error->message);
    if (status == -ENOSPC || status == -EDQUOT)
        return error_set(error, -status, "%s; --cache chooses another place", error->message);
    if (status != -ENOEXEC && (status < 0 || history->path.count))
        return status;
    const char *reason = measuring->first_failure;
    for (size_t i = history->commits.count; i > 0 && !reason; i--)
        reason = history->commits.items[i - 1].failure;
    build_log_show(&measuring->first_log);
    return error_set(error, ENOEXEC, "%s. %s", reason,
                     measuring->has_worked || !measuring->failures
                         ? "Fewer than two of the commits work; --fresh tries failed builds again"
                         : "No other commit that was tried works either");
}

static int note_cache(const struct measuring *measuring) {
    struct history *history = measuring->history;
    int status =
        profile_note(&history->profile, NOTE_REMARK, "Builds and results are kept in the cache; this took %zu new %s.",
                     measuring->built, measuring->built == 1 ? "build" : "builds");
    if (status < 0 || !measuring->reused)
        return status;
    return profile_note(&history->profile, NOTE_REMARK,
                        "Reused %zu of %zu comparisons from an earlier history; --fresh builds and measures again.",
                        measuring->reused, history->spans.count);
}

int history_measure(struct history *history, const struct history_settings *settings, struct error *error) {
    struct measuring measuring = {
        settings, history, {.command = settings->build, .settings = settings->runner}, .cache.lock = -1};
    struct repository *repository = &measuring.builder.repository;
    struct search search = {history, .every = settings->every, .measure = measure_span, .context = &measuring};
    int status = paired_comparison_check(settings->runner, settings->command, error);
    status = status ? status : repository_find(repository, error);
    status = status ? status
                    : repository_list(repository, settings->range, &history->commits, &search.depth, &history->profile,
                                      error);
    status = status ? status
                    : repository_note_changes(repository, &history->commits.items[history->commits.count - 1],
                                              &history->profile, error);
    status =
        status ? status : cache_open(&measuring.cache, &settings->cache, &measuring.builder, settings->command, error);
    status = status ? status : recall_failures(&measuring, error);
    if (status == 0)
        status = explain_failure(&measuring, search_run(&search, error), error);
    if (status == 0 &&
        (history_fit_levels(history) < 0 || history_summarise(history) < 0 || note_cache(&measuring) < 0))
        status = error_no_memory(error);
    cache_close(&measuring.cache);
    text_finish(&measuring.builder.log);
    text_finish(&measuring.first_log);
    return status;
}
