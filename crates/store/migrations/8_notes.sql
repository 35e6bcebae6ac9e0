-- What became of each approved note. Its text is a source in its notebook, or a file in a folder.
CREATE TABLE notes (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    notebook_id BIGINT NOT NULL REFERENCES collections ON DELETE CASCADE,
    -- A note in someone else's notebook outlives its author's account.
    author_id BIGINT REFERENCES users ON DELETE SET NULL,
    request_id BIGINT NOT NULL,
    approval_id BIGINT NOT NULL UNIQUE,
    idempotency_key TEXT NOT NULL,
    file_name TEXT NOT NULL,
    source_id BIGINT REFERENCES sources ON DELETE CASCADE,
    -- committed, uncertain or rejected
    state TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    UNIQUE (author_id, idempotency_key)
);
CREATE INDEX notes_by_notebook ON notes (notebook_id, saved_at);
CREATE INDEX notes_by_source ON notes (source_id);

-- Where a note's private sources were. No key to collections: one that is gone can be read by
-- nobody, and so must go on keeping new members out.
CREATE TABLE note_origins (
    note_id BIGINT NOT NULL REFERENCES notes ON DELETE CASCADE,
    collection_id BIGINT NOT NULL,
    PRIMARY KEY (note_id, collection_id)
);
