/* Gives tests/conformance/cel the evaluator alone. Each line of input is JSON:
 * {"expression": HEX, "bindings": {NAME: HEX}}, where each HEX spells an expression. Each answer is a line:
 * "refused MESSAGE" if it does not compile, "error MESSAGE", "unknown", or "value" and the value as JSON. */
#include <stdio.h>

#include "base/text.h"
#include "cel/functions.h"
#include "yaml/read.h"

static const char *from_hex(Arena *arena, const char *hex) {
    Buf out = buf_new(arena);
    for (; hex[0] && hex[1]; hex += 2)
        buf_add_char(&out, (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    return out.data;
}

/* [TYPE, CONTENT], where the content is a list of values, or else text in hexadecimal. */
static void add_value(CelRun *run, Buf *out, CelValue value) {
    buf_printf(out, "[\"%s\",", cel_type_name(value.kind));
    if (value.kind == CEL_LIST || value.kind == CEL_MAP) {
        buf_add_char(out, '[');
        for (size_t i = 0; i < value.count * (value.kind == CEL_MAP ? 2 : 1); i++) {
            buf_add_str(out, i ? "," : "");
            add_value(run, out, value.items[i]);
        }
        buf_add_str(out, "]]");
        return;
    }
    Bytes text = value.kind == CEL_BYTES  ? value.text
                 : value.kind == CEL_TYPE ? bytes_of(cel_type_name(value.integer))
                                          : cel_to_string(run, value).text;
    buf_printf(out, "\"%s\"]", hex_encode(run->arena, text.data, text.len));
}

static const char *answer(Arena *arena, const Node *request, Error *err) {
    Strings names = {0};
    CelValues bindings = {0};
    vec_each (binding, node_fields(node_get(request, "bindings"))) {
        const CelProgram *program = cel_compile(arena, from_hex(arena, binding.value->text),
                                                (const char *[]){NULL}, CEL_ANY, NOWHERE, err);
        if (!program)
            return NULL;
        vec_push(arena, &names, binding.key);
        vec_push(arena, &bindings, cel_lazy(program));
    }
    vec_push(arena, &names, NULL);
    const CelProgram *program = cel_compile(arena, from_hex(arena, node_str(request, "expression")),
                                            names.items, CEL_ANY, NOWHERE, err);
    if (!program)
        return NULL;
    CelValue result = cel_eval(arena, program, bindings.items);
    if (!cel_is_known(result))
        return result.kind == CEL_ERROR ? str_format(arena, "error %s", result.text.data) : "unknown";
    Buf out = buf_new(arena);
    buf_add_str(&out, "value ");
    add_value(&(CelRun){.arena = arena}, &out, result);
    return out.data;
}

int main(void) {
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        Arena *arena = arena_new(NULL, "request");
        Error err = error_in(arena);
        const Node *request = document_read(arena, bytes_of(line), NOWHERE, 0, &err);
        const char *text = request ? answer(arena, request, &err) : NULL;
        text = text ? text : str_format(arena, "refused %s", err.message);
        puts(str_starts(text, "value ") ? text : text_line(arena, text));
        fflush(stdout);
        arena_free(arena);
    }
    free(line);
    return 0;
}
