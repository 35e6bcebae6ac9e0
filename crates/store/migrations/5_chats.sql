CREATE TABLE chats (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    -- Holds the files attached to this chat. The two go together.
    attachments_id BIGINT NOT NULL REFERENCES collections ON DELETE CASCADE,
    title TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- Only holds the pasted text of an unsaved message while that is answered.
    scratch BIGINT NOT NULL
);
CREATE INDEX chats_by_owner ON chats (owner_id, updated_at);
CREATE INDEX chats_by_attachments ON chats (attachments_id);

-- A question and its answer.
CREATE TABLE messages (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    chat_id BIGINT NOT NULL REFERENCES chats ON DELETE CASCADE,
    position BIGINT NOT NULL,
    question TEXT NOT NULL,
    -- As the API shows it. Null once a source that it quotes is deleted.
    answer TEXT,
    -- What later turns are told of the answer.
    recollection TEXT NOT NULL,
    -- Stands for this message and all before it, once a long chat is compacted.
    summary TEXT,
    created_at BIGINT NOT NULL,
    -- All of the question that the web lane was let know, if it was on.
    cleared TEXT,
    UNIQUE (chat_id, position)
);

-- No key to revisions: a row must outlive its revision, to show that the text has lost its source.
CREATE TABLE message_origins (
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    message_id BIGINT NOT NULL REFERENCES messages ON DELETE CASCADE,
    part TEXT NOT NULL,
    revision_id BIGINT NOT NULL,
    PRIMARY KEY (message_id, part, revision_id)
);
CREATE INDEX message_origins_by_revision ON message_origins (revision_id);

-- What a user asked to keep, in their own words.
CREATE TABLE memories (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX memories_by_owner ON memories (owner_id);
