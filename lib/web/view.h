/* What a page shows, as data for the templates in markup/.
 *
 * Every text is escaped as it enters a view, and a template has no other source of text. So whatever a pusher
 * wrote stays text, in an element and in a quoted attribute alike. */
#pragma once

#include "template/template.h"

typedef struct {
    Arena *arena;
    TemplateValue map;
    Map lists; /* of TemplateValueList */
} View;

View *view_new(Arena *arena);
/* Copies the text. NULL is "". */
void view_text(View *view, const char *key, const char *text);
/* The same for one of custody's own sentences, with commands in backticks. The template "prose" shows it. */
void view_prose(View *view, const char *key, const char *text);
void view_number(View *view, const char *key, int64_t number);
void view_flag(View *view, const char *key, bool flag);
/* Sets the key to `iso`, `day`, `clock` and `ago`; to nothing for the time 0. */
void view_time(View *view, const char *key, Millis time);
bool view_has(const View *view, const char *key);
/* Returns a new view that is the key's value. */
View *view_part(View *view, const char *key);
/* Returns a new view at the end of the key's list. */
View *view_add(View *view, const char *key);
/* Adds a view with `text` and `href` to the key's list. */
View *view_add_link(View *view, const char *key, const char *text, const char *href);

/* The templates, parsed once. */
typedef struct Markup Markup;

const Markup *markup_load(Arena *arena, Error *err);
/* Appends what the named template makes of the view. A fault in a template abandons the work. */
void markup_render(Buf *out, const Markup *markup, const char *name, const View *view);
/* Returns the text of a file in markup/, or NULL. */
const char *markup_file(Arena *arena, const char *name);
