#include "history/cache.h"

#include "history/span_file.h"
#include "os/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Builds from before and after a change of these would differ, and a commit would get the blame. */
static const char *const build_variables[] = {"CC",       "CXX",       "FC",       "CFLAGS",
                                              "CXXFLAGS", "FFLAGS",    "CPPFLAGS", "LDFLAGS",
                                              "LDLIBS",   "RUSTFLAGS", "GOFLAGS",  "CMAKE_BUILD_TYPE"};
static const char COMPILERS[] = "cc c++ gcc g++ clang clang++ gfortran ld rustc go javac";

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_combine(hash, text ? hash_bytes(text, strlen(text)) : 0);
}

static bool hash_file(uint64_t *hash, const char *path, mode_t permissions) {
    struct stat facts;
    if (path[0] != '/' || stat(path, &facts) < 0 || !S_ISREG(facts.st_mode) || !(facts.st_mode & permissions))
        return false;
    *hash = hash_combine(hash_combine(*hash, (uint64_t)facts.st_size), (uint64_t)facts.st_mtim.tv_sec);
    *hash = hash_combine(*hash, (uint64_t)facts.st_mtim.tv_nsec);
    return true;
}

static void hash_program(uint64_t *hash, const char *name) {
    if (strchr(name, '/')) {
        hash_file(hash, name, S_IRUSR | S_IXUSR);
        return;
    }
    for (const char *folder = getenv("PATH"); folder && *folder; folder += strspn(folder, ":")) {
        struct file_path path;
        int length = (int)strcspn(folder, ":");
        snprintf(path.text, sizeof path.text, "%.*s/%s", length, folder, name);
        /* All of them count, since the first may only be a wrapper, such as ccache's. */
        hash_file(hash, path.text, S_IXUSR);
        folder += length;
    }
}

/* The text, and the size and date of each program or file outside the repository that it names, unless it writes there
 * with `>`. `command` may be NULL. */
static uint64_t hash_command(uint64_t hash, const char *command) {
    static const char separators[] = " \t\n;&|()<>='\"";
    for (const char *at = command; at && *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        char word[PATH_MAX / 2];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(at, separators), at);
        const char *before = at;
        while (before > command && strchr(" \t'\"", before[-1]))
            before--;
        if (before == command || before[-1] != '>')
            hash_program(&hash, word);
    }
    return hash_text(hash, command);
}

/* Git keeps each under its name, which may have slashes, and those inside it under `modules` again. */
static uint64_t hash_submodules(const char *folder, uint64_t path_hash) {
    DIR *entries = opendir(folder);
    uint64_t sum = 0;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        struct file_path inner = path_join(folder, entry->d_name);
        uint64_t hash = hash_text(path_hash, entry->d_name);
        sum += access(path_join(inner.text, "HEAD").text, F_OK) == 0
                   ? hash + hash_submodules(path_join(inner.text, "modules").text, hash)
                   : hash_submodules(inner.text, hash);
    }
    if (entries)
        closedir(entries);
    return sum;
}

/* The submodules that are cloned count, since a build may go another way without one. */
static uint64_t key_builds(const struct builder *builder) {
    const struct repository *repository = &builder->repository;
    uint64_t hash = hash_submodules(path_join(repository->common_folder.text, "modules").text, 0);
    hash = hash_command(hash_text(hash, repository->prefix.text), builder->command);
    for (size_t i = 0; i < COUNT_OF(build_variables); i++)
        hash = hash_command(hash, getenv(build_variables[i]));
    return hash_command(hash, COMPILERS);
}

static uint64_t key_results(uint64_t options_key, const char *command, const char *input) {
    struct host host;
    struct file_path path;
    host_describe(&host);
    uint64_t hash = hash_command(hash_text(hash_text(options_key, STINT_VERSION), host.cpu), command);
    if (input && realpath(input, path.text))
        hash_file(&hash, path.text, S_IRUSR);
    return hash_combine(hash, host.cores);
}

static int choose_place(struct file_path *place, const char *given, struct error *error) {
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    struct file_path here;
    if (given && !*given)
        return error_set(error, EINVAL, "--cache needs the name of a folder");
    if (given && given[0] != '/' && !getcwd(here.text, sizeof here.text))
        return error_system(error, errno, "cannot find the current folder");
    if (given)
        *place = path_join(given[0] == '/' ? "/" : here.text, given + (given[0] == '/'));
    else if (caches && caches[0] == '/')
        *place = path_join(caches, "stint/history");
    else if (home && home[0] == '/')
        *place = path_join(home, ".cache/stint/history");
    else
        return error_set(error, EINVAL, "HOME is not set, so give --cache a folder for the builds");
    return 0;
}

static void cut_last_name(char *path) {
    char *slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
}

/* Says whether any entry's name ends in `.built`. */
static bool visit(const struct cache *cache, bool removes) {
    DIR *entries = opendir(cache->folder.text);
    bool has_builds = false;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        has_builds |= strstr(entry->d_name, ".built") != NULL;
        if (removes && entry->d_name[0] != '.')
            folder_remove(path_join(cache->folder.text, entry->d_name).text);
    }
    if (entries)
        closedir(entries);
    return has_builds;
}

int cache_open(struct cache *cache, const struct cache_settings *settings, const struct builder *builder,
               const char *command, struct error *error) {
    *cache = (struct cache){.results_key = key_results(settings->options_key, command, builder->settings->input),
                            .lock = -1};
    struct file_path place = {""};
    int status = choose_place(&place, settings->place, error);
    if (status < 0)
        return status;
    char name[24];
    snprintf(name, sizeof name, "%016" PRIx64, key_builds(builder));
    cache->folder = path_join(place.text + (place.text[1] == '/'), name);
    for (place = cache->folder; place.text[0] && access(place.text, F_OK) < 0;)
        cut_last_name(place.text);
    cache->existing_length = strlen(place.text);
    if ((status = folder_make(cache->folder.text, error)) < 0)
        return status;
    int lock = open(cache->folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return error_system(error, errno, "cannot open %s", cache->folder.text);
    /* Some network file systems lock no folders. */
    if (flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        close(lock);
        cache->existing_length = PATH_MAX;
        return error_set(
            error, EBUSY,
            "another history is using %s; wait for it, since the two would also disturb each other's times",
            cache->folder.text);
    }
    cache->lock = lock;
    if (settings->is_fresh)
        visit(cache, true);
    return 0;
}

void cache_close(struct cache *cache) {
    if (cache->lock >= 0 && !visit(cache, false))
        folder_remove(cache->folder.text);
    for (struct file_path made = cache->folder; strlen(made.text) > cache->existing_length; cut_last_name(made.text))
        rmdir(made.text);
    if (cache->lock >= 0)
        close(cache->lock);
}

struct file_path cache_path(const struct cache *cache, const struct commit *commit, const char *suffix) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s%s", commit->id, suffix);
    return path_join(cache->folder.text, name);
}

static struct file_path path_of_span(const struct cache *cache, const struct history *history,
                                     const struct history_span *span) {
    char suffix[NAME_MAX / 2];
    snprintf(suffix, sizeof suffix, "-%s-%016" PRIx64 ".result", history->commits.items[span->new].id,
             hash_combine(cache->results_key, hash_bytes(&span->risk, sizeof span->risk)));
    return cache_path(cache, &history->commits.items[span->old], suffix);
}

bool cache_load(const struct cache *cache, struct history *history, struct history_span *span) {
    struct text content = {0};
    bool is_whole = file_load(path_of_span(cache, history, span).text, &content) == 0 &&
                    span_file_read(span, &content, &history->profile);
    text_finish(&content);
    return is_whole;
}

int cache_save(const struct cache *cache, const struct history *history, const struct history_span *span,
               struct error *error) {
    struct text content = {0};
    span_file_write(&content, span);
    int status = content.failure
                     ? error_no_memory(error)
                     : file_save(path_of_span(cache, history, span).text, content.bytes, content.length, error);
    text_finish(&content);
    return status;
}
