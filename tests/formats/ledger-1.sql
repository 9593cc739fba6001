-- A ledger of version 1, as the programs wrote it. This file never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE push (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    ref      TEXT NOT NULL,
    old_id   TEXT,             -- NULL where the ref is absent
    new_id   TEXT,
    base     TEXT,             -- the commit that it was judged against
    pusher   TEXT,
    origin   TEXT NOT NULL,    -- push, import, bypassed or inbound
    standing TEXT NOT NULL,    -- enforced, audited, advised or ignored
    accepted INTEGER NOT NULL,
    past     INTEGER NOT NULL  -- an imported commit: it precedes every landing on its ref
);
INSERT INTO push VALUES(1,1798204232730,'refs/heads/main',NULL,'1e9be5373c54317a33b53a8ec765816cf11181f7',NULL,'ada','push','enforced',1,0);
INSERT INTO push VALUES(2,1798204235779,'refs/heads/main','1e9be5373c54317a33b53a8ec765816cf11181f7','25eaf60198727336385da9331b48959d1d3b92bb','1e9be5373c54317a33b53a8ec765816cf11181f7','ada','push','enforced',1,0);
INSERT INTO push VALUES(3,1798204237934,'refs/heads/main','25eaf60198727336385da9331b48959d1d3b92bb','8b10624a6cc8177a45613aefbb1918cceeb7dbf9','25eaf60198727336385da9331b48959d1d3b92bb','ada','push','enforced',1,0);
INSERT INTO push VALUES(4,1798204238378,'refs/heads/main','8b10624a6cc8177a45613aefbb1918cceeb7dbf9','9dbe0e528149561e1ef81e6985a12f32c4e822fc','8b10624a6cc8177a45613aefbb1918cceeb7dbf9','ada','push','enforced',0,0);
INSERT INTO push VALUES(5,1798204238852,'refs/heads/main','8b10624a6cc8177a45613aefbb1918cceeb7dbf9','78699359c00d82ece62a5ff31ad1f72460fa685a','8b10624a6cc8177a45613aefbb1918cceeb7dbf9','ada','push','enforced',1,0);
INSERT INTO push VALUES(6,1798204239711,'refs/heads/main','78699359c00d82ece62a5ff31ad1f72460fa685a','c57db7ea6949eceede668a14dc8d070b4500c083','78699359c00d82ece62a5ff31ad1f72460fa685a','ada','push','enforced',1,0);
INSERT INTO push VALUES(7,1798204240447,'refs/heads/main','c57db7ea6949eceede668a14dc8d070b4500c083','7f4c04d97321a3f3b56f592fc538a78e01ce4cdb','c57db7ea6949eceede668a14dc8d070b4500c083','ada','push','enforced',1,0);
CREATE TABLE landing (
    id   INTEGER PRIMARY KEY,
    push INTEGER NOT NULL UNIQUE REFERENCES push,
    ref  TEXT NOT NULL,
    time INTEGER NOT NULL
);
INSERT INTO landing VALUES(1,1,'refs/heads/main',1798204232838);
INSERT INTO landing VALUES(2,2,'refs/heads/main',1798204235890);
INSERT INTO landing VALUES(3,3,'refs/heads/main',1798204238102);
INSERT INTO landing VALUES(4,5,'refs/heads/main',1798204238896);
INSERT INTO landing VALUES(5,6,'refs/heads/main',1798204239819);
CREATE TABLE pending (
    ref  TEXT NOT NULL,
    push INTEGER NOT NULL REFERENCES push,
    PRIMARY KEY (ref, push)
) WITHOUT ROWID;
INSERT INTO pending VALUES('refs/heads/main',7);
CREATE TABLE change (
    id         INTEGER PRIMARY KEY,
    push       INTEGER NOT NULL REFERENCES push,
    change     TEXT NOT NULL,
    outcome    TEXT,
    cluster    TEXT NOT NULL,
    object     TEXT NOT NULL,  -- the next four, as people name them
    api_group  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    namespace  TEXT NOT NULL,
    name       TEXT NOT NULL,
    from_owner TEXT,
    to_owner   TEXT,
    from_file  TEXT,
    to_file    TEXT
);
INSERT INTO change VALUES(1,1,'created',NULL,'home','ConfigMap/default/apps','','ConfigMap','default','apps',NULL,'flux-system/apps',NULL,'apps/settings.yaml');
INSERT INTO change VALUES(2,1,'created',NULL,'home','ConfigMap/default/core','','ConfigMap','default','core',NULL,'flux-system/core',NULL,'core/settings.yaml');
INSERT INTO change VALUES(3,1,'created',NULL,'home','ConfigMap/default/infra','','ConfigMap','default','infra',NULL,'flux-system/infra',NULL,'infra/settings.yaml');
INSERT INTO change VALUES(4,1,'created',NULL,'home','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data',NULL,'flux-system/core',NULL,'core/data.yaml');
INSERT INTO change VALUES(5,1,'created',NULL,'home','Kustomization/flux-system/apps','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','apps',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml');
INSERT INTO change VALUES(6,1,'created',NULL,'home','Kustomization/flux-system/core','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','core',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml');
INSERT INTO change VALUES(7,1,'created',NULL,'home','Kustomization/flux-system/flux-system','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','flux-system',NULL,'flux-system/flux-system',NULL,'clusters/home/flux-system/gotk-sync.yaml');
INSERT INTO change VALUES(8,1,'created',NULL,'home','Kustomization/flux-system/infra','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','infra',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml');
INSERT INTO change VALUES(9,1,'created',NULL,'home','GitRepository/flux-system/flux-system','source.toolkit.fluxcd.io','GitRepository','flux-system','flux-system',NULL,'flux-system/flux-system',NULL,'clusters/home/flux-system/gotk-sync.yaml');
INSERT INTO change VALUES(10,1,'created',NULL,'home','HelmRepository/flux-system/charts','source.toolkit.fluxcd.io','HelmRepository','flux-system','charts',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml');
INSERT INTO change VALUES(11,2,'moved','deleted','home','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','flux-system/core','flux-system/infra','core/data.yaml','infra/data.yaml');
INSERT INTO change VALUES(12,5,'removed','deleted','home','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','flux-system/infra',NULL,'infra/data.yaml',NULL);
INSERT INTO change VALUES(13,6,'created',NULL,'home','ConfigMap/default/more','','ConfigMap','default','more',NULL,'flux-system/apps',NULL,'apps/more.yaml');
INSERT INTO change VALUES(14,7,'created',NULL,'home','ConfigMap/default/late','','ConfigMap','default','late',NULL,'flux-system/apps',NULL,'apps/late.yaml');
CREATE TABLE finding (
    id         INTEGER PRIMARY KEY,
    push       INTEGER NOT NULL REFERENCES push,
    rule       TEXT NOT NULL,
    severity   TEXT NOT NULL,
    cluster    TEXT,
    owner      TEXT,
    object     TEXT,
    api_group  TEXT,
    kind       TEXT,
    namespace  TEXT,
    name       TEXT,
    file       TEXT,
    line       INTEGER,
    message    TEXT NOT NULL,
    allowed_by TEXT
);
INSERT INTO finding VALUES(1,3,'never-applied','warning',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'ingress/nginx/deploy.yaml',2,'ingress/nginx/deploy.yaml reaches no cluster, so Flux will never apply it',NULL);
INSERT INTO finding VALUES(2,4,'stateful-delete','error','home','flux-system/infra','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','infra/data.yaml',2,'PersistentVolumeClaim/default/data would be deleted',NULL);
INSERT INTO finding VALUES(3,5,'stateful-delete','error','home','flux-system/infra','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','infra/data.yaml',2,'PersistentVolumeClaim/default/data would be deleted','stateful-delete:PersistentVolumeClaim/default/data');
CREATE TABLE allowance_grant (
    id         INTEGER PRIMARY KEY,
    time       INTEGER NOT NULL,
    expires    INTEGER NOT NULL,
    allowance  TEXT NOT NULL,
    granted_by TEXT NOT NULL,
    pusher     TEXT,  -- NULL for anyone
    reason     TEXT
);
INSERT INTO allowance_grant VALUES(1,1798204238576,1798290638576,'mass-delete','root',NULL,'not needed');
INSERT INTO allowance_grant VALUES(2,1798204238655,1798290638655,'stateful-delete:PersistentVolumeClaim/default/data','root',NULL,'no longer used');
CREATE TABLE revocation (
    grant_id   INTEGER PRIMARY KEY REFERENCES allowance_grant,
    time       INTEGER NOT NULL,
    revoked_by TEXT NOT NULL
);
INSERT INTO revocation VALUES(1,1798204238629,'root');
CREATE TABLE allowance (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    text     TEXT NOT NULL,
    via      TEXT NOT NULL,
    grant_id INTEGER REFERENCES allowance_grant,
    uses     INTEGER NOT NULL
);
INSERT INTO allowance VALUES(1,5,'stateful-delete:PersistentVolumeClaim/default/data','grant',2,1);
CREATE TABLE mirror_step (
    id        INTEGER PRIMARY KEY,
    time      INTEGER NOT NULL,
    mirror    TEXT NOT NULL,
    place     TEXT NOT NULL,    -- the host and path that the name stood for
    ref       TEXT NOT NULL,
    step      TEXT NOT NULL,
    git_id    TEXT,             -- NULL for a deletion
    remote_id TEXT,
    landed_at INTEGER NOT NULL, -- when git_id landed on the server; 0 if it is not known to have
    deploys   INTEGER NOT NULL, -- whether some cluster follows the ref
    reason    TEXT,
    advice    TEXT,
    until     INTEGER NOT NULL  -- when to look again; 0 if time alone changes nothing
);
INSERT INTO mirror_step VALUES(1,1798204233360,'forge','/srv/git/forge','refs/heads/main','sending','1e9be5373c54317a33b53a8ec765816cf11181f7',NULL,1798204232838,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(2,1798204233578,'forge','/srv/git/forge','refs/heads/main','mirrored','1e9be5373c54317a33b53a8ec765816cf11181f7',NULL,1798204232838,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(3,1798204236314,'forge','/srv/git/forge','refs/heads/main','sending','25eaf60198727336385da9331b48959d1d3b92bb','1e9be5373c54317a33b53a8ec765816cf11181f7',1798204235890,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(4,1798204236494,'forge','/srv/git/forge','refs/heads/main','mirrored','25eaf60198727336385da9331b48959d1d3b92bb','1e9be5373c54317a33b53a8ec765816cf11181f7',1798204235890,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(5,1798204239071,'forge','/srv/git/forge','refs/heads/main','sending','78699359c00d82ece62a5ff31ad1f72460fa685a','25eaf60198727336385da9331b48959d1d3b92bb',1798204238896,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(6,1798204239173,'forge','/srv/git/forge','refs/heads/main','mirrored','78699359c00d82ece62a5ff31ad1f72460fa685a','25eaf60198727336385da9331b48959d1d3b92bb',1798204238896,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(7,1798204240017,'forge','/srv/git/forge','refs/heads/main','sending','c57db7ea6949eceede668a14dc8d070b4500c083','78699359c00d82ece62a5ff31ad1f72460fa685a',1798204239819,1,NULL,NULL,0);
INSERT INTO mirror_step VALUES(8,1798204240135,'forge','/srv/git/forge','refs/heads/main','mirrored','c57db7ea6949eceede668a14dc8d070b4500c083','78699359c00d82ece62a5ff31ad1f72460fa685a',1798204239819,1,NULL,NULL,0);
CREATE TABLE mirror_release (
    id          INTEGER PRIMARY KEY,
    time        INTEGER NOT NULL,
    ref         TEXT NOT NULL,
    git_id      TEXT NOT NULL,
    released_by TEXT, -- NULL if the daemon saw the protection live in the cluster
    mirror      TEXT  -- NULL for all
);
INSERT INTO mirror_release VALUES(1,1798204238088,'refs/heads/main','8b10624a6cc8177a45613aefbb1918cceeb7dbf9','ada',NULL);
CREATE TABLE mirror_retry (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    asked_by TEXT NOT NULL
);
INSERT INTO mirror_retry VALUES(1,1798204235987,'root');
INSERT INTO mirror_retry VALUES(2,1798204236972,'root');
INSERT INTO mirror_retry VALUES(3,1798204238961,'root');
INSERT INTO mirror_retry VALUES(4,1798204239330,'root');
INSERT INTO mirror_retry VALUES(5,1798204239919,'root');
CREATE TABLE notification (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    mirror   TEXT NOT NULL,
    receiver TEXT NOT NULL,
    step     INTEGER NOT NULL REFERENCES mirror_step
);
INSERT INTO notification VALUES(1,1798204236190,'forge','127.0.0.1:55369',2);
INSERT INTO notification VALUES(2,1798204236593,'forge','127.0.0.1:55369',4);
INSERT INTO notification VALUES(3,1798204239242,'forge','127.0.0.1:55369',6);
CREATE TABLE announcement (
    channel TEXT NOT NULL,
    topic   TEXT NOT NULL,    -- the kind of alert, or the ref of a status
    subject INTEGER NOT NULL, -- the row of the push, the step or the result that it was about
    time    INTEGER NOT NULL,
    PRIMARY KEY (channel, topic, subject)
) WITHOUT ROWID;
INSERT INTO announcement VALUES('alert','allowed',5,1798204239099);
INSERT INTO announcement VALUES('alert','refused',4,1798204239075);
INSERT INTO announcement VALUES('alert','released',1,1798204239117);
CREATE TABLE job_result (
    id         INTEGER PRIMARY KEY,
    time       INTEGER NOT NULL,
    job        TEXT NOT NULL,    -- mirror, notify, follow, alert or status
    mirror     TEXT NOT NULL,    -- '' where the job has none
    receiver   TEXT NOT NULL,
    error      TEXT,
    advice     TEXT,
    permanent  INTEGER NOT NULL,
    failures   INTEGER NOT NULL, -- in a row
    since      INTEGER NOT NULL, -- the first of them
    retry_at   INTEGER NOT NULL,
    not_before INTEGER NOT NULL  -- the end of a pause that the other side asked for
);
INSERT INTO job_result VALUES(1,1798204240180,'notify','forge','127.0.0.1:55369','no answer from 127.0.0.1:55369: Empty reply from server',NULL,0,1,1798204240180,1798204241078,0);
CREATE TABLE pin (
    id        INTEGER PRIMARY KEY,
    mirror    TEXT NOT NULL,
    ref       TEXT NOT NULL,
    cluster   TEXT NOT NULL,
    api_group TEXT NOT NULL,
    kind      TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name      TEXT NOT NULL,
    uid       TEXT NOT NULL,
    section   TEXT NOT NULL CHECK (section IN ('annotations', 'labels')),
    time      INTEGER NOT NULL
);
INSERT INTO pin VALUES(1,'forge','refs/heads/main','home','','PersistentVolumeClaim','default','data','uid-data','annotations',1798204236291);
CREATE TABLE pin_step (
    id        INTEGER PRIMARY KEY,
    pin       INTEGER NOT NULL REFERENCES pin,
    step      TEXT NOT NULL CHECK (step IN ('pinning', 'pinned', 'waiting', 'unpinning', 'unpinned', 'gone')),
    commit_id TEXT NOT NULL,
    detail    TEXT,
    time      INTEGER NOT NULL
);
INSERT INTO pin_step VALUES(1,1,'pinning','25eaf60198727336385da9331b48959d1d3b92bb',NULL,1798204236291);
INSERT INTO pin_step VALUES(2,1,'pinned','25eaf60198727336385da9331b48959d1d3b92bb',NULL,1798204236313);
INSERT INTO pin_step VALUES(3,1,'waiting','25eaf60198727336385da9331b48959d1d3b92bb','flux-system/core has not applied 25eaf6019872 yet',1798204236725);
INSERT INTO pin_step VALUES(4,1,'unpinning','25eaf60198727336385da9331b48959d1d3b92bb',NULL,1798204237247);
INSERT INTO pin_step VALUES(5,1,'unpinned','25eaf60198727336385da9331b48959d1d3b92bb','flux-system/infra has it',1798204237269);
CREATE TABLE pin_party (
    pin   INTEGER NOT NULL REFERENCES pin,
    owner TEXT NOT NULL,
    PRIMARY KEY (pin, owner)
) WITHOUT ROWID;
INSERT INTO pin_party VALUES(1,'flux-system/core');
INSERT INTO pin_party VALUES(1,'flux-system/flux-system');
INSERT INTO pin_party VALUES(1,'flux-system/infra');
CREATE TABLE rollout (
    id        INTEGER PRIMARY KEY,
    mirror    TEXT NOT NULL,
    ref       TEXT NOT NULL,
    cluster   TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    state     TEXT NOT NULL CHECK (state IN ('pending', 'applied', 'failed', 'unreachable')),
    message   TEXT,
    time      INTEGER NOT NULL
);
INSERT INTO rollout VALUES(1,'forge','refs/heads/main','home','1e9be5373c54317a33b53a8ec765816cf11181f7','applied',NULL,1798204233674);
INSERT INTO rollout VALUES(2,'forge','refs/heads/main','home','25eaf60198727336385da9331b48959d1d3b92bb','pending',NULL,1798204236711);
INSERT INTO rollout VALUES(3,'forge','refs/heads/main','home','25eaf60198727336385da9331b48959d1d3b92bb','applied',NULL,1798204237216);
INSERT INTO rollout VALUES(4,'forge','refs/heads/main','home','78699359c00d82ece62a5ff31ad1f72460fa685a','pending',NULL,1798204239271);
INSERT INTO rollout VALUES(5,'forge','refs/heads/main','home','c57db7ea6949eceede668a14dc8d070b4500c083','pending',NULL,1798204240240);
CREATE TABLE runbook (
    id         INTEGER PRIMARY KEY,
    cluster    TEXT NOT NULL,
    api_group  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    namespace  TEXT NOT NULL,
    name       TEXT NOT NULL,
    uid        TEXT NOT NULL,
    from_owner TEXT NOT NULL,
    to_owner   TEXT NOT NULL,
    user       TEXT NOT NULL,
    time       INTEGER NOT NULL
);
INSERT INTO runbook VALUES(1,'home','','PersistentVolumeClaim','default','data','uid-data','flux-system/core','flux-system/infra','root',1798204235183);
CREATE TABLE runbook_step (
    id      INTEGER PRIMARY KEY,
    runbook INTEGER NOT NULL REFERENCES runbook,
    step    TEXT NOT NULL CHECK (step IN ('suspend', 'relabel', 'restore', 'resume', 'done', 'aborted')),
    owner   TEXT,
    time    INTEGER NOT NULL
);
INSERT INTO runbook_step VALUES(1,1,'suspend','flux-system/core',1798204235183);
INSERT INTO runbook_step VALUES(2,1,'suspend','flux-system/infra',1798204235184);
INSERT INTO runbook_step VALUES(3,1,'relabel','flux-system/infra',1798204235184);
INSERT INTO runbook_step VALUES(4,1,'restore','flux-system/core',1798204235446);
INSERT INTO runbook_step VALUES(5,1,'resume','flux-system/core',1798204235466);
INSERT INTO runbook_step VALUES(6,1,'resume','flux-system/infra',1798204235496);
INSERT INTO runbook_step VALUES(7,1,'aborted',NULL,1798204235523);
CREATE TABLE upstream_change (
    id          INTEGER PRIMARY KEY,
    push        INTEGER NOT NULL REFERENCES push,
    package     TEXT NOT NULL,  -- its directory; "." for the root
    change      TEXT NOT NULL,  -- created, updated or removed
    repo        TEXT NOT NULL,  -- without credentials; for a removal, the last one
    directory   TEXT NOT NULL,
    from_ref    TEXT,
    from_commit TEXT,
    to_ref      TEXT,
    to_commit   TEXT
);
INSERT INTO upstream_change VALUES(1,3,'ingress/nginx','created','https://example.org/nginx','/deploy',NULL,NULL,'v1','c0ffeev1');
CREATE INDEX push_past ON push (ref) WHERE past;
CREATE INDEX push_rejected ON push (ref) WHERE NOT accepted;
CREATE INDEX landing_ref ON landing (ref);
CREATE INDEX change_object ON change (name, namespace);
CREATE INDEX change_moves ON change (push) WHERE change = 'moved';
CREATE INDEX finding_push ON finding (push);
CREATE INDEX allowance_push ON allowance (push);
CREATE INDEX allowance_grant_id ON allowance (grant_id) WHERE grant_id IS NOT NULL;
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
CREATE VIEW grants AS
SELECT g.id AS grant_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', g.time / 1000, 'unixepoch') AS time,
       strftime('%Y-%m-%dT%H:%M:%SZ', g.expires / 1000, 'unixepoch') AS expires,
       g.allowance, g.granted_by, g.pusher, g.reason,
       (SELECT min(p.id) FROM allowance a JOIN push p ON p.id = a.push JOIN landing l ON l.push = p.id
        WHERE a.grant_id = g.id AND p.standing = 'enforced') AS used_by_push,
       (SELECT revoked_by FROM revocation r WHERE r.grant_id = g.id) AS revoked_by
FROM allowance_grant g;
CREATE INDEX mirror_step_ref ON mirror_step (mirror, ref);
CREATE INDEX change_reshaping ON change (push)
WHERE outcome NOT NULL OR kind IN ('ConfigMap', 'Secret')
      OR (api_group GLOB '*fluxcd*' AND kind <> 'HelmRelease');
CREATE INDEX mirror_release_ref ON mirror_release (ref);
CREATE INDEX notification_step ON notification (mirror, receiver, step);
CREATE INDEX job_result_job ON job_result (job, mirror, receiver);
CREATE VIEW deliveries AS
SELECT strftime('%Y-%m-%dT%H:%M:%fZ', time / 1000.0, 'unixepoch') AS time,
       event, mirror, receiver, ref, commit_id, who, detail
FROM (SELECT time, step AS event, mirror, NULL AS receiver, ref, git_id AS commit_id, NULL AS who,
             reason AS detail
      FROM mirror_step WHERE step <> 'sending'
      UNION ALL
      SELECT n.time, 'notified', n.mirror, n.receiver, s.ref, s.git_id, NULL, NULL
      FROM notification n JOIN mirror_step s ON s.id = n.step
      UNION ALL
      SELECT time, iif(released_by IS NULL, 'settled', 'released'), mirror, NULL, ref, git_id, released_by, NULL
      FROM mirror_release
      UNION ALL
      SELECT time, iif(error IS NULL, 'recovered', 'failed'), mirror, nullif(receiver, ''), NULL, NULL, NULL, error
      FROM job_result WHERE job IN ('mirror', 'notify')
      UNION ALL
      SELECT time, 'retried', NULL, NULL, NULL, NULL, asked_by, NULL FROM mirror_retry);
CREATE INDEX pin_step_by_pin ON pin_step (pin, step);
CREATE INDEX rollout_by_cluster ON rollout (mirror, ref, cluster);
CREATE INDEX runbook_step_by_runbook ON runbook_step (runbook, step);
CREATE VIEW handovers AS
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', s.time / 1000, 'unixepoch') AS time, p.cluster, p.api_group, p.kind,
       p.namespace, p.name, p.uid, s.step, s.commit_id, s.detail, NULL AS user
FROM pin p JOIN pin_step s ON s.pin = p.id
UNION ALL
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', s.time / 1000, 'unixepoch'), r.cluster, r.api_group, r.kind,
       r.namespace, r.name, r.uid, s.step, NULL, s.owner, r.user
FROM runbook r JOIN runbook_step s ON s.runbook = r.id;
CREATE VIEW upstreams AS
SELECT u.id - p.past * (1 << 52) AS sequence,
       p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.origin,
       u.package, u.change, u.repo, u.directory, u.from_ref, u.from_commit, u.to_ref, u.to_commit
FROM upstream_change u CROSS JOIN push p ON p.id = u.push
WHERE p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id);
COMMIT;
PRAGMA user_version = 1;
