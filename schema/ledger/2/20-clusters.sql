-- Clusters, apart from their names. lib/ledger/clusters.c explains how a push's clusters are recognised.
-- The record keeps each name as it was written; these tables say what it stands for today, and so they change.

CREATE TABLE cluster (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,     -- the current one
    past      INTEGER NOT NULL,  -- it belongs to an import that has not yet reached the present
    last_root TEXT               -- of a name from format 1 that no cluster has today; '' if git does not show it
);

-- Every name that a cluster has had, the current one too.
CREATE TABLE cluster_name (
    cluster INTEGER NOT NULL REFERENCES cluster,
    name    TEXT NOT NULL,
    time    INTEGER NOT NULL,  -- when it last took the name
    PRIMARY KEY (cluster, name)
) WITHOUT ROWID;

-- Every root that a cluster has had. A cluster from format 1 has none until it is recognised.
CREATE TABLE cluster_root (
    id      INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL REFERENCES cluster,
    root    TEXT NOT NULL,
    branch  TEXT NOT NULL,  -- that the root follows; '' for tags
    current INTEGER NOT NULL,
    UNIQUE (cluster, root, branch)
);

-- What a push does to a cluster, if it lands. NULL leaves that part alone.
CREATE TABLE cluster_update (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    cluster  INTEGER NOT NULL REFERENCES cluster,
    name     TEXT,
    old_root TEXT,
    new_root TEXT,
    branch   TEXT
);
CREATE INDEX cluster_update_push ON cluster_update (push);

-- The config that the names were last compared with: one row at most.
CREATE TABLE cluster_config (digest TEXT NOT NULL);

-- Where objects are applied: a cluster, or one that it reaches through a kubeconfig. The record refers to these
-- rows, so joining two histories rewrites none of it.
CREATE TABLE target (
    id      INTEGER PRIMARY KEY,
    cluster INTEGER NOT NULL REFERENCES cluster,
    suffix  TEXT NOT NULL,             -- to the cluster's name: '' or '+NAMESPACE/SECRET'
    same_as INTEGER REFERENCES target  -- the first row with this cluster and suffix; the views' cluster_id
);
CREATE INDEX target_cluster ON target (cluster, suffix);

ALTER TABLE change ADD COLUMN target INTEGER REFERENCES target;
ALTER TABLE finding ADD COLUMN target INTEGER REFERENCES target;
ALTER TABLE allowance_grant ADD COLUMN target INTEGER REFERENCES target;  -- what @CLUSTER meant when it was given
ALTER TABLE pin ADD COLUMN target INTEGER REFERENCES target;
ALTER TABLE runbook ADD COLUMN target INTEGER REFERENCES target;

-- Each name in a format 1 ledger starts as a cluster of its own.
INSERT INTO cluster (name, past) SELECT DISTINCT cluster, 0 FROM change;
INSERT INTO cluster_name (cluster, name, time) SELECT id, name, 0 FROM cluster;
INSERT INTO target (id, cluster, suffix, same_as) SELECT id, id, '', id FROM cluster;
CREATE INDEX cluster_by_name ON cluster (name);
UPDATE change SET target = (SELECT id FROM cluster WHERE cluster.name = change.cluster);
UPDATE finding SET target = (SELECT id FROM cluster WHERE cluster.name = finding.cluster);
UPDATE pin SET target = (SELECT id FROM cluster WHERE cluster.name = pin.cluster);
UPDATE runbook SET target = (SELECT id FROM cluster WHERE cluster.name = runbook.cluster);
