-- The report that a case is shown under, such as a raid's. NULL if it is a report of its own.
ALTER TABLE cases ADD COLUMN parent INTEGER;
-- Zero for a ban with no end.
ALTER TABLE cases ADD COLUMN banned_until REAL NOT NULL DEFAULT 0;
-- When the lockdown that this report began ends or ended. Zero if it began none.
ALTER TABLE cases ADD COLUMN locked_until REAL NOT NULL DEFAULT 0;
-- A hash of a marked text, so that its exact copies are still known after its sender's /forget.
ALTER TABLE cases ADD COLUMN digest TEXT;
ALTER TABLE cases RENAME COLUMN firm TO counts_towards_ban;
CREATE INDEX cases_by_parent ON cases (parent) WHERE parent NOTNULL;
CREATE INDEX cases_marked ON cases (platform, chat, id) WHERE mark NOTNULL;
CREATE INDEX cases_locked ON cases (platform, chat, id) WHERE locked_until > 0;
CREATE INDEX cases_banned ON cases (platform, banned_until) WHERE banned;

-- Members who joined lately. No names.
CREATE TABLE newcomers (
    platform TEXT NOT NULL,
    chat INTEGER NOT NULL,
    user INTEGER NOT NULL,
    joined REAL NOT NULL,
    -- How many of their first messages have passed.
    messages INTEGER NOT NULL,
    -- Whether they have yet to press the join check's button.
    unverified INTEGER NOT NULL,
    PRIMARY KEY (platform, chat, user)
);
CREATE INDEX newcomers_by_time ON newcomers (platform, chat, joined);

-- English words now have three treatments, not two.
UPDATE chats SET preferences = json_set(
    json_remove(preferences, '$.keep_english'),
    '$.english',
    CASE WHEN json_extract(preferences, '$.keep_english') THEN 'keep' ELSE 'translate' END
) WHERE json_type(preferences, '$.keep_english') NOTNULL
