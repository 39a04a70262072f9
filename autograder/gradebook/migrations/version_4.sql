-- LTI 1.3: the LMSs that may sign people in, their courses, and the scores that have reached them.
ALTER TABLE accounts ADD COLUMN lti_user TEXT;
CREATE UNIQUE INDEX accounts_by_lti_user ON accounts (lti_user);

CREATE TABLE lti_keys (
    id INTEGER PRIMARY KEY,
    private_key TEXT NOT NULL,
    public_key TEXT NOT NULL
);
CREATE TABLE lti_invitations (
    hash TEXT PRIMARY KEY,  -- of the token in a registration link
    expires TEXT NOT NULL
);
CREATE TABLE lti_platforms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    platform TEXT NOT NULL,  -- Platform
    UNIQUE (issuer, client_id)
);
CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms ON DELETE CASCADE,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    details TEXT NOT NULL,  -- CourseDetails
    asked_by TEXT NOT NULL,
    is_connected INTEGER NOT NULL DEFAULT 0,
    UNIQUE (platform, deployment, context)
);
CREATE TABLE lti_memberships (
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    user TEXT NOT NULL,
    listed_as TEXT,  -- their role in the course's list of members
    launched_as TEXT,  -- their role at a launch, unless the list has changed for them since
    PRIMARY KEY (course, user)
);
CREATE TABLE lti_line_items (
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    url TEXT NOT NULL,
    assignment TEXT NOT NULL,
    tag TEXT,  -- as the LMS last listed it
    PRIMARY KEY (course, url)
);
CREATE TABLE lti_scores (
    line_item TEXT NOT NULL,  -- its URL, so that this outlasts a course's connection
    user TEXT NOT NULL,
    score TEXT NOT NULL,  -- Score
    PRIMARY KEY (line_item, user)
)
