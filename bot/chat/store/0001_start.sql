-- Ids are the platform's own, so every key starts with the platform. Times are Unix seconds.

CREATE TABLE chats (
    platform TEXT NOT NULL,
    chat INTEGER NOT NULL,
    -- JSON, holding only what an admin has changed.
    preferences TEXT NOT NULL,
    PRIMARY KEY (platform, chat)
);

-- The glossary and the word and link lists.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    chat INTEGER NOT NULL,
    list TEXT NOT NULL,
    words TEXT NOT NULL,
    meaning TEXT,
    -- Who taught it, and who first wrote the words. A group's rules have neither.
    teacher INTEGER,
    author INTEGER,
    UNIQUE (platform, chat, list, words)
);

CREATE TABLE opt_ins (
    platform TEXT NOT NULL,
    chat INTEGER NOT NULL,
    user INTEGER NOT NULL,
    PRIMARY KEY (platform, chat, user)
);

-- Which of the bot's messages answer which, so that an edit can be followed. No text.
CREATE TABLE answers (
    platform TEXT NOT NULL,
    chat INTEGER NOT NULL,
    request INTEGER NOT NULL,
    source INTEGER NOT NULL,
    command TEXT NOT NULL,
    messages TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (platform, chat, request)
);
CREATE INDEX answers_by_source ON answers (platform, chat, source);

CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    teacher INTEGER NOT NULL,
    author INTEGER NOT NULL,
    romanized TEXT NOT NULL,
    translated TEXT NOT NULL,
    approved INTEGER NOT NULL DEFAULT 0,
    time REAL NOT NULL,
    UNIQUE (platform, teacher, romanized, translated)
);

CREATE TABLE cases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    chat INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    message INTEGER,
    user INTEGER NOT NULL,
    rule TEXT NOT NULL,
    score REAL,
    time REAL NOT NULL,
    -- JSON: what became of each step.
    outcomes TEXT NOT NULL,
    strike_until REAL NOT NULL,
    -- Whether the strike rests on more than a model's score.
    firm INTEGER NOT NULL,
    muted_until REAL NOT NULL,
    banned INTEGER NOT NULL,
    -- The admin who acted, or the member who reported.
    actor INTEGER,
    -- These five are erased on request and on expiry.
    name TEXT,
    actor_name TEXT,
    text TEXT,
    reason TEXT,
    mark TEXT
);
CREATE INDEX cases_by_chat ON cases (platform, chat, id);
CREATE INDEX cases_by_user ON cases (platform, user, chat);
CREATE INDEX cases_by_message ON cases (platform, chat, message);
