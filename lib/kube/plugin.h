/* Credential plugins, such as `aws eks get-token`: the program that a kubeconfig's `exec` names. */
#pragma once

#include "kube/kubeconfig.h"

/* Runs config->exec. If it fails, the message has the last line of its errors, but none of its output. */
bool plugin_credentials(Arena *arena, const Kubeconfig *config, KubeCredentials *credentials, Error *err);
