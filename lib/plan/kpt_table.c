#include "plan/kpt_table.h"

#include "plan/flux_table.h"

Fate kpt_fate(const Departure *departure) {
    const Tenure *heir = departure->heir;
    Outcome survives = heir ? OUTCOME_KEPT : OUTCOME_ORPHANED;
    if (!departure->from->after)
        return (Fate){survives, REASON_KPT_ABANDONED};
    if (departure->live->marks & MARK_KPT_KEEP)
        return (Fate){survives, REASON_KPT_DETACHED};
    if (!heir || heir->after->kind == OWNER_PLAIN)
        return (Fate){OUTCOME_DELETED, REASON_PRUNED};
    if (departure->shared)
        return (Fate){OUTCOME_RACE, REASON_SHARED};
    if (heir->after->kind == OWNER_KPT)
        return (Fate){OUTCOME_DELETED, REASON_KPT_STRICT};
    return (Fate){OUTCOME_RACE, REASON_UNORDERED};
}

Fate kpt_heir_fate(Planner *planner, const Departure *departure) {
    Departure alone = *departure;
    alone.heir = NULL;
    alone.copy = NULL;
    Fate fate = flux_fate(planner, &alone);
    return outcome_loses(fate.outcome) ? (Fate){fate.outcome, REASON_KPT_STRICT}
                                       : (Fate){OUTCOME_KEPT, fate.reason};
}
