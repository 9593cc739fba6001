-- What admins query, and what the commands read. docs/history.md describes every column.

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
       (SELECT group_concat(a.text, ' ') FROM allowance a WHERE a.push = p.id AND a.uses > 0) AS allowances
FROM push p LEFT JOIN landing l ON l.push = p.id;

-- The past may be imported after pushes were recorded, so `sequence` puts it below zero.
CREATE VIEW changes AS
SELECT c.id - p.past * (1 << 52) AS sequence,
       p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.origin, c.change, c.outcome, c.cluster,
       c.object, c.api_group, c.kind, c.namespace, c.name, c.from_owner, c.to_owner, c.from_file, c.to_file
FROM change c CROSS JOIN push p ON p.id = c.push
WHERE p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id);

CREATE VIEW moves AS
SELECT * FROM changes WHERE change = 'moved';

-- Each object's last change says who has it; its last creation or move says since when.
CREATE VIEW owners AS
SELECT cluster, object, api_group, kind, namespace, name, to_owner AS owner, to_file AS file,
       (SELECT time FROM pushes WHERE push = arrival) AS since,
       (SELECT new_id FROM push WHERE id = arrival) AS commit_id,
       (SELECT pusher FROM push WHERE id = arrival) AS pusher
FROM (SELECT *,
             row_number() OVER newest AS age,
             first_value(CASE WHEN change <> 'updated' THEN push END) OVER arrived AS arrival
      FROM changes
      WINDOW same_object AS (PARTITION BY name, namespace, kind, api_group, cluster),
             newest AS (same_object ORDER BY sequence DESC),
             arrived AS (same_object ORDER BY change = 'updated', sequence DESC))
WHERE age = 1 AND to_owner IS NOT NULL;

CREATE VIEW findings AS
SELECT f.id AS finding, p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.standing, p.accepted,
       f.rule, f.severity, f.cluster, f.owner,
       f.object, f.api_group, f.kind, f.namespace, f.name, f.file, f.line, f.message, f.allowed_by
FROM finding f JOIN push p ON p.id = f.push;

-- A grant is spent by the first enforced push that uses it and lands. Advice on a pull request's
-- branch does not spend it, nor does a push that something else refused.
CREATE VIEW grants AS
SELECT g.id AS grant_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', g.time / 1000, 'unixepoch') AS time,
       strftime('%Y-%m-%dT%H:%M:%SZ', g.expires / 1000, 'unixepoch') AS expires,
       g.allowance, g.granted_by, g.pusher, g.reason,
       (SELECT min(p.id) FROM allowance a JOIN push p ON p.id = a.push JOIN landing l ON l.push = p.id
        WHERE a.grant_id = g.id AND p.standing = 'enforced') AS used_by_push,
       (SELECT revoked_by FROM revocation r WHERE r.grant_id = g.id) AS revoked_by
FROM allowance_grant g;
