/* Between the values of templates and nodes, YAML and JSON. Marks are carried each way. */
#pragma once

#include <jansson.h>

#include "template/value.h"

typedef enum {
    NUMBERS_AS_FLOATS,  /* as in Helm, whose values pass through JSON */
    NUMBERS_AS_WRITTEN, /* whole numbers are int64 */
} TemplateNumbers;

/* Among a node's marks: an integer that stays one under NUMBERS_AS_FLOATS, as those of `helm --set` do. */
enum { VALUE_WHOLE_NUMBER = 1 << 6 };

/* It borrows the node's text. NULL is nil. */
TemplateValue value_of_node(Arena *arena, const Node *node, TemplateNumbers numbers);
TemplateValue value_of_json(Arena *arena, json_t *json);
bool value_read_json(Arena *arena, Bytes text, TemplateValue *value);
/* NULL if it holds a number that JSON lacks. */
Node *value_to_node(Arena *arena, TemplateValue value);

/* As sigs.k8s.io/yaml writes it, with the last newline. False if it holds a number that JSON lacks. */
bool value_to_yaml(Arena *arena, TemplateValue value, TemplateValue *yaml);
/* The first document of a string, as sigs.k8s.io/yaml reads it. A scalar has the marks of the lines
 * that it is on, and lists and maps are open where lines may be missing. An error quotes no secret. */
Node *marked_read_yaml(Arena *arena, TemplateValue yaml, Location origin, Error *err);
