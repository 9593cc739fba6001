/* plaintext-secret: a Secret's values are readable by everyone who can read the repository. */
#include "checks/wording.h"

/* Whether the value was written as a variable, which substitution has since filled in. */
static bool was_variable(const Inspection *inspection, const Node *value, const char *key) {
    const Entry *file = value->file ? snapshot_find(inspection->fleet->snapshot, value->file) : NULL;
    Error ignored = error_in(inspection->arena);
    const Documents *documents = file && file->kind == ENTRY_FILE ? entry_documents(file, &ignored) : NULL;
    if (!documents)
        return false;
    const Node *written = NULL;
    vec_each (root, &documents->roots)
        if (root->line <= value->line)
            written = root;
    const char *text = node_text(node_get(node_get(written, "stringData"), key));
    if (!text)
        text = node_text(node_get(node_get(written, "data"), key));
    return text && strstr(text, "${");
}

static bool is_plain(const Inspection *inspection, Field field, bool encoded) {
    const char *text = node_text(field.value);
    Bytes decoded;
    if (text && encoded && base64_decode(inspection->arena, text, &decoded))
        text = decoded.data;
    if (str_empty(text) || strstr(text, "${") || strstr(text, "ENC[") || str_starts(text, "<path:"))
        return false;
    return !was_variable(inspection, field.value, field.key);
}

static void inspect_object(Inspection *inspection, const Owner *owner, const Object *object) {
    if (!identity_is(object->id, "", "Secret") || (object->marks & MARK_ENCRYPTED) || owner->chart ||
        object->at.line == 0)
        return;
    Arena *arena = inspection->arena;
    Strings keys = {0};
    for (const char *const *section = WORDS("data", "stringData"); *section; section++)
        vec_each (field, node_fields(node_get(object_manifest(object), *section)))
            if (is_plain(inspection, field, str_eq(*section, "data")))
                vec_push(arena, &keys, field.key);
    if (keys.len == 0)
        return;
    strings_sort(&keys);
    Finding finding = finding_for_object(RULE_PLAINTEXT_SECRET, SEVERITY_WARNING, owner, object);
    finding.key = str_join(arena, &keys, ", ");
    finding.message = str_format(arena, "%s holds values in the clear", identity_format(arena, object->id));
    finding.why = str_format(arena,
                             "Everyone who can read this repository or a mirror of it can read %s, for good: "
                             "base64 is no encryption, and history keeps it.",
                             finding.key);
    finding.fix = "replace the values, and encrypt the new ones with SOPS or take them from a ${VARIABLE}";
    finding.group = "hold values in the clear";
    report_finding(inspection, finding);
}

const Check plaintext_secret_check = {.inspect_object = inspect_object};
