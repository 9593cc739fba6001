-- More about each push. Rows from format 1 have NULL in every new column.

ALTER TABLE push ADD COLUMN subject TEXT;    -- of the commit new_id
ALTER TABLE push ADD COLUMN author TEXT;     -- likewise, as "Name <address>"
ALTER TABLE push ADD COLUMN forced INTEGER;  -- NULL if git could not tell
-- The order of every list, so that the newest rows are found without reading the others.
CREATE INDEX push_time ON push (time / 1000, past DESC);
CREATE INDEX push_commit ON push (new_id);
CREATE INDEX finding_object ON finding (name);

ALTER TABLE change ADD COLUMN from_kind TEXT;  -- of from_owner
ALTER TABLE change ADD COLUMN to_kind TEXT;
ALTER TABLE change ADD COLUMN reason TEXT;     -- for the outcome
CREATE INDEX change_push ON change (push);
CREATE INDEX change_removals ON change (push) WHERE change = 'removed';

ALTER TABLE allowance ADD COLUMN granted_by TEXT;  -- whose authority it had; NULL for the pusher's or the grant's
ALTER TABLE allowance ADD COLUMN reason TEXT;      -- NULL for none, or for the grant's
ALTER TABLE allowance ADD COLUMN commit_id TEXT;   -- the commit that carried a trailer
CREATE INDEX finding_allowed ON finding (name) WHERE allowed_by NOT NULL;

-- The owners that a push touched, and whose objects custody could not see in whole.
CREATE TABLE unseen_owner (
    id      INTEGER PRIMARY KEY,
    push    INTEGER NOT NULL REFERENCES push,
    cluster TEXT NOT NULL,
    target  INTEGER REFERENCES target,
    owner   TEXT NOT NULL,
    reason  TEXT NOT NULL
);
CREATE INDEX unseen_owner_push ON unseen_owner (push);
