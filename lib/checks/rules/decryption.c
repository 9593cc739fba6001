/* schema: a Secret that SOPS has encrypted is under a Flux Kustomization that does not decrypt. Flux
 * refuses it before it applies anything, and a parent's decryption does not pass down. */
#include "checks/wording.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/flux/owner.h"

#include <strings.h>

static bool decrypts(const Owner *owner) {
    return *node_str(object_manifest(owner->definition), "spec.decryption.provider");
}

static bool needs_decryption(const Object *object) {
    if (!(object->marks & MARK_ENCRYPTED) || !identity_is(object->id, "", "Secret"))
        return false;
    const char *choice = manifest_annotation(object_manifest(object), GROUP_FLUX_KUSTOMIZE "/decrypt");
    return strcasecmp(str_or(choice, ""), "disabled") != 0;
}

/* Whether it had such a Secret, and no decryption in git. Either it has failed since, or it was given
 * decryption by hand. */
static bool lacked_decryption(const Owner *owner) {
    if (owner && !decrypts(owner))
        vec_each (object, &owner->inventory->objects)
            if (needs_decryption(object))
                return true;
    return false;
}

static void report_encrypted(Inspection *inspection, OwnerPair pair, const Object *secret, bool certain) {
    Arena *arena = inspection->arena;
    const Owner *owner = pair.after;
    Finding finding =
        finding_for_object(RULE_SCHEMA, certain ? SEVERITY_ERROR : SEVERITY_WARNING, owner, secret);
    const char *rest =
        str_format(arena, "encrypted, and %s does not decrypt%s", owner->name, decrypts(owner) ? " yet" : "");
    finding.key = "sops";
    finding.message = str_format(arena, "%s %s invalid: it is %s", identity_format(arena, secret->id),
                                 certain ? "is" : "may be", rest);
    finding.group = str_format(arena, "are %s", rest);
    finding.why =
        str_format(arena, "Flux refuses a Secret that is still encrypted, and %s would apply nothing%s.",
                   owner->name, certain ? "" : ", unless its live spec has more settings than git shows");
    finding.fix = str_format(arena, "set spec.decryption in that Kustomization (%s), with provider: sops",
                             location_format(arena, owner->definition->at));
    if (decrypts(owner))
        finding.fix = "a root applies its own spec, so push its spec.decryption first, let Flux apply it, "
                      "then push the Secret";
    report_finding(inspection, finding);
}

static void judge_owner(Inspection *inspection, OwnerPair pair) {
    const Owner *owner = pair.after;
    bool known = flux_spec_is_known(owner),
         applies_itself = known && !owner->parent && inventory_find(owner->inventory, owner->definition->id);
    bool too_late = applies_itself && pair.before && !decrypts(pair.before);
    if ((decrypts(owner) && !too_late) || (!known && !owner->parent))
        return;
    bool lacked = lacked_decryption(pair.before);
    if (lacked && decrypts(owner))
        return;
    Map old = {0};
    for (size_t i = 0; lacked && i < pair.before->inventory->objects.len; i++) {
        const Object *object = pair.before->inventory->objects.items[i];
        if (needs_decryption(object))
            map_put(inspection->arena, &old, object->key, NULL);
    }
    bool was_unseen = pair.before && pair.before->inventory->state >= INVENTORY_FOREIGN;
    bool certain = known && !lacked && !was_unseen && !decrypts(owner) && !owner->suspended;
    vec_each (object, &owner->inventory->objects)
        if (needs_decryption(object) && !map_has(&old, object->key))
            report_encrypted(inspection, pair, object, certain);
}

static bool has_encrypted_objects(const Owner *owner) {
    vec_each (object, &owner->inventory->objects)
        if (object->marks & MARK_ENCRYPTED)
            return true;
    return false;
}

static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->owners)
        if (pair.after && owner_is_flux(pair.after) && has_encrypted_objects(pair.after))
            judge_owner(inspection, pair);
}

const Check decryption_check = {.judge = judge};
