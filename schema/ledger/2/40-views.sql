-- The views of format 1 with their new columns at the end, and the new views. docs/reference/formats.md describes
-- every column. A cluster is shown under its current name.

DROP VIEW pushes;
DROP VIEW moves;
DROP VIEW owners;
DROP VIEW changes;
DROP VIEW findings;
DROP VIEW handovers;

CREATE VIEW pushes AS
SELECT p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.old_id, p.new_id AS commit_id, p.base, p.pusher, p.origin, p.standing, p.accepted,
       CASE WHEN NOT p.accepted THEN 'rejected'
            WHEN EXISTS (SELECT 1 FROM allowance a WHERE a.push = p.id AND a.uses > 0) THEN 'overridden'
            ELSE 'accepted' END AS verdict,
       CASE WHEN p.past OR l.id IS NOT NULL THEN 'landed'
            WHEN EXISTS (SELECT 1 FROM pending w WHERE w.ref = p.ref AND w.push = p.id) THEN 'pending'
            WHEN p.accepted THEN 'superseded'
            ELSE 'refused' END AS state,
       (SELECT count(*) FROM finding f WHERE f.push = p.id AND f.severity = 'error') AS errors,
       (SELECT count(*) FROM finding f WHERE f.push = p.id AND f.severity = 'warning') AS warnings,
       (SELECT group_concat(DISTINCT f.rule) FROM finding f WHERE f.push = p.id) AS rules,
       (SELECT group_concat(a.text, ' ') FROM allowance a WHERE a.push = p.id AND a.uses > 0) AS allowances,
       p.subject, p.author, p.forced
FROM push p LEFT JOIN landing l ON l.push = p.id;

-- The past may be imported after pushes were recorded, so `sequence` puts it below zero. The commands read this view,
-- since filtering by `target` needs no look-up for each row.
CREATE VIEW landed_change AS
SELECT c.id - p.past * (1 << 52) AS sequence,
       p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.origin, c.change, c.outcome,
       (SELECT k.name || t.suffix FROM target t JOIN cluster k ON k.id = t.cluster WHERE t.id = c.target) AS cluster,
       c.object, c.api_group, c.kind, c.namespace, c.name, c.from_owner, c.to_owner, c.from_file, c.to_file,
       c.from_kind AS from_owner_kind, c.to_kind AS to_owner_kind, c.reason, p.subject, p.author, p.forced,
       (SELECT same_as FROM target WHERE id = c.target) AS cluster_id, c.id AS change_id, c.target
FROM change c CROSS JOIN push p ON p.id = c.push
WHERE p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id);

CREATE VIEW changes AS
SELECT sequence, push, time, ref, commit_id, pusher, origin, change, outcome, cluster, object, api_group, kind,
       namespace, name, from_owner, to_owner, from_file, to_file, from_owner_kind, to_owner_kind, reason, subject,
       author, forced, cluster_id, change_id
FROM landed_change;

CREATE VIEW moves AS
SELECT * FROM changes WHERE change = 'moved';

-- Each object's last change says who has it.
CREATE VIEW owners AS
SELECT k.name || t.suffix AS cluster, c.object, o.api_group, o.kind, o.namespace, o.name, o.owner, c.to_file AS file,
       iif(o.gained, o.time, NULL) AS since, iif(o.gained, o.commit_id, NULL) AS commit_id,
       iif(o.gained, o.pusher, NULL) AS pusher, c.to_kind AS owner_kind, o.target AS cluster_id
FROM ownership_since o
     JOIN target t ON t.id = o.target
     JOIN cluster k ON k.id = t.cluster
     LEFT JOIN change c ON c.id = o.latest & ((1 << 52) - 1)
WHERE o.present AND NOT EXISTS (
    SELECT 1 FROM ownership later
    WHERE (later.name, later.namespace, later.kind, later.api_group, later.target)
          = (o.name, o.namespace, o.kind, o.api_group, o.target) AND later.latest > o.latest);

-- A finding may name a cluster that never came to be, as in a refused push. That name is shown as it was written.
CREATE VIEW findings AS
SELECT f.id AS finding, p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.standing, p.accepted,
       f.rule, f.severity, coalesce(k.name || t.suffix, f.cluster) AS cluster, f.owner,
       f.object, f.api_group, f.kind, f.namespace, f.name, f.file, f.line, f.message, f.allowed_by,
       t.same_as AS cluster_id
FROM finding f JOIN push p ON p.id = f.push
     LEFT JOIN target t ON t.id = f.target LEFT JOIN cluster k ON k.id = t.cluster;

CREATE VIEW allowances AS
SELECT p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, a.text AS allowance, a.via, a.grant_id, a.uses,
       coalesce(a.granted_by, g.granted_by, p.pusher) AS granted_by, coalesce(a.reason, g.reason) AS reason
FROM allowance a JOIN push p ON p.id = a.push LEFT JOIN allowance_grant g ON g.id = a.grant_id;

CREATE VIEW unseen AS
SELECT p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, coalesce(k.name || t.suffix, u.cluster) AS cluster, u.owner, u.reason,
       t.same_as AS cluster_id
FROM unseen_owner u JOIN push p ON p.id = u.push
     LEFT JOIN target t ON t.id = u.target LEFT JOIN cluster k ON k.id = t.cluster;

CREATE VIEW cluster_names AS
SELECT t.id AS cluster_id, k.name || t.suffix AS cluster, n.name || t.suffix AS name,
       strftime('%Y-%m-%dT%H:%M:%fZ', nullif(n.time, 0) / 1000.0, 'unixepoch') AS since,
       (SELECT root FROM cluster_root r WHERE r.cluster = k.id AND r.current ORDER BY r.id DESC LIMIT 1) AS root
FROM target t JOIN cluster k ON k.id = t.cluster JOIN cluster_name n ON n.cluster = k.id
WHERE t.id = t.same_as;

-- Every step of every hand-over, by the daemon or by hand.
CREATE VIEW handovers AS
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', h.time / 1000, 'unixepoch') AS time,
       coalesce(k.name || t.suffix, h.cluster) AS cluster, h.api_group, h.kind, h.namespace, h.name, h.uid, h.step,
       h.commit_id, h.detail, h.user, t.same_as AS cluster_id
FROM (SELECT s.time, p.cluster, p.target, p.api_group, p.kind, p.namespace, p.name, p.uid, s.step, s.commit_id,
             s.detail, NULL AS user
      FROM pin p JOIN pin_step s ON s.pin = p.id
      UNION ALL
      SELECT s.time, r.cluster, r.target, r.api_group, r.kind, r.namespace, r.name, r.uid, s.step, NULL, s.owner, r.user
      FROM runbook r JOIN runbook_step s ON s.runbook = r.id) h
     LEFT JOIN target t ON t.id = h.target LEFT JOIN cluster k ON k.id = t.cluster;
