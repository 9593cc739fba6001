-- A ledger of version 2, as the programs wrote it. Once that is released, this file never changes.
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
, subject TEXT, author TEXT, forced INTEGER);
INSERT INTO push VALUES(1,1798706249911,'refs/heads/main',NULL,'d11e9029acd2b286eb4a602fac68237076ee803b',NULL,'ada','push','enforced',1,0,'change','Ada <ada@example.org>',0);
INSERT INTO push VALUES(2,1798706252632,'refs/heads/main','d11e9029acd2b286eb4a602fac68237076ee803b','9ceebc79f3d25a661dddff369ddf026196287ba5','d11e9029acd2b286eb4a602fac68237076ee803b','ada','push','enforced',1,0,'change','Ada <ada@example.org>',0);
INSERT INTO push VALUES(3,1798706253818,'refs/heads/main','9ceebc79f3d25a661dddff369ddf026196287ba5','14166b1746c6142a7e005ffcadbd9d1a139009c2','9ceebc79f3d25a661dddff369ddf026196287ba5','ada','push','enforced',0,0,'change','Ada <ada@example.org>',0);
INSERT INTO push VALUES(4,1798706254141,'refs/heads/main','9ceebc79f3d25a661dddff369ddf026196287ba5','3b2f3d37793252e58533ae146ec238e4c944c0b4','9ceebc79f3d25a661dddff369ddf026196287ba5','ada','push','enforced',1,0,'change','Ada <ada@example.org>',0);
INSERT INTO push VALUES(5,1798706255652,'refs/heads/main','3b2f3d37793252e58533ae146ec238e4c944c0b4','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','3b2f3d37793252e58533ae146ec238e4c944c0b4','ada','push','enforced',1,0,'change','Ada <ada@example.org>',0);
INSERT INTO push VALUES(6,1798706256794,'refs/heads/main','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','28ef9f5af44c9f7a97419c86d3c07587540444fb','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','ada','push','enforced',1,0,'change','Ada <ada@example.org>',0);
INSERT INTO push VALUES(7,1798706257121,'refs/heads/main','28ef9f5af44c9f7a97419c86d3c07587540444fb','3311a75986746fe8bf395530ae5914ede0b7af70','28ef9f5af44c9f7a97419c86d3c07587540444fb','ada','push','enforced',1,0,'change','Ada <ada@example.org>',0);
CREATE TABLE landing (
    id   INTEGER PRIMARY KEY,
    push INTEGER NOT NULL UNIQUE REFERENCES push,
    ref  TEXT NOT NULL,
    time INTEGER NOT NULL
, boot INTEGER, booted_at INTEGER);
INSERT INTO landing VALUES(1,1,'refs/heads/main',1798706249970,823457207141749911,1798698797107);
INSERT INTO landing VALUES(2,2,'refs/heads/main',1798706252688,823457207141749911,1798698797107);
INSERT INTO landing VALUES(3,4,'refs/heads/main',1798706254458,823457207141749911,1798698797107);
INSERT INTO landing VALUES(4,5,'refs/heads/main',1798706255726,823457207141749911,1798698797107);
INSERT INTO landing VALUES(5,6,'refs/heads/main',1798706256847,823457207141749911,1798698797106);
CREATE TABLE pending (
    ref  TEXT NOT NULL,
    push INTEGER NOT NULL REFERENCES push, boot INTEGER, booted_at INTEGER,
    PRIMARY KEY (ref, push)
) WITHOUT ROWID;
INSERT INTO pending VALUES('refs/heads/main',7,823457207141749911,1798698797106);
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
, from_kind TEXT, to_kind TEXT, reason TEXT, target INTEGER REFERENCES target);
INSERT INTO change VALUES(1,1,'created',NULL,'home','ConfigMap/default/apps','','ConfigMap','default','apps',NULL,'flux-system/apps',NULL,'apps/settings.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(2,1,'created',NULL,'home','ConfigMap/default/core','','ConfigMap','default','core',NULL,'flux-system/core',NULL,'core/settings.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(3,1,'created',NULL,'home','ConfigMap/default/infra','','ConfigMap','default','infra',NULL,'flux-system/infra',NULL,'infra/settings.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(4,1,'created',NULL,'home','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data',NULL,'flux-system/core',NULL,'core/data.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(5,1,'created',NULL,'home','Kustomization/flux-system/apps','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','apps',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(6,1,'created',NULL,'home','Kustomization/flux-system/core','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','core',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(7,1,'created',NULL,'home','Kustomization/flux-system/flux-system','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','flux-system',NULL,'flux-system/flux-system',NULL,'clusters/home/flux-system/gotk-sync.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(8,1,'created',NULL,'home','Kustomization/flux-system/infra','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','infra',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(9,1,'created',NULL,'home','GitRepository/flux-system/flux-system','source.toolkit.fluxcd.io','GitRepository','flux-system','flux-system',NULL,'flux-system/flux-system',NULL,'clusters/home/flux-system/gotk-sync.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(10,1,'created',NULL,'home','HelmRepository/flux-system/charts','source.toolkit.fluxcd.io','HelmRepository','flux-system','charts',NULL,'flux-system/flux-system',NULL,'clusters/home/layers.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(11,2,'moved','deleted','home','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','flux-system/core','flux-system/infra','core/data.yaml','infra/data.yaml','Kustomization','Kustomization','new-owner-waits',1);
INSERT INTO change VALUES(12,4,'removed','deleted','home','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','flux-system/infra',NULL,'infra/data.yaml',NULL,'Kustomization',NULL,'pruned',1);
INSERT INTO change VALUES(13,5,'created',NULL,'home','HelmRelease/default/web','helm.toolkit.fluxcd.io','HelmRelease','default','web',NULL,'flux-system/apps',NULL,'apps/web.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(14,5,'created',NULL,'home','Kustomization/flux-system/elsewhere','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','elsewhere',NULL,'flux-system/flux-system',NULL,'clusters/home/elsewhere.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(15,5,'created',NULL,'home','HelmRepository/default/web','source.toolkit.fluxcd.io','HelmRepository','default','web',NULL,'flux-system/apps',NULL,'apps/web.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(16,6,'created',NULL,'home','ConfigMap/default/more','','ConfigMap','default','more',NULL,'flux-system/apps',NULL,'apps/more.yaml',NULL,'Kustomization',NULL,1);
INSERT INTO change VALUES(17,7,'created',NULL,'home','ConfigMap/default/late','','ConfigMap','default','late',NULL,'flux-system/apps',NULL,'apps/late.yaml',NULL,'Kustomization',NULL,1);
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
, target INTEGER REFERENCES target);
INSERT INTO finding VALUES(1,3,'stateful-delete','error','home','flux-system/infra','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','infra/data.yaml',2,'PersistentVolumeClaim/default/data would be deleted',NULL,1);
INSERT INTO finding VALUES(2,4,'stateful-delete','error','home','flux-system/infra','PersistentVolumeClaim/default/data','','PersistentVolumeClaim','default','data','infra/data.yaml',2,'PersistentVolumeClaim/default/data would be deleted','stateful-delete@home',1);
INSERT INTO finding VALUES(3,5,'dependency','warning','home','flux-system/flux-system','Kustomization/flux-system/elsewhere','kustomize.toolkit.fluxcd.io','Kustomization','flux-system','elsewhere','clusters/home/elsewhere.yaml',11,'Kustomization/flux-system/elsewhere reads GitRepository/flux-system/elsewhere, which no inventory holds',NULL,1);
CREATE TABLE allowance_grant (
    id         INTEGER PRIMARY KEY,
    time       INTEGER NOT NULL,
    expires    INTEGER NOT NULL,
    allowance  TEXT NOT NULL,
    granted_by TEXT NOT NULL,
    pusher     TEXT,  -- NULL for anyone
    reason     TEXT
, target INTEGER REFERENCES target);
INSERT INTO allowance_grant VALUES(1,1798706253541,1798792653541,'orphan','root',NULL,NULL,NULL);
INSERT INTO allowance_grant VALUES(2,1798706253896,1798792653896,'stateful-delete@home','root',NULL,'no longer used',1);
CREATE TABLE revocation (
    grant_id   INTEGER PRIMARY KEY REFERENCES allowance_grant,
    time       INTEGER NOT NULL,
    revoked_by TEXT NOT NULL
);
INSERT INTO revocation VALUES(1,1798706253621,'root');
CREATE TABLE allowance (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    text     TEXT NOT NULL,
    via      TEXT NOT NULL,
    grant_id INTEGER REFERENCES allowance_grant,
    uses     INTEGER NOT NULL
, granted_by TEXT, reason TEXT, commit_id TEXT, branch_push INTEGER REFERENCES push);
INSERT INTO allowance VALUES(1,4,'stateful-delete@home','grant',2,1,'root','no longer used',NULL,NULL);
INSERT INTO allowance VALUES(2,5,'orphan','trailer',NULL,0,'ada','it is only a trial','437e64cc6b4d3c4d1e56ec9fa55d99b781daa3a0',NULL);
INSERT INTO allowance VALUES(3,5,'dependency','push-option',NULL,0,'ada',NULL,NULL,NULL);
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
, boot INTEGER, booted_at INTEGER, push INTEGER NOT NULL DEFAULT 0, only_edits INTEGER NOT NULL DEFAULT 0);
INSERT INTO mirror_step VALUES(1,1798706250207,'forge','/tmp/bats-run-8xyy72/test/1/forge','refs/heads/main','sending','d11e9029acd2b286eb4a602fac68237076ee803b',NULL,1798706249970,1,NULL,NULL,0,823457207141749911,1798698797106,1,1);
INSERT INTO mirror_step VALUES(2,1798706250287,'forge','/tmp/bats-run-8xyy72/test/1/forge','refs/heads/main','mirrored','d11e9029acd2b286eb4a602fac68237076ee803b',NULL,1798706249970,1,NULL,NULL,0,823457207141749911,1798698797106,1,1);
INSERT INTO mirror_step VALUES(3,1798706252931,'forge','/tmp/bats-run-8xyy72/test/1/forge','refs/heads/main','sending','9ceebc79f3d25a661dddff369ddf026196287ba5','d11e9029acd2b286eb4a602fac68237076ee803b',1798706252688,1,NULL,NULL,0,823457207141749911,1798698797106,2,0);
INSERT INTO mirror_step VALUES(4,1798706252978,'forge','/tmp/bats-run-8xyy72/test/1/forge','refs/heads/main','mirrored','9ceebc79f3d25a661dddff369ddf026196287ba5','d11e9029acd2b286eb4a602fac68237076ee803b',1798706252688,1,NULL,NULL,0,823457207141749911,1798698797106,2,0);
INSERT INTO mirror_step VALUES(5,1798706256280,'forge','/tmp/bats-run-8xyy72/test/1/forge','refs/heads/main','sending','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','9ceebc79f3d25a661dddff369ddf026196287ba5',1798706255726,1,NULL,NULL,0,823457207141749911,1798698797106,5,0);
INSERT INTO mirror_step VALUES(6,1798706256339,'forge','/tmp/bats-run-8xyy72/test/1/forge','refs/heads/main','mirrored','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','9ceebc79f3d25a661dddff369ddf026196287ba5',1798706255726,1,NULL,NULL,0,823457207141749911,1798698797106,5,0);
CREATE TABLE mirror_release (
    id          INTEGER PRIMARY KEY,
    time        INTEGER NOT NULL,
    ref         TEXT NOT NULL,
    git_id      TEXT NOT NULL,
    released_by TEXT, -- NULL if the daemon saw the protection live in the cluster
    mirror      TEXT  -- NULL for all
, last_push INTEGER NOT NULL DEFAULT 0, last_step INTEGER NOT NULL DEFAULT 0);
INSERT INTO mirror_release VALUES(1,1798706255717,'refs/heads/main','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','ada',NULL,5,4);
CREATE TABLE mirror_retry (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    asked_by TEXT NOT NULL
, last_push INTEGER NOT NULL DEFAULT 0, last_result INTEGER NOT NULL DEFAULT 0);
INSERT INTO mirror_retry VALUES(1,1798706256072,'root',5,1);
CREATE TABLE notification (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    mirror   TEXT NOT NULL,
    receiver TEXT NOT NULL,
    step     INTEGER NOT NULL REFERENCES mirror_step
);
INSERT INTO notification VALUES(1,1798706252842,'forge','127.0.0.1:51923',2);
INSERT INTO notification VALUES(2,1798706253058,'forge','127.0.0.1:51923',4);
INSERT INTO notification VALUES(3,1798706256406,'forge','127.0.0.1:51923',6);
CREATE TABLE announcement (
    channel TEXT NOT NULL,
    topic   TEXT NOT NULL,    -- the kind of alert, or the ref of a status
    subject INTEGER NOT NULL, -- the row of the push, the step or the result that it was about
    time    INTEGER NOT NULL,
    PRIMARY KEY (channel, topic, subject)
) WITHOUT ROWID;
INSERT INTO announcement VALUES('alert','allowed',4,1798706255895);
INSERT INTO announcement VALUES('alert','refused',3,1798706255877);
INSERT INTO announcement VALUES('alert','released',1,1798706255910);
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
, boot INTEGER, booted_at INTEGER);
INSERT INTO job_result VALUES(1,1798706255850,'mirror','forge','','/srv/forge.git does not exist','mount its disk, or create it with git init --bare',0,1,1798706255850,1798706256484,0,823457207141749911,1798698797107);
INSERT INTO job_result VALUES(2,1798706256340,'mirror','forge','',NULL,NULL,0,0,0,0,0,823457207141749911,1798698797106);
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
, target INTEGER REFERENCES target);
INSERT INTO pin VALUES(1,'forge','refs/heads/main','home','','PersistentVolumeClaim','default','data','uid-data','annotations',1798706252928,1);
INSERT INTO pin VALUES(2,'forge','refs/heads/main','home','','PersistentVolumeClaim','default','data','uid-data','annotations',1798706256265,1);
CREATE TABLE pin_step (
    id        INTEGER PRIMARY KEY,
    pin       INTEGER NOT NULL REFERENCES pin,
    step      TEXT NOT NULL CHECK (step IN ('pinning', 'pinned', 'waiting', 'unpinning', 'unpinned', 'gone')),
    commit_id TEXT NOT NULL,
    detail    TEXT,
    time      INTEGER NOT NULL
);
INSERT INTO pin_step VALUES(1,1,'pinning','9ceebc79f3d25a661dddff369ddf026196287ba5',NULL,1798706252928);
INSERT INTO pin_step VALUES(2,1,'pinned','9ceebc79f3d25a661dddff369ddf026196287ba5',NULL,1798706252931);
INSERT INTO pin_step VALUES(3,1,'waiting','9ceebc79f3d25a661dddff369ddf026196287ba5','flux-system/core has not applied 9ceebc79f3d2 yet',1798706253058);
INSERT INTO pin_step VALUES(4,1,'unpinning','9ceebc79f3d25a661dddff369ddf026196287ba5',NULL,1798706253479);
INSERT INTO pin_step VALUES(5,1,'unpinned','9ceebc79f3d25a661dddff369ddf026196287ba5','flux-system/infra has it',1798706253485);
INSERT INTO pin_step VALUES(6,2,'pinning','e6d8a77bf675bee0af7c0e535fb613674cfe79d6',NULL,1798706256265);
INSERT INTO pin_step VALUES(7,2,'pinned','e6d8a77bf675bee0af7c0e535fb613674cfe79d6',NULL,1798706256274);
INSERT INTO pin_step VALUES(8,2,'waiting','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','HelmRelease/default/web does not exist yet',1798706256544);
CREATE TABLE pin_party (
    pin   INTEGER NOT NULL REFERENCES pin,
    owner TEXT NOT NULL,
    PRIMARY KEY (pin, owner)
) WITHOUT ROWID;
INSERT INTO pin_party VALUES(1,'flux-system/core');
INSERT INTO pin_party VALUES(1,'flux-system/flux-system');
INSERT INTO pin_party VALUES(1,'flux-system/infra');
INSERT INTO pin_party VALUES(2,'HelmRelease/default/web');
INSERT INTO pin_party VALUES(2,'flux-system/apps');
INSERT INTO pin_party VALUES(2,'flux-system/flux-system');
INSERT INTO pin_party VALUES(2,'flux-system/infra');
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
INSERT INTO rollout VALUES(1,'forge','refs/heads/main','home','d11e9029acd2b286eb4a602fac68237076ee803b','applied',NULL,1798706250351);
INSERT INTO rollout VALUES(2,'forge','refs/heads/main','home','9ceebc79f3d25a661dddff369ddf026196287ba5','pending',NULL,1798706253045);
INSERT INTO rollout VALUES(3,'forge','refs/heads/main','home','9ceebc79f3d25a661dddff369ddf026196287ba5','applied',NULL,1798706253467);
INSERT INTO rollout VALUES(4,'forge','refs/heads/main','home','e6d8a77bf675bee0af7c0e535fb613674cfe79d6','pending',NULL,1798706256443);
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
, target INTEGER REFERENCES target);
INSERT INTO runbook VALUES(1,'home','','PersistentVolumeClaim','default','data','uid-data','flux-system/core','flux-system/infra','root',1798706252188,1);
CREATE TABLE runbook_step (
    id      INTEGER PRIMARY KEY,
    runbook INTEGER NOT NULL REFERENCES runbook,
    step    TEXT NOT NULL CHECK (step IN ('suspend', 'relabel', 'restore', 'resume', 'done', 'aborted')),
    owner   TEXT,
    time    INTEGER NOT NULL
);
INSERT INTO runbook_step VALUES(1,1,'suspend','flux-system/core',1798706252188);
INSERT INTO runbook_step VALUES(2,1,'suspend','flux-system/infra',1798706252188);
INSERT INTO runbook_step VALUES(3,1,'relabel','flux-system/infra',1798706252188);
INSERT INTO runbook_step VALUES(4,1,'restore','flux-system/core',1798706252428);
INSERT INTO runbook_step VALUES(5,1,'resume','flux-system/core',1798706252439);
INSERT INTO runbook_step VALUES(6,1,'resume','flux-system/infra',1798706252447);
INSERT INTO runbook_step VALUES(7,1,'aborted',NULL,1798706252455);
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
INSERT INTO upstream_change VALUES(1,5,'vendor/ingress','created','https://git.example.org/packages','/ingress',NULL,NULL,'v1',NULL);
CREATE TABLE unseen_owner (
    id      INTEGER PRIMARY KEY,
    push    INTEGER NOT NULL REFERENCES push,
    cluster TEXT NOT NULL,
    target  INTEGER REFERENCES target,
    owner   TEXT NOT NULL,
    reason  TEXT NOT NULL
);
INSERT INTO unseen_owner VALUES(1,5,'home',1,'HelmRelease/default/web','the chart web 1.0.0 from http://127.0.0.1:40677/repo is not fetched yet');
INSERT INTO unseen_owner VALUES(2,5,'home',1,'flux-system/elsewhere','the source GitRepository/flux-system/elsewhere cannot be read: no inventory holds it');
CREATE TABLE cluster (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,     -- the current one
    past      INTEGER NOT NULL,  -- it belongs to an import that has not yet reached the present
    last_root TEXT               -- of a name from format 1 that no cluster has today; '' if git does not show it
);
INSERT INTO cluster VALUES(1,'home',0,NULL);
CREATE TABLE cluster_name (
    cluster INTEGER NOT NULL REFERENCES cluster,
    name    TEXT NOT NULL,
    time    INTEGER NOT NULL,  -- when it last took the name
    PRIMARY KEY (cluster, name)
) WITHOUT ROWID;
INSERT INTO cluster_name VALUES(1,'home',1798706249911);
CREATE TABLE cluster_root (
    id      INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL REFERENCES cluster,
    root    TEXT NOT NULL,
    branch  TEXT NOT NULL,  -- that the root follows; '' for tags
    current INTEGER NOT NULL,
    UNIQUE (cluster, root, branch)
);
INSERT INTO cluster_root VALUES(1,1,'clusters/home','refs/heads/main',1);
CREATE TABLE cluster_update (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    cluster  INTEGER NOT NULL REFERENCES cluster,
    name     TEXT,
    old_root TEXT,
    new_root TEXT,
    branch   TEXT
);
INSERT INTO cluster_update VALUES(1,1,1,'home',NULL,'clusters/home','refs/heads/main');
CREATE TABLE cluster_config (digest TEXT NOT NULL);
INSERT INTO cluster_config VALUES('9202d386b7cd62cd917cd2cec970a0042f24ca65');
CREATE TABLE target (
    id      INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL REFERENCES cluster,
    suffix  TEXT NOT NULL,             -- to the cluster's name: '' or '+NAMESPACE/SECRET'
    same_as INTEGER REFERENCES target  -- the first row with this cluster and suffix; the views' cluster_id
);
INSERT INTO target VALUES(1,1,'',1);
CREATE TABLE ownership (
    name      TEXT NOT NULL,
    namespace TEXT NOT NULL,
    kind      TEXT NOT NULL,
    api_group TEXT NOT NULL,
    target    INTEGER NOT NULL REFERENCES target,  -- always a same_as
    owner     TEXT NOT NULL,
    present   INTEGER NOT NULL,  -- whether the latest change left the object with this owner
    latest    INTEGER NOT NULL,
    arrival   INTEGER,           -- the last change by which this owner gained or lost the object
    PRIMARY KEY (name, namespace, kind, api_group, target, owner)
) WITHOUT ROWID;
INSERT INTO ownership VALUES('apps','default','ConfigMap','',1,'flux-system/apps',1,1,1);
INSERT INTO ownership VALUES('apps','flux-system','Kustomization','kustomize.toolkit.fluxcd.io',1,'flux-system/flux-system',1,5,5);
INSERT INTO ownership VALUES('charts','flux-system','HelmRepository','source.toolkit.fluxcd.io',1,'flux-system/flux-system',1,10,10);
INSERT INTO ownership VALUES('core','default','ConfigMap','',1,'flux-system/core',1,2,2);
INSERT INTO ownership VALUES('core','flux-system','Kustomization','kustomize.toolkit.fluxcd.io',1,'flux-system/flux-system',1,6,6);
INSERT INTO ownership VALUES('data','default','PersistentVolumeClaim','',1,'flux-system/core',0,11,11);
INSERT INTO ownership VALUES('data','default','PersistentVolumeClaim','',1,'flux-system/infra',0,12,12);
INSERT INTO ownership VALUES('elsewhere','flux-system','Kustomization','kustomize.toolkit.fluxcd.io',1,'flux-system/flux-system',1,14,14);
INSERT INTO ownership VALUES('flux-system','flux-system','GitRepository','source.toolkit.fluxcd.io',1,'flux-system/flux-system',1,9,9);
INSERT INTO ownership VALUES('flux-system','flux-system','Kustomization','kustomize.toolkit.fluxcd.io',1,'flux-system/flux-system',1,7,7);
INSERT INTO ownership VALUES('infra','default','ConfigMap','',1,'flux-system/infra',1,3,3);
INSERT INTO ownership VALUES('infra','flux-system','Kustomization','kustomize.toolkit.fluxcd.io',1,'flux-system/flux-system',1,8,8);
INSERT INTO ownership VALUES('more','default','ConfigMap','',1,'flux-system/apps',1,16,16);
INSERT INTO ownership VALUES('web','default','HelmRelease','helm.toolkit.fluxcd.io',1,'flux-system/apps',1,13,13);
INSERT INTO ownership VALUES('web','default','HelmRepository','source.toolkit.fluxcd.io',1,'flux-system/apps',1,15,15);
CREATE TABLE judged_chart (
    id        INTEGER PRIMARY KEY,
    push      INTEGER NOT NULL REFERENCES push,
    reference TEXT NOT NULL,    -- as messages name it: the URL, and the version, range, tag or digest
    state     TEXT NOT NULL,    -- stored, or why it was not
    version   TEXT,             -- that the reference selected
    digest    TEXT,             -- of the archive
    late      INTEGER NOT NULL  -- it was allowed, but did not come in time
);
INSERT INTO judged_chart VALUES(1,5,'web 1.0.0 from http://127.0.0.1:40677/repo','not-fetched',NULL,NULL,1);
INSERT INTO judged_chart VALUES(2,5,'web 1.0.0 from http://127.0.0.1:40677/repo','stored','1.0.0','sha256:6da5d6bc905932a5214d08bb533a11731cb7a02dbe1374e874ce47d7065aead5',0);
CREATE TABLE late_verdict (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    time     INTEGER NOT NULL,
    missing  TEXT,              -- why a chart is still missing
    error    TEXT,              -- the first error that nothing allows, with a count of the others
    fixed_by INTEGER NOT NULL,  -- the later push with which that error is gone; 0 for none
    stamp    TEXT NOT NULL      -- the config, pushes and grants that it took into account
);
INSERT INTO late_verdict VALUES(1,5,1798706255937,NULL,NULL,0,'82ba88723fbb5aac8526fc7b137dae13f10c8b45 4 2 0');
CREATE TABLE trailer_giver (
    id        INTEGER PRIMARY KEY,
    commit_id TEXT NOT NULL,
    text      TEXT NOT NULL,
    giver     TEXT NOT NULL
);
INSERT INTO trailer_giver VALUES(1,'437e64cc6b4d3c4d1e56ec9fa55d99b781daa3a0','orphan','ada');
CREATE TABLE forge_post (
    topic  TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO forge_post VALUES('refs/heads/main','1d05c86c6d3a9a78ffa42ed8a3a4bdcf17edd892');
CREATE TABLE push_effect (
    push   INTEGER PRIMARY KEY REFERENCES push,
    effect TEXT NOT NULL, -- reshapes, edits or stands alone
    losses TEXT NOT NULL  -- a line for each object that it was accepted to lose
);
INSERT INTO push_effect VALUES(1,'reshapes','');
INSERT INTO push_effect VALUES(2,'reshapes','b015954f8010750306c8160aac272e70050ead11');
INSERT INTO push_effect VALUES(4,'edits','b015954f8010750306c8160aac272e70050ead11');
INSERT INTO push_effect VALUES(5,'reshapes','');
INSERT INTO push_effect VALUES(6,'stands alone','');
INSERT INTO push_effect VALUES(7,'stands alone','');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('cluster',1);
CREATE INDEX push_past ON push (ref) WHERE past;
CREATE INDEX push_rejected ON push (ref) WHERE NOT accepted;
CREATE INDEX landing_ref ON landing (ref);
CREATE INDEX change_object ON change (name, namespace);
CREATE INDEX change_moves ON change (push) WHERE change = 'moved';
CREATE INDEX finding_push ON finding (push);
CREATE INDEX allowance_push ON allowance (push);
CREATE INDEX allowance_grant_id ON allowance (grant_id) WHERE grant_id IS NOT NULL;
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
CREATE VIEW upstreams AS
SELECT u.id - p.past * (1 << 52) AS sequence,
       p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.origin,
       u.package, u.change, u.repo, u.directory, u.from_ref, u.from_commit, u.to_ref, u.to_commit
FROM upstream_change u CROSS JOIN push p ON p.id = u.push
WHERE p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id);
CREATE INDEX push_time ON push (time / 1000, past DESC);
CREATE INDEX push_commit ON push (new_id);
CREATE INDEX finding_object ON finding (name);
CREATE INDEX change_push ON change (push);
CREATE INDEX change_removals ON change (push) WHERE change = 'removed';
CREATE INDEX finding_allowed ON finding (name) WHERE allowed_by NOT NULL;
CREATE INDEX unseen_owner_push ON unseen_owner (push);
CREATE INDEX cluster_update_push ON cluster_update (push);
CREATE INDEX target_cluster ON target (cluster, suffix);
CREATE INDEX cluster_by_name ON cluster (name);
CREATE INDEX ownership_present ON ownership (target) WHERE present;
CREATE VIEW ownership_news AS
SELECT c.push, c.name, c.namespace, c.kind, c.api_group, c.target, c.to_owner AS owner, 1 AS present,
       c.id - p.past * (1 << 52) AS latest, iif(c.change = 'updated', NULL, c.id - p.past * (1 << 52)) AS arrival
FROM push p CROSS JOIN change c ON c.push = p.id
WHERE c.to_owner NOT NULL AND (p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id))
UNION ALL
SELECT c.push, c.name, c.namespace, c.kind, c.api_group, c.target, c.from_owner, 0,
       c.id - p.past * (1 << 52), c.id - p.past * (1 << 52)
FROM push p CROSS JOIN change c ON c.push = p.id
WHERE c.from_owner NOT NULL AND c.from_owner IS NOT c.to_owner
      AND (p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id));
CREATE VIEW ownership_since AS
SELECT o.*, a.from_owner, a.to_owner, o.present AND a.to_owner IS o.owner AS gained,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time, p.new_id AS commit_id, p.pusher
FROM ownership o
     LEFT JOIN change a ON a.id = o.arrival & ((1 << 52) - 1)
     LEFT JOIN push p ON p.id = a.push;
CREATE INDEX judged_chart_reference ON judged_chart (reference);
CREATE INDEX judged_chart_push ON judged_chart (push);
CREATE INDEX judged_chart_late ON judged_chart (push) WHERE late;
CREATE VIEW charts AS
SELECT p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, c.reference, c.state, c.version, c.digest
FROM judged_chart c JOIN push p ON p.id = c.push;
CREATE INDEX late_verdict_push ON late_verdict (push);
CREATE INDEX trailer_giver_commit ON trailer_giver (commit_id, text);
CREATE INDEX allowance_branch_push ON allowance (branch_push) WHERE branch_push NOT NULL;
CREATE INDEX allowance_used ON allowance (push) WHERE uses > 0;
CREATE INDEX landing_ref_push ON landing (ref, push);
CREATE INDEX mirror_step_push ON mirror_step (mirror, ref, push);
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
COMMIT;
PRAGMA user_version = 2;
