/* A template becomes one regular expression, whose partial matches say which folders are worth entering. */
#include "scan/input/template.h"

#include "libraries.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PLACEHOLDER_LIMIT = 32 };

/* As in a shell, a wildcard leaves hidden names alone. */
#define NOT_HIDDEN "(?!(?<![^/])\\.)"

/* The regex's group N + 1 is placeholder N. */
struct placeholder {
    const char *key, *fallback;
    size_t first_listed, listed_count; /* in file_list.listed_values */
};

struct walk {
    struct file_list *list;
    struct error *error;
    const char *operand;
    struct placeholder placeholders[PLACEHOLDER_LIMIT];
    size_t placeholder_count;
    struct pcre2_real_code_8 *regex;
    struct pcre2_real_match_data_8 *match;
    struct listed_file found; /* what the files below the current folder share */
    char *real_root;          /* of the folder whose files are all wanted */
};

static int bad_template(const struct walk *walk, const char *cause) {
    return error_set(walk->error, EINVAL, "template '%s': %s", walk->operand, cause);
}

static void add_literal(struct text *regex, const char *bytes, size_t length) {
    for (size_t index = 0; index < length; index++)
        text_printf(regex, "\\x%02x", (unsigned char)bytes[index]);
}

/* Equal alternatives would multiply the ways in which a name can fail to match. */
static bool is_listed(const struct file_list *list, const struct placeholder *placeholder, const char *value) {
    for (size_t index = 0; index < placeholder->listed_count; index++)
        if (strcmp(list->listed_values.items[placeholder->first_listed + index].value, value) == 0)
            return true;
    return false;
}

/* Reads `:a,b,c`, and moves past it. */
static int translate_values(struct walk *walk, struct placeholder *placeholder, const char **at, struct text *regex) {
    struct file_list *list = walk->list;
    do {
        size_t length = strcspn(++*at, ",=}");
        struct label listed = {placeholder->key, pool_copy_text(&list->pool, *at, length)};
        *at += length;
        if (listed.value && is_listed(list, placeholder, listed.value))
            continue;
        if (!listed.value || !ARRAY_PUSH(&list->listed_values, listed))
            return error_no_memory(walk->error);
        text_add(regex, placeholder->listed_count++ ? "|" : "");
        add_literal(regex, listed.value, length);
    } while (**at == ',');
    return 0;
}

/* Reads `{key:a,b=default}`, and stops at its last character. */
static int translate_placeholder(struct walk *walk, const char **at, struct text *regex) {
    size_t length = strcspn(++*at, ":={},/[]");
    if (!length || !strchr(*at, '}'))
        return bad_template(walk, "a placeholder is {label}, {label=default} or {label:a,b}");
    struct placeholder placeholder = {.key = pool_copy_text(&walk->list->pool, *at, length),
                                      .first_listed = walk->list->listed_values.count};
    if (!placeholder.key)
        return error_no_memory(walk->error);
    *at += length;
    for (size_t index = 0; index < walk->placeholder_count; index++) {
        if (strcmp(walk->placeholders[index].key, placeholder.key) == 0) {
            text_printf(regex, "\\g{%zu}", index + 1);
            return **at == '}' ? 0 : bad_template(walk, "give a label's values and default where it first appears");
        }
    }
    if (walk->placeholder_count == PLACEHOLDER_LIMIT)
        return bad_template(walk, "it has more than 32 labels");
    text_add(regex, "(");
    while (**at != '}') {
        if (**at == ':') {
            int status = translate_values(walk, &placeholder, at, regex);
            if (status < 0)
                return status;
        } else if (**at == '=') {
            length = strcspn(++*at, ":}");
            if (!(placeholder.fallback = pool_copy_text(&walk->list->pool, *at, length)))
                return error_no_memory(walk->error);
            *at += length;
        } else {
            return bad_template(walk, "a placeholder is {label}, {label=default} or {label:a,b}");
        }
    }
    text_add(regex, placeholder.listed_count ? ")" : NOT_HIDDEN "[^/]+?)");
    walk->placeholders[walk->placeholder_count++] = placeholder;
    return 0;
}

static int translate(struct walk *walk, const char *template, struct text *regex) {
    int status = 0, depth = 0;
    for (const char *at = template; status == 0 && *at && depth >= 0; at++) {
        if (*at == '{') {
            status = translate_placeholder(walk, &at, regex);
        } else if (*at == '[' || *at == ']') {
            depth += *at == '[' ? 1 : -1;
            text_add(regex, *at == '[' ? "(?:" : ")?");
        } else if (*at == '*') {
            text_add(regex, NOT_HIDDEN "[^/]*?");
        } else if (*at != '/' || (at[1] && at[1] != '/')) {
            at += *at == '\\' && at[1];
            add_literal(regex, at, 1);
        }
    }
    text_add(regex, "\\z");
    return status == 0 && depth ? bad_template(walk, "its [ and ] do not pair up") : status;
}

static int add_file(struct walk *walk, const char *path, bool from_folder) {
    struct listed_file file = walk->found;
    file.path = pool_copy_text(&walk->list->pool, path, strlen(path));
    file.from_folder = from_folder;
    return file.path && ARRAY_PUSH(&walk->list->files, file) ? 0 : error_no_memory(walk->error);
}

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* `path` starts with the folder that was listed, and its part from `start` on is what a template matches. */
typedef int entry_visitor(struct walk *walk, struct text *path, size_t start, const struct dirent *entry);

/* `path` is empty or ends with a slash, and is the same afterwards. */
static int visit_entries(struct walk *walk, struct text *path, size_t start, entry_visitor *visit) {
    size_t length = path->length;
    DIR *folder = opendir(length ? text_string(path) : ".");
    if (!folder)
        return error_system(walk->error, errno, "cannot list %s", length ? text_string(path) : ".");
    int status = 0;
    for (const struct dirent *entry; status == 0 && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        text_add(path, entry->d_name);
        status = path->failure ? error_no_memory(walk->error) : visit(walk, path, start, entry);
        path->length = length;
    }
    closedir(folder);
    return status;
}

/* A link such as `latest.log` must not count a file of the same folder twice. */
static bool links_to_a_file_outside(const struct walk *walk, const char *path) {
    struct stat facts;
    char *target = realpath(path, NULL);
    size_t length = strlen(walk->real_root);
    bool outside = target && stat(target, &facts) == 0 && S_ISREG(facts.st_mode) &&
                   (strncmp(target, walk->real_root, length) != 0 || target[length] != '/' ||
                    strstr(target + length, "/.") != NULL);
    free(target);
    return outside;
}

static int visit_folder_entry(struct walk *walk, struct text *path, size_t start, const struct dirent *entry) {
    struct stat facts;
    unsigned type = entry->d_type;
    if (entry->d_name[0] == '.')
        return 0;
    if (type == DT_UNKNOWN && lstat(text_string(path), &facts) == 0)
        type = IFTODT(facts.st_mode);
    if (type == DT_DIR) {
        text_add_char(path, '/');
        return visit_entries(walk, path, start, visit_folder_entry);
    }
    bool wanted = type == DT_REG || (type == DT_LNK && links_to_a_file_outside(walk, text_string(path)));
    return wanted ? add_file(walk, text_string(path), true) : 0;
}

static int add_file_or_folder(struct walk *walk, struct text *path, bool folder) {
    if (!folder)
        return add_file(walk, text_string(path), false);
    if (!(walk->real_root = realpath(text_string(path), NULL)))
        return error_system(walk->error, errno, "cannot list %s", text_string(path));
    if (path->bytes[path->length - 1] != '/')
        text_add_char(path, '/');
    int status = visit_entries(walk, path, 0, visit_folder_entry);
    free(walk->real_root);
    return status;
}

#if HAVE_PCRE2
#include <pcre2.h>

static int compile(struct walk *walk, const char *template) {
    struct text regex = {0};
    int status = translate(walk, template, &regex), code = 0;
    PCRE2_SIZE offset;
    if (status == 0 && !regex.failure)
        walk->regex = pcre2_compile((PCRE2_SPTR)regex.bytes, regex.length, PCRE2_ANCHORED, &code, &offset, NULL);
    int failure = text_finish(&regex);
    if (status < 0)
        return status;
    walk->match = pcre2_match_data_create(PLACEHOLDER_LIMIT + 1, NULL);
    if (failure || !walk->match || code == PCRE2_ERROR_HEAP_FAILED)
        return error_no_memory(walk->error);
    return walk->regex ? 0 : bad_template(walk, "it is too long or too deeply nested");
}

static int take_labels(struct walk *walk, const char *matched) {
    struct pool *pool = &walk->list->pool;
    struct label *labels = pool_allocate(pool, (walk->placeholder_count + 1) * sizeof *labels);
    if (!labels)
        return error_no_memory(walk->error);
    walk->found = (struct listed_file){.labels = labels};
    const PCRE2_SIZE *group = pcre2_get_ovector_pointer(walk->match);
    for (size_t index = 0; index < walk->placeholder_count; index++) {
        const char *value = walk->placeholders[index].fallback;
        group += 2;
        if (group[0] != PCRE2_UNSET && !(value = pool_copy_text(pool, matched + group[0], group[1] - group[0])))
            return error_no_memory(walk->error);
        if (value)
            labels[walk->found.label_count++] = (struct label){walk->placeholders[index].key, value};
    }
    return 0;
}

static int match_path(struct walk *walk, const struct text *path, size_t start, uint32_t options) {
    return pcre2_match(walk->regex, (PCRE2_SPTR)path->bytes + start, path->length - start, 0, options, walk->match,
                       NULL);
}

static int visit_template_entry(struct walk *walk, struct text *path, size_t start, const struct dirent *entry) {
    bool folder = entry->d_type == DT_DIR || (entry->d_type != DT_REG && is_folder(text_string(path)));
    int result = match_path(walk, path, start, 0);
    if (result > 0) {
        int status = take_labels(walk, path->bytes + start);
        return status < 0 ? status : add_file_or_folder(walk, path, folder);
    }
    if (result == PCRE2_ERROR_NOMEMORY)
        return error_no_memory(walk->error);
    if (result != PCRE2_ERROR_NOMATCH)
        return bad_template(walk, "it can match a name in too many ways; put text between its placeholders");
    if (!folder)
        return 0;
    text_add_char(path, '/');
    bool promising = match_path(walk, path, start, PCRE2_PARTIAL_HARD) == PCRE2_ERROR_PARTIAL;
    return promising ? visit_entries(walk, path, start, visit_template_entry) : 0;
}

static int add_template(struct walk *walk, struct text *path) {
    const char *slash = memrchr(walk->operand, '/', strcspn(walk->operand, "{[*\\"));
    size_t start = slash ? (size_t)(slash - walk->operand) + 1 : 0;
    text_add_bytes(path, walk->operand, start);
    int status = compile(walk, walk->operand + start);
    if (status == 0)
        status = visit_entries(walk, path, start, visit_template_entry);
    pcre2_match_data_free(walk->match);
    pcre2_code_free(walk->regex);
    return status;
}
#else
static int add_template(struct walk *walk, struct text *path) {
    (void)path;
    return bad_template(walk, LACKS_PCRE2);
}
#endif

static const char *value_of(const struct listed_file *file, const struct placeholder *placeholder) {
    for (size_t index = 0; index < file->label_count; index++)
        if (file->labels[index].key == placeholder->key)
            return file->labels[index].value;
    return "";
}

static int listed_rank(const struct walk *walk, const struct placeholder *placeholder, const char *value) {
    size_t rank = 0;
    while (rank < placeholder->listed_count &&
           strcmp(walk->list->listed_values.items[placeholder->first_listed + rank].value, value) != 0)
        rank++;
    return (int)rank;
}

static int compare_files(const void *left, const void *right, void *context) {
    const struct walk *walk = context;
    for (size_t index = 0; index < walk->placeholder_count; index++) {
        const struct placeholder *placeholder = &walk->placeholders[index];
        const char *one = value_of(left, placeholder), *other = value_of(right, placeholder);
        int order = listed_rank(walk, placeholder, one) - listed_rank(walk, placeholder, other);
        if (order || (order = natural_compare(one, other)))
            return order;
    }
    return natural_compare(((const struct listed_file *)left)->path, ((const struct listed_file *)right)->path);
}

int file_list_add(struct file_list *list, const char *operand, struct error *error) {
    struct walk walk = {.list = list, .error = error, .operand = operand};
    if (strcmp(operand, "-") == 0)
        return add_file(&walk, operand, false);
    struct stat facts;
    bool exists = stat(operand, &facts) == 0;
    if (!exists && !strpbrk(operand, "{[*"))
        return error_system(error, errno, "cannot open %s", operand);

    size_t first = list->files.count;
    struct text path = {0};
    text_add(&path, exists ? operand : "");
    int status = path.failure ? error_no_memory(error)
                 : exists     ? add_file_or_folder(&walk, &path, S_ISDIR(facts.st_mode))
                              : add_template(&walk, &path);
    text_finish(&path);
    if (status < 0)
        return status;
    if (list->files.count == first)
        return error_set(error, ENOENT, exists ? "the folder %s holds no files" : "no file matches '%s'", operand);
    qsort_r(list->files.items + first, list->files.count - first, sizeof *list->files.items, compare_files, &walk);
    return 0;
}

int file_list_order_labels(const struct file_list *list, struct profile *profile) {
    int status = 0;
    for (size_t index = 0; index < list->listed_values.count && status == 0; index++)
        status =
            profile_order_label(profile, list->listed_values.items[index].key, list->listed_values.items[index].value);
    return status;
}

void file_list_free(struct file_list *list) {
    free(list->files.items);
    free(list->listed_values.items);
    pool_free(&list->pool);
    *list = (struct file_list){0};
}
