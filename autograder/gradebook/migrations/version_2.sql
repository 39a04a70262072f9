CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    kind TEXT NOT NULL,
    student TEXT NOT NULL,
    digest TEXT NOT NULL,
    question TEXT NOT NULL,
    points REAL NOT NULL,
    comment TEXT NOT NULL,
    reason TEXT NOT NULL,
    marker TEXT NOT NULL,
    made TEXT NOT NULL,
    tested REAL,
    until TEXT,
    withdrawn INTEGER NOT NULL
);
CREATE INDEX decisions_by_assignment ON decisions (assignment, id);
INSERT INTO decisions
    SELECT marks.id, assignment, 'mark', student, digest, question, points, comment, '',
        marker, marked, NULL, NULL, 0
    FROM marks JOIN attempts ON attempts.id = attempt;
DROP TABLE marks;
CREATE TABLE accounts (
    student TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    link TEXT UNIQUE  -- the hash of its token, or null if it is revoked
);
CREATE TABLE uploads (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    digest TEXT NOT NULL,
    number INTEGER NOT NULL,
    filename TEXT NOT NULL,
    received TEXT NOT NULL,
    checks TEXT,
    PRIMARY KEY (assignment, student, number)
)
