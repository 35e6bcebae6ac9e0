-- Ids are random 63-bit numbers, and times are milliseconds since 1970.

CREATE TABLE tenants (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- Daily caps. Null is no cap.
CREATE TABLE plans (
    name TEXT PRIMARY KEY,
    questions BIGINT,
    uploads BIGINT,
    images BIGINT,
    tokens BIGINT
);

CREATE TABLE users (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    -- Null for the command line's user, who cannot sign in.
    email TEXT UNIQUE,
    password_hash TEXT,
    operator BIGINT NOT NULL DEFAULT 0,
    suspended BIGINT NOT NULL DEFAULT 0,
    plan TEXT REFERENCES plans ON DELETE SET NULL,
    -- A JSON list of words that never go into this user's web queries.
    private_names TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE collections (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    local_model_only BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX collections_by_owner ON collections (owner_id);

CREATE TABLE members (
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    collection_id BIGINT NOT NULL REFERENCES collections ON DELETE CASCADE,
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    may_edit BIGINT NOT NULL,
    PRIMARY KEY (collection_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

-- The one statement of who may read what. Every query on sources goes through it.
CREATE VIEW access AS
SELECT c.tenant_id, u.id AS user_id, c.id AS collection_id, CAST(1 AS BIGINT) AS may_edit
FROM collections c JOIN users u ON u.id = c.owner_id WHERE u.suspended = 0
UNION ALL
SELECT m.tenant_id, u.id, m.collection_id, m.may_edit
FROM members m JOIN users u ON u.id = m.user_id WHERE u.suspended = 0;

CREATE TABLE sources (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    collection_id BIGINT NOT NULL REFERENCES collections ON DELETE CASCADE,
    -- What the file is known by in its collection: a full path, an upload's name or a URL.
    file_key TEXT NOT NULL,
    -- The way to an attachment or archive member; empty for the file itself.
    member TEXT NOT NULL,
    -- Null once the file no longer has this member.
    revision_id BIGINT,
    revision_count BIGINT NOT NULL,
    -- How an editor says to read the dates and numbers that its tables leave open.
    conventions TEXT NOT NULL,
    file_digest TEXT NOT NULL,
    member_digest TEXT NOT NULL,
    UNIQUE (collection_id, file_digest, member_digest)
);
CREATE INDEX sources_by_owner ON sources (owner_id);
CREATE INDEX sources_by_revision ON sources (revision_id);

CREATE TABLE revisions (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    source_id BIGINT NOT NULL REFERENCES sources ON DELETE CASCADE,
    number BIGINT NOT NULL,
    manifest TEXT NOT NULL,
    review TEXT NOT NULL
);
CREATE INDEX revisions_by_source ON revisions (source_id);

-- Keyed by content, so that a release outlives a new parser and never a change to the file.
CREATE TABLE releases (
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    source_id BIGINT NOT NULL REFERENCES sources ON DELETE CASCADE,
    content_hash TEXT NOT NULL,
    terms TEXT NOT NULL,
    PRIMARY KEY (source_id, content_hash)
);

INSERT INTO tenants VALUES (1, 'Default');
INSERT INTO users (id, tenant_id, name) VALUES (1, 1, 'Command line');
INSERT INTO collections (id, tenant_id, owner_id, name, kind) VALUES (1, 1, 1, 'Local files', 'files');
