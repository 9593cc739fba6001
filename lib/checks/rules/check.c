/* check: a change fails one of the checks that the server's admin has written in CEL. */
#include "base/text.h"
#include "checks/catalogs.h"
#include "checks/wording.h"
#include "config/policy.h"
#include "openapi/object_view.h"

/* In the order of CHECK_VARIABLES. */
enum { OBJECT, OLD_OBJECT, PUSHER, CHANGE, VARIABLE_COUNT };

/* One change, as all its checks see it. */
typedef struct {
    Inspection *inspection;
    const Change *change;
    ObjectView view, old_view;
    CelValue bindings[VARIABLE_COUNT];
} CheckedChange;

static CelValue text_or_null(const char *text) {
    return text && *text ? cel_string(text) : cel_null();
}

#define MAP_OF(arena, pairs) cel_map(arena_copy(arena, pairs, sizeof(pairs)), COUNT_OF(pairs) / 2)

static CelValue name_value(const Object *object, const char *text) {
    return object->marks & MARK_NAME_UNKNOWN ? (CelValue){.present = true} : cel_string(text);
}

static CelValue identity_value(Arena *arena, const Object *object) {
    CelValue pairs[] = {cel_string("group"),     cel_string(object->id.group),
                        cel_string("kind"),      cel_string(object->id.kind),
                        cel_string("namespace"), name_value(object, object->id.namespace),
                        cel_string("name"),      name_value(object, object->id.name)};
    return MAP_OF(arena, pairs);
}

/* The fields of JSON's `changes`. For `any_change`, it is whatever change left the old object as it is. */
static CelValue change_value(Arena *arena, const Change *change, bool any_change) {
    const Owner *to = any_change ? change->from : change->to;
    const Object *after = any_change ? change->before : change->after;
    CelValue any = {.present = true};
    CelValue pairs[] = {
        cel_string("cluster"),
        cel_string(change->cluster),
        cel_string("object"),
        identity_value(arena, after ? after : change->before),
        cel_string("to"),
        text_or_null(to ? to->name : NULL),
        cel_string("to_file"),
        text_or_null(after ? after->at.file : NULL),
        cel_string("change"),
        any_change ? any : cel_string(change_names[change->kind]),
        cel_string("outcome"),
        any_change ? any : text_or_null(outcome_names[change->outcome]),
        cel_string("from"),
        any_change ? any : text_or_null(change->from ? change->from->name : NULL),
        cel_string("from_file"),
        any_change ? any : text_or_null(change->before ? change->before->at.file : NULL),
    };
    return MAP_OF(arena, pairs);
}

/* A chart's objects often leave their namespace to the release. */
static CelValue object_value(Arena *arena, ObjectView *view, const Owner *owner, const Object *object) {
    if (!object)
        return cel_null();
    const Node *manifest = object_manifest(object);
    if (*object->id.namespace && !*node_str(manifest, "metadata.namespace")) {
        Node *copy = node_clone(arena, manifest);
        node_set_string(arena, node_ensure_map(arena, copy, "metadata"), "namespace", object->id.namespace);
        manifest = copy;
    }
    *view = object_view(validation_flags(owner, object), object->id);
    return object_view_value(view, manifest);
}

static void bind_variables(Arena *arena, CheckedChange *checked) {
    const Change *change = checked->change;
    const char *pusher = checked->inspection->input->pusher;
    checked->bindings[OBJECT] = object_value(arena, &checked->view, change->to, change->after);
    checked->bindings[OLD_OBJECT] = object_value(arena, &checked->old_view, change->from, change->before);
    checked->bindings[PUSHER] = pusher ? cel_string(pusher) : cel_unknown();
    checked->bindings[CHANGE] = change_value(arena, change, false);
}

/* Whether the old object failed too, whoever pushed it and however it came. A check that never reads the
 * object, or lets it be created, judges the act of changing it, and that is never old. */
static bool is_old_fault(Arena *arena, const CheckedChange *checked, const PolicyCheck *check) {
    const Change *change = checked->change;
    if (!change->before || !change->after || !cel_uses(check->program, OBJECT) ||
        !(check->changes & 1U << CHANGE_CREATED))
        return false;
    CelValue bindings[VARIABLE_COUNT] = {
        [OBJECT] = checked->bindings[OLD_OBJECT], [CHANGE] = change_value(arena, change, true)};
    return cel_is(cel_eval(arena, check->program, bindings), false);
}

static void report(const CheckedChange *checked, const PolicyCheck *check, CelValue result, Location at) {
    Arena *arena = checked->inspection->arena;
    Finding finding = finding_for_change(RULE_CHECK, check->severity, checked->change);
    const char *expression = text_unfolded(arena, check->expression);
    finding.check = check->name;
    finding.at = at;
    if (result.kind == CEL_ERROR) {
        finding.group = str_format(arena, "could not be checked: %s", result.text.data);
        finding.message = str_format(arena, "%s %s", identity_format(arena, *finding.object), finding.group);
        finding.why = str_format(
            arena, "The server's check fails with an error on this object, which never counts as a pass: %s",
            expression);
        finding.fix = "set what the check reads, or have the server's admin correct the check";
    } else {
        const char *message = text_unfolded(arena, str_or(check->message, ""));
        const char *said = *message ? str_format(arena, ": %s", message) : "";
        finding.group = str_format(arena, "fail the check %s%s", check->name, said);
        finding.message = str_format(arena, "%s fails the check %s%s",
                                     identity_format(arena, *finding.object), check->name, said);
        finding.fix = str_format(arena, "make this true: %s", expression);
    }
    report_finding(checked->inspection, finding);
}

/* False if it cannot be decided. */
static bool run(Arena *arena, CheckedChange *checked, const PolicyCheck *check) {
    const Object *object = checked->change->after ? checked->change->after : checked->change->before;
    CelValue result = cel_eval(arena, check->program, checked->bindings);
    Location at = object_view_take_place(&checked->view, object->at);
    if (result.kind == CEL_ERROR || (cel_is(result, false) && !is_old_fault(arena, checked, check)))
        report(checked, check, result, at);
    return result.kind != CEL_UNKNOWN;
}

static bool applies(const PolicyCheck *check, const Change *change) {
    return check->severity != SEVERITY_OFF && (check->changes & 1U << change->kind) &&
           (!check->kinds.len || kinds_include(&check->kinds, change->id));
}

static void note_undecided(Inspection *inspection, const Policy *policy, const char *name,
                           const Strings *objects) {
    Arena *arena = inspection->arena;
    bool lacks_pusher = !inspection->input->pusher && cel_uses(policy_check(policy, name)->program, PUSHER);
    vec_push(arena, &inspection->result->notes,
             str_format(arena, "the check %s was not decided for %s: %s", name,
                        first_and_more(arena, objects),
                        lacks_pusher ? "it asks who pushes, which `custody check --pusher NAME` can say"
                                     : "it reads a value that git does not show"));
}

typedef struct {
    const Policy *policy;
    Strings objects;
} Undecided;

static void judge(Inspection *inspection) {
    Map undecided = {0}; /* by the check's name */
    vec_each_ref (change, &inspection->input->plan->changes) {
        const Policy *policy =
            config_policy(inspection->input->config, (change->to ? change->to : change->from)->cluster);
        CheckedChange checked = {.inspection = inspection, .change = change};
        Arena *scratch = NULL;
        vec_each_ref (check, &policy->checks) {
            if (!applies(check, change))
                continue;
            if (!scratch)
                bind_variables(scratch = arena_new(inspection->arena, "checks"), &checked);
            if (run(scratch, &checked, check))
                continue;
            Undecided *entry = MAP_ENSURE(inspection->arena, &undecided, check->name, Undecided);
            entry->policy = policy;
            vec_push(inspection->arena, &entry->objects, identity_format(inspection->arena, change->id));
        }
        if (scratch)
            arena_free(scratch);
    }
    vec_each (entry, &undecided) {
        const Undecided *one = entry.value;
        note_undecided(inspection, one->policy, entry.key, &one->objects);
    }
}

const Check check_check = {.judge = judge};
