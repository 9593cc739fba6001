/* Writing values into objects with the types that kustomize would give them.
 *
 * kustomize edits YAML nodes and settles their types only when it prints them. So a value that
 * lands where a quoted one stood becomes a string, and one that was written with no type becomes
 * whatever its text looks like. */
#pragma once

#include "base/map.h"
#include "yaml/node.h"

/* Returns a scalar's text as written, even a null's; "" for everything else. */
const char *value_text(const Node *node);
/* Whether the node is absent, null, or a list or map with nothing in it. */
bool value_is_empty(const Node *node);
bool value_is_quoted(const Node *scalar);
/* Whether it is a string, or has no type of its own. */
bool value_is_text(const Node *node);

/* Returns an empty list or map, or for any scalar `kind` an empty scalar with no type. */
Node *value_new(Arena *arena, NodeKind kind, Location at);
Node *value_new_untyped(Arena *arena, const char *text, Location at);

/* Each overwrites a scalar in place and keeps its quotes. */
void value_assign(Node *scalar, const Node *from);
void value_assign_untyped(Node *scalar, const char *text);
/* Keeps the type too, and is false if the text of `from` does not suit it. */
bool value_assign_text(Node *scalar, const Node *from);
/* Whether a scalar's text can be read as its type. */
bool value_suits_type(const Node *scalar);

/* Quotes text that YAML 1.1 would take for something else, as kustomize does to a field it sets. */
void value_protect(Node *node);
/* Overwrites the field as value_assign_untyped does, or adds it. */
void value_put_untyped(Arena *arena, Node *map, const char *key, const char *text);

/* Returns a copy as it is after conversion to JSON and back: numbers respelled, dates as strings, and
 * quotes on every string or only where they are needed. */
Node *value_via_json(Arena *arena, const Node *node, bool quote_all);
/* Whether YAML's syntax, and not only its typing, forbids writing `text` unquoted. */
bool value_needs_quotes(const char *text);

/* Returns the type of a key that kustomize writes. It never quotes one, so "8080" cannot be printed. */
NodeKind value_key_kind(const char *key);
/* kustomize reads a list in the place of labels or annotations as keys and values in turn. Fails
 * if the one under `key` cannot be read so. */
bool value_check_pairs(const Node *parent, const char *key, Error *err);
/* Rewrites the map under `key` with only strings as values, and removes it if it is empty. */
void value_stringify_map(Arena *arena, Node *parent, const char *key);
/* Adds to the map under `key` the fields of `base` that it lacks. */
void value_inherit_fields(Arena *arena, Node *parent, const char *key, const Node *base);

/* Finds the fields of a map that does not grow meanwhile, by an index if that pays. */
typedef struct {
    const Node *map;
    Map index;
} FieldFinder;

FieldFinder field_finder(Arena *arena, const Node *map, size_t lookups);
Field *field_find(const FieldFinder *finder, const char *key);

/* Fails if `value`, placed `depth` levels down, would pass the limit on nesting. */
bool value_check_nesting(const Node *value, size_t depth, Location at, Error *err);
/* Fails if some map in the tree has a key twice. */
bool value_check_keys_differ(Arena *arena, const Node *tree, Error *err);
