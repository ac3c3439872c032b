-- Dates are ISO text and moments are Unix seconds, unless a comment says otherwise.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Day first: live traffic then lands on a few pages at the end of the tree.
CREATE TABLE days (
    day     INTEGER NOT NULL, -- days from 1970-01-01, in the store's zone
    course  TEXT    NOT NULL,
    student TEXT    NOT NULL,
    format  INTEGER NOT NULL,
    counts  BLOB    NOT NULL,
    entries BLOB    NOT NULL,
    PRIMARY KEY (day, course, student, format)
) STRICT, WITHOUT ROWID;

CREATE TABLE facts (
    course      TEXT    NOT NULL,
    student     TEXT    NOT NULL,
    microsecond INTEGER NOT NULL,
    change      TEXT    NOT NULL,
    assessment  TEXT    NOT NULL,
    mark        REAL    NOT NULL,
    PRIMARY KEY (course, student, microsecond, change, assessment, mark)
) STRICT, WITHOUT ROWID;

CREATE TABLE rejects (
    sequence INTEGER PRIMARY KEY,
    rejected INTEGER NOT NULL,
    place    TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    cause    TEXT    NOT NULL
) STRICT;

CREATE TABLE positions (
    topic       TEXT    NOT NULL,
    partition   INTEGER NOT NULL,
    generation  TEXT    NOT NULL,
    next_offset INTEGER NOT NULL,
    PRIMARY KEY (topic, partition)
) STRICT;

CREATE TABLE courses (
    course       TEXT PRIMARY KEY,
    module       TEXT    NOT NULL,
    first_day    TEXT    NOT NULL,
    last_day     TEXT    NOT NULL,
    title        TEXT,
    aliases      TEXT    NOT NULL, -- a JSON list
    instructors  TEXT    NOT NULL, -- a JSON list
    pass_mark    REAL    NOT NULL,
    is_simulated INTEGER NOT NULL
) STRICT;

CREATE TABLE roster (
    course     TEXT    NOT NULL,
    student    TEXT    NOT NULL,
    is_staff   INTEGER NOT NULL,
    name       TEXT,
    tutor      TEXT,
    aliases    TEXT    NOT NULL, -- a JSON list
    enrolled   TEXT,
    withdrawn  TEXT,
    attributes TEXT    NOT NULL, -- a JSON object
    PRIMARY KEY (course, student)
) STRICT, WITHOUT ROWID;

CREATE TABLE assessments (
    course     TEXT NOT NULL,
    assessment TEXT NOT NULL,
    due        TEXT,
    weight     REAL,
    PRIMARY KEY (course, assessment)
) STRICT, WITHOUT ROWID;

CREATE TABLE marks (
    course     TEXT    NOT NULL,
    student    TEXT    NOT NULL,
    assessment TEXT    NOT NULL,
    submitted  TEXT,
    mark       REAL,
    marked     TEXT,
    due        TEXT,
    is_excused INTEGER NOT NULL,
    PRIMARY KEY (course, student, assessment)
) STRICT, WITHOUT ROWID;

CREATE TABLE outcomes (
    course  TEXT NOT NULL,
    student TEXT NOT NULL,
    mark    REAL,
    result  TEXT,
    PRIMARY KEY (course, student)
) STRICT, WITHOUT ROWID;

CREATE TABLE jobs (
    course       TEXT PRIMARY KEY,
    slot         INTEGER NOT NULL, -- Unix milliseconds
    is_done      INTEGER NOT NULL DEFAULT 0,
    attempts     INTEGER NOT NULL DEFAULT 0,
    claim        INTEGER NOT NULL DEFAULT 0,
    claimed_slot INTEGER,
    leased_until INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The state is that of the last attempt; the other columns are the last good result.
CREATE TABLE results (
    course   TEXT PRIMARY KEY,
    state    TEXT NOT NULL,
    reason   TEXT,
    week     INTEGER,
    analysed INTEGER,
    summary  TEXT, -- JSON
    report   TEXT  -- JSON
) STRICT;

CREATE TABLE flags (
    course  TEXT    NOT NULL,
    week    INTEGER NOT NULL,
    student TEXT    NOT NULL,
    risk    REAL    NOT NULL,
    band    TEXT    NOT NULL,
    change  TEXT,
    reasons TEXT    NOT NULL, -- a JSON list
    PRIMARY KEY (course, week, student)
) STRICT, WITHOUT ROWID;

CREATE TABLE memos (
    digest TEXT PRIMARY KEY,
    used   INTEGER NOT NULL,
    json   TEXT    NOT NULL
) STRICT;

-- AUTOINCREMENT, so that delivering an old message can never delete the one that replaced it.
CREATE TABLE outbox (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    queued   INTEGER NOT NULL,
    owner    TEXT    NOT NULL, -- a course, or a module where the student is empty
    student  TEXT    NOT NULL,
    payload  TEXT,
    UNIQUE (owner, student)
) STRICT;

CREATE INDEX outbox_by_age ON outbox (queued);

CREATE TABLE credentials (
    hash    BLOB PRIMARY KEY,
    expires INTEGER NOT NULL
) STRICT;
