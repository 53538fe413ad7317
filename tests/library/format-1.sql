-- A library of format 1. Never change this file: every release must read it.
PRAGMA application_id = 1769369464;
PRAGMA user_version = 1;
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    speaker TEXT NOT NULL,
    source TEXT,
    source_digest TEXT NOT NULL,
    copy_digest TEXT NOT NULL,
    speech_seconds REAL NOT NULL,
    word_count INTEGER NOT NULL
);
CREATE INDEX recordings_by_speaker ON recordings (speaker);
CREATE TABLE audio (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    start INTEGER NOT NULL,
    samples BLOB NOT NULL,
    PRIMARY KEY (recording, start)
);
CREATE TABLE transcripts (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    kind TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE TABLE analyses (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    front_end TEXT NOT NULL,
    arrays BLOB NOT NULL
);
CREATE TABLE profiles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    speaker TEXT NOT NULL,
    model TEXT NOT NULL,
    arrays BLOB NOT NULL,
    UNIQUE (speaker, model)
);
CREATE INDEX profiles_by_model ON profiles (model, id, speaker);
CREATE TABLE sketches (
    profile INTEGER PRIMARY KEY REFERENCES profiles ON DELETE CASCADE,
    layout TEXT NOT NULL,
    record BLOB NOT NULL
);
