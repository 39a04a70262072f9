CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    digest TEXT NOT NULL,
    first_seen TEXT NOT NULL,
    last_seen TEXT,  -- these three are set by each run of `grade` that finishes
    fingerprint TEXT REFERENCES rubrics,
    edition TEXT,
    UNIQUE (assignment, student, digest)
);
CREATE TABLE origins (
    attempt INTEGER NOT NULL REFERENCES attempts,
    time TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (attempt, time)
);
CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE files (
    attempt INTEGER NOT NULL REFERENCES attempts,
    path TEXT NOT NULL,
    digest TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (attempt, path)
);
CREATE TABLE rubrics (fingerprint TEXT PRIMARY KEY, rubric TEXT NOT NULL);
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    fingerprint TEXT NOT NULL REFERENCES rubrics,
    graded TEXT NOT NULL,
    status TEXT NOT NULL,
    result TEXT NOT NULL
);
CREATE INDEX results_by_attempt ON results (attempt, fingerprint);
CREATE TABLE marks (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    question TEXT NOT NULL,
    points REAL NOT NULL,
    comment TEXT NOT NULL,
    marker TEXT NOT NULL,
    marked TEXT NOT NULL
)
