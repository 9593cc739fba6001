/* usage: validate-driver KUBERNETES_VERSION FLUX_VERSION
 *
 * Gives the comparisons in tests/conformance the validator with no renderer in between. Each line of input
 * is JSON: {"crd": ...}, {"object": ...} or {"before": ..., "object": ...}. Each answer is a line
 * with the list of certain problems. {"rule": ...} answers why a CEL rule does not compile, if so, and
 * {"tally": true} how many rules were run and how many of those were undecided. */
#include <stdio.h>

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
        SchemaProblems problems = answer(arena, &scratch, catalog, request);
        print_problems(arena, &problems);
        if (!node_get(request, "crd"))
            arena_free(arena);
    }
    free(line);
    arena_free(lasting);
    return status;
}
