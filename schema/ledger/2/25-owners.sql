-- Who owns what, kept up to date as pushes land, so that asking costs no walk through history.

-- One row for each owner that an object has ever had. `latest` and `arrival` are a change's `sequence`.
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
CREATE INDEX ownership_present ON ownership (target) WHERE present;

-- What each landed change means for `ownership`: a row for the owner that has the object afterwards, and one for the
-- owner that lost it.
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

INSERT INTO ownership (name, namespace, kind, api_group, target, owner, present, latest, arrival)
SELECT name, namespace, kind, api_group, target, owner, max(latest * 2 + present) & 1, max(latest), max(arrival)
FROM ownership_news GROUP BY name, namespace, kind, api_group, target, owner;

-- The one answer to "since when", for the `owners` view and for `custody owner`. The mask turns a sequence into the
-- change's id.
CREATE VIEW ownership_since AS
SELECT o.*, a.from_owner, a.to_owner, o.present AND a.to_owner IS o.owner AS gained,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time, p.new_id AS commit_id, p.pusher
FROM ownership o
     LEFT JOIN change a ON a.id = o.arrival & ((1 << 52) - 1)
     LEFT JOIN push p ON p.id = a.push;
