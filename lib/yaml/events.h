/* libyaml's events for one document's text, with its errors put in a user's words. Private to
 * lib/yaml. */
#pragma once

#include <yaml.h>

#include "base/error.h"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    Bytes text;
    Location origin;
    size_t cursor_index, cursor_offset; /* libyaml counts characters; this finds their bytes */
} Events;

/* The arena releases libyaml's memory. */
Events *events_open(Arena *arena, Bytes text, Location origin);
bool events_next(Events *events, Error *err);
Location events_location(const Events *events);
/* The current event as it was written. Linear over a document, if called in order. */
Bytes events_source(Events *events);

/* Works around a spot that libyaml has just refused and go-yaml accepts. Sets `text` to a spelling with
 * the same meaning and the same lines, or returns false if there is none. */
bool events_respell(Arena *arena, Events *events, Bytes *text);
