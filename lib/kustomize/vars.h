/* The deprecated `vars`: $(NAME) in certain fields becomes a field of another object. */
#pragma once

#include "kustomize/layer.h"

/* Ties each var of the kustomization to its object, whose field is read only at the very end. */
bool vars_declare(const Layer *layer);
/* Takes over the vars of an included kustomization. */
bool vars_adopt(const Layer *layer, const Map *vars);
bool vars_resolve(const Layer *top);
