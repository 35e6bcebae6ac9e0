-- What operators have set in the running server. The highest number holds.
CREATE TABLE settings_versions (
    number BIGINT PRIMARY KEY,
    changed_by BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    body TEXT NOT NULL
);

-- Ids and our own codes only. No keys to other tables: an event outlives what it is about.
CREATE TABLE audit_events (
    id BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    request_id BIGINT NOT NULL,
    tenant_id BIGINT,
    user_id BIGINT,
    kind TEXT NOT NULL,
    policy TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX audit_events_by_time ON audit_events (at);
CREATE INDEX audit_events_by_request ON audit_events (request_id);

-- What a request sent to a model, encrypted, where an operator has asked to keep that.
CREATE TABLE kept_prompts (
    request_id BIGINT PRIMARY KEY,
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    sealed BLOB NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE kept_prompt_origins (
    request_id BIGINT NOT NULL REFERENCES kept_prompts ON DELETE CASCADE,
    revision_id BIGINT NOT NULL,
    PRIMARY KEY (revision_id, request_id)
);
