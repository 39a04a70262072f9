-- The tables of today's gradebook. A column of JSON names the class that it holds.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    actor TEXT NOT NULL,
    assignment TEXT NOT NULL,  -- empty for one that is about the whole course
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    reason TEXT NOT NULL,
    undoes INTEGER REFERENCES events,
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX events_by_assignment ON events (assignment, kind);

CREATE TABLE identities (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    assignment TEXT NOT NULL,
    sender TEXT,  -- its label, unless it is a row of a roster
    account INTEGER REFERENCES identities,
    identity TEXT NOT NULL,  -- Identity
    UNIQUE (assignment, sender)
);
CREATE INDEX identities_by_account ON identities (account);
CREATE TABLE repeated_rows (
    event INTEGER NOT NULL REFERENCES events,  -- a roster, which had this row of an earlier one
    identity INTEGER NOT NULL REFERENCES identities
);
CREATE TABLE pins (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    identity INTEGER NOT NULL REFERENCES identities,
    owners TEXT NOT NULL  -- a list of identities
);
CREATE TABLE drops (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    identity INTEGER NOT NULL REFERENCES identities,
    is_dropped INTEGER NOT NULL
);
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    role TEXT NOT NULL,
    identity INTEGER UNIQUE REFERENCES identities,  -- for a student
    name TEXT UNIQUE COLLATE NOCASE,  -- for staff
    link TEXT UNIQUE,  -- the hash of its token, or null if it is revoked
    is_spent INTEGER NOT NULL DEFAULT 0,
    password TEXT
);
CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    expires TEXT NOT NULL
);
-- These two hold what the identities, pins and drops were last resolved to.
CREATE TABLE people (
    id INTEGER PRIMARY KEY REFERENCES identities,
    event INTEGER NOT NULL REFERENCES events,
    student TEXT NOT NULL UNIQUE,
    enrolment TEXT NOT NULL,
    is_dropped INTEGER NOT NULL,
    candidates TEXT NOT NULL  -- a list of people
);
CREATE TABLE owners (
    identity INTEGER NOT NULL REFERENCES identities,
    person INTEGER NOT NULL REFERENCES people,
    is_pinned INTEGER NOT NULL,
    is_by_name INTEGER NOT NULL,
    PRIMARY KEY (identity, person)
);
CREATE INDEX owners_by_person ON owners (person);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    assignment_hash TEXT NOT NULL,
    environment TEXT NOT NULL,
    scheme TEXT NOT NULL  -- PointScheme
);
CREATE TABLE assignments (
    name TEXT PRIMARY KEY,
    policy TEXT,  -- Policy
    version INTEGER REFERENCES versions,
    lateness_revision INTEGER REFERENCES grades,  -- the last to change anybody's days late
    caught_up_with TEXT,  -- the people, and the lateness in earlier assignments, that its grades reflect
    shared_files TEXT  -- for an otter zip: whether students have each file
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    sender TEXT NOT NULL,
    digest TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    flaw TEXT,  -- Result, if it could not even be unpacked
    variant INTEGER NOT NULL DEFAULT 0,
    result INTEGER REFERENCES results,
    UNIQUE (assignment, sender, digest)
);
CREATE TABLE files (
    submission INTEGER NOT NULL REFERENCES submissions,
    path TEXT NOT NULL,
    digest TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (submission, path)
);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    sender INTEGER NOT NULL REFERENCES identities,
    submission INTEGER NOT NULL REFERENCES submissions,
    received TEXT NOT NULL,
    source TEXT NOT NULL  -- SubmissionSource
);
CREATE INDEX attempts_by_sender ON attempts (sender);
CREATE TABLE uploads (
    attempt INTEGER PRIMARY KEY REFERENCES attempts,
    filename TEXT NOT NULL,
    checks TEXT  -- Result
);
CREATE INDEX uploads_unchecked ON uploads (attempt) WHERE checks IS NULL;
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions,
    version INTEGER NOT NULL REFERENCES versions,
    cache_key TEXT NOT NULL,
    graded TEXT NOT NULL,
    status TEXT NOT NULL,
    result TEXT NOT NULL  -- Result
);
CREATE INDEX results_by_submission ON results (submission);
CREATE TABLE queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    submission INTEGER NOT NULL UNIQUE REFERENCES submissions,
    event INTEGER NOT NULL REFERENCES events,
    seconds REAL,
    is_forced INTEGER NOT NULL
);

CREATE TABLE adjustments (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    assignment TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    adjustment TEXT NOT NULL  -- Adjustment
);
CREATE INDEX adjustments_by_identity ON adjustments (identity, assignment);
CREATE TABLE rubric_items (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    question TEXT NOT NULL,
    master_points REAL,  -- these two if it came from the solution, as that last had it
    master_text TEXT
);
CREATE TABLE rubric_edits (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    item INTEGER NOT NULL REFERENCES rubric_items,
    points REAL NOT NULL,
    text TEXT NOT NULL,
    is_removed INTEGER NOT NULL
);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    identity INTEGER NOT NULL REFERENCES identities,
    question TEXT NOT NULL,
    message TEXT NOT NULL,
    answer_event INTEGER REFERENCES events,
    answer TEXT
);
CREATE TABLE grades (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    assignment TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    previous INTEGER REFERENCES grades,
    grade TEXT  -- GradeRecord, or null where the event took the grade away
);
CREATE INDEX grades_by_event ON grades (assignment, event);
CREATE TABLE current_grades (
    assignment TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    grade INTEGER NOT NULL REFERENCES grades,
    published INTEGER REFERENCES grades,
    days_late INTEGER NOT NULL,  -- that cost points or slip days
    PRIMARY KEY (assignment, identity)
);
CREATE TABLE report_folders (
    assignment TEXT NOT NULL,
    folder TEXT NOT NULL,  -- empty for every folder
    sender INTEGER NOT NULL REFERENCES identities,
    PRIMARY KEY (assignment, folder, sender)
)
