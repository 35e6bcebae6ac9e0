-- Ids are random 63-bit numbers, and times are milliseconds since 1970.

CREATE TABLE tenants (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE users (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name TEXT NOT NULL
);

CREATE TABLE collections (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL
);
CREATE INDEX collections_by_owner ON collections (owner_id);

-- The one statement of who may read what. Every query on sources goes through it.
CREATE VIEW access AS
SELECT tenant_id, owner_id AS user_id, id AS collection_id, 1 AS may_edit FROM collections;

CREATE TABLE sources (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    collection_id BIGINT NOT NULL REFERENCES collections ON DELETE CASCADE,
    -- What the file is known by in its collection: a full path, an upload's name or a URL.
    file_key TEXT NOT NULL,
    -- The way to an attachment or archive member; empty for the file itself.
    member TEXT NOT NULL,
    -- Null once the file no longer has this member.
    revision_id BIGINT,
    revision_count BIGINT NOT NULL,
    UNIQUE (collection_id, file_key, member)
);
CREATE INDEX sources_by_revision ON sources (revision_id);

CREATE TABLE revisions (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    source_id BIGINT NOT NULL REFERENCES sources ON DELETE CASCADE,
    number BIGINT NOT NULL,
    manifest TEXT NOT NULL,
    review TEXT NOT NULL
);
CREATE INDEX revisions_by_source ON revisions (source_id);

-- Keyed by content, so that a release outlives a new parser and never a change to the file.
CREATE TABLE releases (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    source_id BIGINT NOT NULL REFERENCES sources ON DELETE CASCADE,
    content_hash TEXT NOT NULL,
    terms TEXT NOT NULL,
    PRIMARY KEY (source_id, content_hash)
);

INSERT INTO tenants VALUES (1, 'Default');
INSERT INTO users VALUES (1, 1, 'Command line');
INSERT INTO collections VALUES (1, 1, 1, 'Local files');
