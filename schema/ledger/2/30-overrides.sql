-- Whose authority an allowance has.

-- Who first brought a trailer to the server. A copy has a row for each who had a hand in it.
CREATE TABLE trailer_giver (
    id        INTEGER PRIMARY KEY,
    commit_id TEXT NOT NULL,
    text      TEXT NOT NULL,
    giver     TEXT NOT NULL
);
CREATE INDEX trailer_giver_commit ON trailer_giver (commit_id, text);

-- For an allowance that came with a merged change: the push of the branch on which it served.
ALTER TABLE allowance ADD COLUMN branch_push INTEGER REFERENCES push;
CREATE INDEX allowance_branch_push ON allowance (branch_push) WHERE branch_push NOT NULL;
CREATE INDEX allowance_used ON allowance (push) WHERE uses > 0;

-- What the forge was last told about a branch or a pull request. A work list: its rows are replaced.
CREATE TABLE forge_post (
    topic  TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;
