/* `custody render --chart`: a Helm chart on disk, rendered with no repository. */
#pragma once

#include "cli/cli.h"
#include "helm/helm.h"

/* Whether --chart is given, or an option that needs it. */
bool cli_asks_for_chart(const Invocation *call);
int cli_render_chart(Invocation *call);
