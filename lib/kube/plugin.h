/* Credential plugins, such as `aws eks get-token`: the program that a kubeconfig's `exec` names. */
#pragma once

#include "kube/kubeconfig.h"

/* Runs config->exec with no input and a time limit. Its output is never part of a message. */
bool plugin_credentials(Arena *arena, const Kubeconfig *config, KubeCredentials *credentials, Error *err);
