#include "checks/blame.h"

#include "base/path.h"
#include "releases/release.h"

enum { SHORTEST_TELLING = 3 };

static bool reads(const Owner *owner, const char *file) {
    const ReadSet *set = owner ? owner->inventory->reads : NULL;
    for (size_t i = 0; set && i < set->all.len; i++)
        if (read_is_of_file(&set->all.items[i]) && path_within(set->all.items[i].origin, file))
            return true;
    return false;
}

static Location first_changed_line(FileChange file) {
    if (!file.before || !file.after || file.before->kind != ENTRY_FILE || file.after->kind != ENTRY_FILE)
        return (Location){file.path, 0};
    Location at = {file.path, 1};
    for (const char *old = entry_read(file.before).data, *new = entry_read(file.after).data;
         *new &&*old == *new; old++, new ++)
        at.line += *new == '\n' && new[1];
    return at;
}

static bool tells(const char *message, const char *text) {
    return text && strlen(text) >= SHORTEST_TELLING && !words_contain(WORDS("true", "false"), text) &&
           strcasestr(message, text);
}

static bool is_about_storage(const char *text) {
    for (const char *const *word = WORDS("persist", "storage", "claim", "volume", "pvc"); *word; word++)
        if (strcasestr(text, *word))
            return true;
    return false;
}

/* Another chart can change anything, so it outranks a value that nothing speaks for. */
static int fit_of(const SpecEdit *edit, const Finding *finding, const char *words) {
    if (!edit->path)
        return 2;
    const char *dot = strrchr(edit->path, '.'), *key = dot ? dot + 1 : edit->path;
    bool names = strcasestr(key, "nameOverride") && strstr(words, "renamed");
    return 4 * (tells(words, edit->after) || tells(finding->message, edit->before) || names) +
           3 * tells(finding->message, key) +
           (is_about_storage(edit->path) && is_about_storage(finding->message));
}

static Location best_edit(Arena *arena, const Plan *plan, OwnerPair pair, const Finding *finding) {
    SpecEdits edits = {0};
    /* A new version alone changes little, so Chart.yaml comes last. */
    for (int last = 0; pair.before && last <= 1; last++)
        vec_each (file, &plan->files)
            if (str_eq(path_base(file.path), "Chart.yaml") == last &&
                (reads(pair.after, file.path) || reads(pair.before, file.path)))
                vec_push(arena, &edits, (SpecEdit){.at = first_changed_line(file)});
    SpecEdits own = pair.after->reconciler->edits(arena, pair.before, pair.after);
    vec_append(arena, &edits, &own);
    const char *words = str_concat(arena, WORDS(finding->message, " ", str_or(finding->why, "")));
    const SpecEdit *best = NULL;
    vec_each_ref (edit, &edits)
        if (edit->at.file && (!best || fit_of(edit, finding, words) > fit_of(best, finding, words)))
            best = edit;
    return best ? best->at : pair.after->definition->at;
}

static void blame(Arena *arena, const Plan *plan, OwnerPair pair, Finding *finding) {
    Location template = finding->at;
    /* Beside its charts, such an owner has manifests of its own. */
    if (!(pair.after ? pair.after : pair.before)->chart && !is_in_remote_chart(template))
        return;
    if (!is_in_remote_chart(template) && !reads(pair.after, template.file) &&
        !reads(pair.before, template.file))
        return;
    vec_each (file, &plan->files)
        if (str_eq(file.path, template.file) && (pair.before || template.line)) {
            finding->at = template.line ? template : first_changed_line(file);
            return;
        }
    finding->at = pair.after ? best_edit(arena, plan, pair, finding) : pair.before->definition->at;
    finding->was = NULL;
    vec_push(arena, &finding->details,
             str_format(arena, "%s: %s", strstr(template.file, "/templates/") ? "template" : "in the chart",
                        location_format(arena, template)));
}

void blame_edits(Arena *arena, const Plan *plan, Findings *findings) {
    vec_each_ref (finding, findings)
        vec_each (pair, &plan->owners) {
            const Owner *owner = pair.after ? pair.after : pair.before;
            if ((owner->chart || release_chart(owner->inventory)) && owner->reconciler->edits &&
                finding->at.file && str_eq(owner->name, finding->owner) &&
                (str_eq(finding->cluster, owner->target) || str_eq(finding->cluster, owner->cluster->name))) {
                blame(arena, plan, pair, finding);
                break;
            }
        }
}
