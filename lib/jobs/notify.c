/* JOB_NOTIFY: make the calls that one receiver is owed. They are owed only for steps that record the
 * mirror as holding a commit, so none is early. */
#include "jobs/job.h"
#include "remote/webhook.h"

static bool call_receiver(JobRun *run, const ReceiverState *receiver) {
    Ledger *ledger = run->workspace->ledger;
    vec_each_ref (step, &receiver->owed) {
        if (!receiver_notify(run->arena, receiver->config, step->ref, step->id, &run->failure))
            return false;
        notification_add(ledger, run->mirror->name, receiver->config->name, step->row);
        log_event(&run->log, LEVEL_INFO, "notified", "ref", step->ref, "commit", step->id, NULL);
    }
    return ledger_ok(ledger, &run->err);
}

bool job_notify(JobRun *run) {
    MirrorState state;
    if (!mirror_state(run->arena, run->workspace, run->mirror, &state, &run->err))
        return false;
    vec_each_ref (receiver, &state.receivers)
        if (str_eq(receiver->config->name, run->receiver))
            return call_receiver(run, receiver);
    return true;
}
