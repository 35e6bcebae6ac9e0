-- What each user has cleared from their inbox.
CREATE TABLE dismissals (
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    revision_id BIGINT NOT NULL REFERENCES revisions ON DELETE CASCADE,
    topic TEXT NOT NULL,
    PRIMARY KEY (user_id, revision_id, topic)
);
CREATE INDEX dismissals_by_revision ON dismissals (revision_id);
