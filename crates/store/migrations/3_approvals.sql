-- What a model proposed, and what its user said to it.
CREATE TABLE approvals (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL,
    -- Null once it can no longer be carried out. The rest stays as a record.
    action TEXT,
    fingerprint TEXT NOT NULL,
    -- pending, approved, denied or used
    state TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    reviewer_id BIGINT REFERENCES users ON DELETE CASCADE,
    reviewed_at BIGINT
);
CREATE INDEX open_approvals ON approvals (expires_at) WHERE action IS NOT NULL;

-- The revisions that the model had seen.
CREATE TABLE approval_origins (
    approval_id BIGINT NOT NULL REFERENCES approvals ON DELETE CASCADE,
    revision_id BIGINT NOT NULL,
    PRIMARY KEY (approval_id, revision_id)
);
