/* From a request to its answer: access, the route, and the page for whatever goes wrong. */
#pragma once

#include "web/request.h"
#include "web/site.h"

WebResponse web_answer(Arena *arena, const Site *site, WebRequest *request);

/* Writes a line about the request to standard error. */
void web_log(Arena *arena, const WebRequest *request, const char *message);
