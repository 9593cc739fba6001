#include "snapshot/ignore.h"

#include <limits.h>

#include "base/attempt.h"
#include "base/glob.h"
#include "base/path.h"

/* Each rule is tried on each path, so further ones count towards limits.regex_steps. */
enum { USUAL_RULES = 2000 };
#include "snapshot/search.h"

static const char vcs_files[] = ".git/\n.gitignore\n.gitmodules\n.gitattributes";
static const char media_files[] = "*.jpg\n*.jpeg\n*.gif\n*.png\n*.wmv\n*.flv\n*.tar.gz\n*.zip";
static const char tool_files[] =
    ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n"
    "cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n"
    ".goreleaser.yml\n.sops.yaml\n.flux.yaml";

static const char *longest_literal(Arena *arena, const Strings *parts) {
    Bytes longest = bytes_of("");
    vec_each (part, parts) {
        const char *start = part + strspn(part, "*?");
        size_t len = strcspn(start, "*?[\\");
        if (len > longest.len)
            longest = (Bytes){start, len};
    }
    return str_copy_n(arena, longest.data, longest.len);
}

static IgnoreRule parse_rule(Arena *arena, const char *line) {
    size_t len = strlen(line) - str_ends(line, "\r");
    while (len > 0 && line[len - 1] == ' ' && !(len > 1 && line[len - 2] == '\\'))
        len--;
    IgnoreRule rule = {.text = str_copy_n(arena, line, len), .negated = *line == '!'};
    rule.dir_only = str_ends(rule.text, "/");
    rule.parts =
        str_split(arena, str_copy_n(arena, line + rule.negated, len - rule.negated - rule.dir_only), '/');
    rule.literal = longest_literal(arena, &rule.parts);
    return rule;
}

void ignore_add(Arena *arena, IgnoreRules *rules, const char *text, const char *domain, Location at) {
    Strings lines = str_split(arena, text, '\n');
    vec_each (line, &lines) {
        if (*line == '#' || !line[strspn(line, " \t\r")])
            continue;
        IgnoreRule rule = parse_rule(arena, line);
        rule.domain = domain;
        rule.at = (Location){at.file, at.line ? at.line + (int)line_index : 0};
        vec_push(arena, rules, rule);
    }
}

bool is_ignore_file(const Entry *file) {
    return str_eq(file->name, ".sourceignore");
}

/* A directory's own file comes before those below it, and sub-directories go by name. */
static int in_reading_order(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    const char *a_end = path_base(a), *b_end = path_base(b);
    for (; a < a_end && b < b_end && *a == *b; a++)
        b++;
    int a_rank = a == a_end ? 0 : *a == '/' ? 1 : 1 + (unsigned char)*a;
    return a_rank - (b == b_end ? 0 : *b == '/' ? 1 : 1 + (unsigned char)*b);
}

IgnoreRules ignore_files_read(Arena *arena, const Snapshot *tree) {
    Strings paths = snapshot_search(tree, &(FileSearch){.name = "ignore files", .wanted = is_ignore_file});
    vec_sort(&paths, in_reading_order);
    IgnoreRules rules = {0};
    vec_each (path, &paths) {
        const Entry *file = snapshot_find(tree, path);
        ignore_add(arena, &rules, entry_read(file).data, path_dir(arena, path), (Location){file->origin, 1});
    }
    return rules;
}

IgnoreRules ignore_for_oci_push(Arena *arena) {
    IgnoreRules rules = {0};
    ignore_add(arena, &rules, vcs_files, "", NOWHERE);
    ignore_add(arena, &rules, media_files, "", NOWHERE);
    return rules;
}

IgnoreRules ignore_for_source(Arena *arena, const IgnoreRules *from_files, const Node *spec_ignore) {
    IgnoreRules rules = {0};
    ignore_add(arena, &rules, vcs_files, "", NOWHERE);
    size_t built_in = rules.len;
    vec_append(arena, &rules, from_files);
    if (node_text(spec_ignore)) {
        Location at = node_location(spec_ignore);
        at.line += spec_ignore->style == STYLE_LITERAL;
        ignore_add(arena, &rules, spec_ignore->text, "", at);
    }
    /* One rule of the user's, anywhere, turns the other defaults off. */
    if (rules.len == built_in) {
        ignore_add(arena, &rules, media_files, "", NOWHERE);
        ignore_add(arena, &rules, tool_files, "", NOWHERE);
    }
    return rules;
}

/* Moves `*path` past its first part, and tells whether that matched. */
static bool take_part(const char **path, const char *pattern) {
    char name[NAME_MAX + 1];
    size_t len = strcspn(*path, "/"), kept = len < NAME_MAX ? len : NAME_MAX;
    memcpy(name, *path, kept);
    name[kept] = '\0';
    *path += len + ((*path)[len] == '/');
    return glob_matches(pattern, name);
}

static bool seek_part(const char **path, const char *pattern) {
    while (**path) {
        if (take_part(path, pattern))
            return true;
    }
    return false;
}

/* As in go-git, `**` skips to the first match of the next part and never tries a later one. */
static bool take_parts(const char **path, const Strings *parts) {
    bool matched = false, skipping = false;
    vec_each (part, parts) {
        if (!*part || str_eq(part, "**")) {
            skipping = *part;
            continue;
        }
        if (!**path || strstr(part, "**") || !(skipping ? seek_part : take_part)(path, part))
            return false;
        matched = true;
        skipping = false;
    }
    return matched;
}

static bool rule_matches(const IgnoreRule *rule, const char *path, bool is_dir) {
    const char *rest = strstr(path, rule->literal) ? path_within(rule->domain, path) : NULL;
    if (str_empty(rest))
        return false;
    bool matched =
        rule->parts.len == 1 ? seek_part(&rest, rule->parts.items[0]) : take_parts(&rest, &rule->parts);
    return matched && (!rule->dir_only || is_dir || *rest);
}

const IgnoreRule *ignore_match(const IgnoreRules *rules, const char *path, bool is_dir) {
    for (size_t i = rules->len; i-- > 0;) {
        if (i >= USUAL_RULES && path_within(rules->items[i].domain, path)) {
            attempt_progress(rules->items[i].at.file);
            attempt_match_steps(rules->items[i].text, strlen(path));
        }
        if (rule_matches(&rules->items[i], path, is_dir))
            return rules->items[i].negated ? NULL : &rules->items[i];
    }
    return NULL;
}
