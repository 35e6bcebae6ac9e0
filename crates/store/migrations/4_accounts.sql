-- Who an OpenID Connect provider says that someone is.
CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE tokens (
    id BIGINT PRIMARY KEY,
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL,
    -- The access and refresh tokens of one sign-in share this. An API token is its own session.
    session_id BIGINT NOT NULL,
    secret_hash TEXT NOT NULL,
    name TEXT NOT NULL,
    powers TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    spent BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX tokens_by_user ON tokens (user_id);
CREATE INDEX tokens_by_session ON tokens (session_id);

CREATE TABLE invitations (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    secret_hash TEXT NOT NULL,
    -- Null only in the link that makes the first operator, which any address may use.
    email TEXT,
    operator BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- Attempts and usage, counted where every replica sees them.
CREATE TABLE counters (
    name TEXT NOT NULL,
    ends_at BIGINT NOT NULL,
    count BIGINT NOT NULL,
    PRIMARY KEY (name, ends_at)
);

CREATE TABLE uploads (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants,
    owner_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    collection_id BIGINT NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    sealed_password BLOB,
    stage TEXT NOT NULL,
    cause TEXT,
    source_id BIGINT REFERENCES sources ON DELETE CASCADE,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- A worker holds the upload until then, and must renew its hold to keep it.
    held_until BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE INDEX uploads_by_collection ON uploads (collection_id, name);
CREATE INDEX uploads_by_source ON uploads (source_id);
CREATE INDEX uploads_by_stage ON uploads (stage, owner_id, created_at);
