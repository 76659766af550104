-- Times are Unix milliseconds.

CREATE TABLE sources (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;

-- A source's cookies and web storage, encrypted with a key that is not in this file.
CREATE TABLE jars (
    source_id INTEGER PRIMARY KEY REFERENCES sources,
    sealed    BLOB NOT NULL
) STRICT;

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id   INTEGER NOT NULL REFERENCES sources,
    start_urls  TEXT NOT NULL,            -- one a line, sorted
    site        TEXT NOT NULL DEFAULT '', -- the roots under which links are followed, one a line
    started_at  INTEGER NOT NULL,
    finished_at INTEGER                   -- NULL while running, and after an interruption
) STRICT;

-- The frontier and the index log. A row outlives its run, and the next run to meet the URL takes it over.
CREATE TABLE urls (
    id         INTEGER PRIMARY KEY,
    source_id  INTEGER NOT NULL REFERENCES sources,
    url        TEXT NOT NULL,
    -- Part of the key, because a guessed sitemap may redirect to a page, which must still be crawled as one.
    sitemap    INTEGER NOT NULL,
    origin     TEXT NOT NULL,

    run_id     INTEGER NOT NULL REFERENCES runs,
    role       TEXT NOT NULL,
    found_on   TEXT NOT NULL,
    redirects  TEXT NOT NULL,              -- the URLs that redirected here, in order, one a line
    attempts   INTEGER NOT NULL DEFAULT 0, -- failed ones, in this run
    due_at     INTEGER,                    -- NULL unless queued

    -- The latest visit, which for a queued URL may belong to an earlier run.
    outcome    TEXT NOT NULL DEFAULT '',
    status     INTEGER NOT NULL DEFAULT 0,
    reason     TEXT NOT NULL DEFAULT '',
    rendered   INTEGER NOT NULL DEFAULT 0,
    visited_at INTEGER,

    UNIQUE (source_id, url, sitemap)
) STRICT;

CREATE INDEX urls_queue ON urls (run_id, origin, role <> 'start', due_at) WHERE due_at IS NOT NULL;

-- The long columns come last, so that reading the others touches no overflow page.
CREATE TABLE documents (
    id          INTEGER PRIMARY KEY,
    source_id   INTEGER NOT NULL REFERENCES sources,
    url         TEXT NOT NULL,
    hash        BLOB NOT NULL,
    partial     INTEGER NOT NULL,
    indexed_at  INTEGER NOT NULL,
    language    TEXT NOT NULL,
    title       TEXT NOT NULL,
    description TEXT NOT NULL,
    headings    TEXT NOT NULL, -- JSON
    text        TEXT NOT NULL,

    UNIQUE (source_id, url)
) STRICT;

-- The rowid is the document's id. The columns receive analysed terms, which the ascii tokeniser only splits at spaces.
CREATE VIRTUAL TABLE terms USING fts5 (
    title, headings, description, text,
    content = '', contentless_delete = 1, tokenize = 'ascii'
);

-- One row: the version of the analyser that filled terms.
CREATE TABLE analyzer (version INTEGER NOT NULL) STRICT;
INSERT INTO analyzer VALUES (0);
