#include "reconcilers/argocd/source.h"

bool source_run_helm(SourceRun *run) {
    run->rendering.foreign = true;
    rendering_remark(&run->rendering, REMARK_UNSEEN, node_location(run->source), UNSEEN_CHART,
                     "its chart is not rendered");
    return true;
}
