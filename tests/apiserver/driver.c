/* usage: validate-driver KUBERNETES_VERSION FLUX_VERSION
 *
 * Gives the comparisons in tests/conformance the validator with no renderer in between. Each line of input
 * is JSON: {"crd": ...}, {"object": ...} or {"before": ..., "object": ...}. Each answer is a line
 * with the list of certain problems. {"rule": ...} answers why a CEL rule does not compile, if so, and
 * {"tally": true} how many rules were run and how many of those were undecided.
 * {"admit": ...} answers with the object as admission sees it on a create, where {"?": "unknown"} is an
 * unknown value, and an open map or list ends in such an entry. */
#include <stdio.h>

#include "admission/defaults.h"
#include "base/text.h"
#include "cel/cel.h"
#include "openapi/validate.h"
#include "yaml/read.h"

static SchemaProblems answer(Arena *arena, Scratch *scratch, Catalog *catalog, const Node *request) {
    const Node *crd = node_get(request, "crd"), *before = node_get(request, "before");
    const Node *object = node_get(request, "object");
    if (crd) {
        catalog_add(catalog, object_new(arena, identity_of(arena, crd), crd));
        return (SchemaProblems){0};
    }
    if (!object) {
        Error err = error_in(arena);
        SchemaProblems answers = {0};
        if (node_true(request, "tally"))
            vec_push(arena, &answers,
                     (SchemaProblem){.message = str_format(arena, "%zu %zu", scratch->rules_run,
                                                           scratch->rules_undecided)});
        else if (!cel_compile(arena, node_str(request, "rule"), WORDS("self", "oldSelf"), CEL_ANY, NOWHERE,
                              &err))
            vec_push(arena, &answers, (SchemaProblem){.message = err.message});
        return answers;
    }
    const KindSchema *kind = catalog_find_for(catalog, object);
    return before ? validate_update(arena, scratch, kind, before, object, VALIDATE_FLUX)
                  : validate_manifest(arena, scratch, kind, object, VALIDATE_FLUX).problems;
}

#define UNKNOWN_JSON "{\"?\":\"unknown\"}"

static void add_marked(Buf *out, const Node *node) {
    if (node->marks & NODE_UNKNOWN) {
        buf_add_str(out, UNKNOWN_JSON);
    } else if (node->kind == NODE_STRING || node->kind == NODE_TIMESTAMP) {
        text_add_json(out, bytes_of(node->text));
    } else if (node_is_scalar(node)) {
        buf_add_str(out, str_or(node_text(node), "null"));
    } else {
        bool list = node->kind == NODE_LIST;
        size_t count = list ? node->list.len : node->map.len;
        buf_add_char(out, list ? '[' : '{');
        for (size_t i = 0; i < count; i++) {
            buf_add_str(out, i ? "," : "");
            if (!list) {
                text_add_json(out, bytes_of(node->map.items[i].key));
                buf_add_char(out, ':');
            }
            add_marked(out, list ? node->list.items[i] : node->map.items[i].value);
        }
        if (node->marks & NODE_OPEN)
            buf_printf(out, "%s%s" UNKNOWN_JSON, count ? "," : "", list ? "" : "\"*\":");
        buf_add_char(out, list ? ']' : '}');
    }
}

static void print_admitted(Arena *arena, Catalog *catalog, Node *object) {
    Buf out = buf_new(arena);
    admission_apply_defaults(arena, catalog_find_for(catalog, object), identity_of(arena, object), false,
                             object);
    add_marked(&out, object);
    puts(out.data);
    fflush(stdout);
}

static void print_problems(Arena *arena, const SchemaProblems *problems) {
    Buf out = buf_new(arena);
    vec_each_ref (problem, problems) {
        if (problem->doubt)
            continue;
        buf_add_str(&out, out.len ? "," : "");
        text_add_json(&out, bytes_of(problem->message));
    }
    printf("[%s]\n", out.data);
    fflush(stdout);
}

int main(int argc, char **argv) {
    Version kubernetes, flux;
    if (argc != 3 || !version_parse(argv[1], &kubernetes) || !version_parse(argv[2], &flux))
        return 2;
    Arena *lasting = arena_new(NULL, "driver");
    Catalog *catalog = catalog_new(lasting, kubernetes, flux);
    Scratch scratch = {.arena = lasting};
    char *line = NULL;
    size_t room = 0;
    int status = 0;
    while (!status && getline(&line, &room, stdin) > 0) {
        Arena *arena = arena_new(lasting, "request");
        Error err = error_in(arena);
        const Node *request = document_read(arena, bytes_of(line), (Location){"input", 1}, 0, &err);
        if (!request) {
            fprintf(stderr, "%s\n", error_format(&err));
            status = 2;
        }
        if (node_get(request, "admit")) {
            print_admitted(arena, catalog, node_get(request, "admit"));
        } else {
            SchemaProblems problems = answer(arena, &scratch, catalog, request);
            print_problems(arena, &problems);
        }
        if (!node_get(request, "crd"))
            arena_free(arena);
    }
    free(line);
    arena_free(lasting);
    return status;
}
