-- What the timeline needs to stay right when the clock is set, and to cost the same however long the queue.

-- With these, a time can be put on the clock as it stands later (Moment, in lib/base/clock.h). They are
-- NULL or 0 where only the wall clock is known.
ALTER TABLE pending ADD COLUMN boot INTEGER;
ALTER TABLE pending ADD COLUMN booted_at INTEGER;
ALTER TABLE landing ADD COLUMN boot INTEGER;
ALTER TABLE landing ADD COLUMN booted_at INTEGER;
ALTER TABLE mirror_step ADD COLUMN boot INTEGER;
ALTER TABLE mirror_step ADD COLUMN booted_at INTEGER;
ALTER TABLE job_result ADD COLUMN boot INTEGER;
ALTER TABLE job_result ADD COLUMN booted_at INTEGER;

-- What an accepted push means for a cluster that skips it. A push with no row is planned again from git.
CREATE TABLE push_effect (
    push   INTEGER PRIMARY KEY REFERENCES push,
    effect TEXT NOT NULL, -- reshapes, edits or stands alone
    losses TEXT NOT NULL  -- a line for each object that it was accepted to lose
);
DROP INDEX IF EXISTS change_reshaping;

-- Order comes from row numbers, never from times.
CREATE INDEX landing_ref_push ON landing (ref, push);

-- The push that brought git_id; 0 if none is known to have.
ALTER TABLE mirror_step ADD COLUMN push INTEGER NOT NULL DEFAULT 0;
-- Whether all the pushes that the step takes to the mirror only edit.
ALTER TABLE mirror_step ADD COLUMN only_edits INTEGER NOT NULL DEFAULT 0;
CREATE INDEX landing_when ON landing (ref, time);
UPDATE mirror_step SET push = coalesce(
    (SELECT max(l.push) FROM landing l INDEXED BY landing_when JOIN push p ON p.id = l.push
     WHERE l.ref = mirror_step.ref AND l.time = mirror_step.landed_at AND p.new_id IS mirror_step.git_id), 0);
DROP INDEX landing_when;
CREATE INDEX mirror_step_push ON mirror_step (mirror, ref, push);

-- The newest rows at the time of a release. It covers no later push, and a later step spends it.
ALTER TABLE mirror_release ADD COLUMN last_push INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mirror_release ADD COLUMN last_step INTEGER NOT NULL DEFAULT 0;
UPDATE mirror_release SET
    last_push = coalesce((SELECT max(id) FROM push WHERE time <= mirror_release.time), 0),
    last_step = coalesce((SELECT max(id) FROM mirror_step WHERE time < mirror_release.time), 0);

-- The newest rows at the time of a retry: the refusals and failures that it overrules.
ALTER TABLE mirror_retry ADD COLUMN last_push INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mirror_retry ADD COLUMN last_result INTEGER NOT NULL DEFAULT 0;
UPDATE mirror_retry SET
    last_push = coalesce((SELECT max(id) FROM push WHERE time <= mirror_retry.time), 0),
    last_result = coalesce((SELECT max(id) FROM job_result WHERE time < mirror_retry.time), 0);
