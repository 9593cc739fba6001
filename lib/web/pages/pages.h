/* The pages. Each sets the response and is true, or sets the page's error. markup/ has a template for each.
 */
#pragma once

#include "web/page.h"

bool show_overview(Page *page);
bool show_pushes(Page *page);
bool show_push(Page *page);
bool show_commit(Page *page);
bool show_history(Page *page);
bool show_object(Page *page);
bool show_tree(Page *page);
bool show_rule(Page *page);
bool show_search(Page *page);
