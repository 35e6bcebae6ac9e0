-- Each present revision has one index, of its own words and vectors alone. A search reads those in
-- its scope, and erasing a source deletes its rows and rewrites no other.

CREATE TABLE indexes (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL,
    collection_id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL UNIQUE REFERENCES revisions ON DELETE CASCADE,
    -- Changes with anything that is known of the source, so that a copy in memory can be checked.
    stamp BIGINT NOT NULL
);
CREATE INDEX indexes_by_collection ON indexes (collection_id, revision_id, id, stamp);

CREATE TABLE passages (
    tenant_id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL REFERENCES revisions ON DELETE CASCADE,
    ordinal BIGINT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (revision_id, ordinal)
);

CREATE TABLE postings (
    index_id BIGINT PRIMARY KEY REFERENCES indexes ON DELETE CASCADE,
    tenant_id BIGINT NOT NULL,
    contents BLOB NOT NULL,
    words BLOB NOT NULL
);

CREATE TABLE vectors (
    tenant_id BIGINT NOT NULL,
    index_id BIGINT NOT NULL REFERENCES indexes ON DELETE CASCADE,
    embedder BIGINT NOT NULL,
    ordinal BIGINT NOT NULL,
    -- A signed byte a dimension.
    vector BLOB NOT NULL,
    PRIMARY KEY (index_id, embedder, ordinal)
);

-- The same vectors at two bits a dimension, many to a row.
CREATE TABLE sketches (
    tenant_id BIGINT NOT NULL,
    index_id BIGINT NOT NULL REFERENCES indexes ON DELETE CASCADE,
    embedder BIGINT NOT NULL,
    ordinals BLOB NOT NULL,
    codes BLOB NOT NULL
);
CREATE INDEX sketches_by_index ON sketches (index_id, embedder);

CREATE TRIGGER source_changed AFTER UPDATE ON sources BEGIN
    UPDATE indexes SET stamp = random() WHERE revision_id = new.revision_id;
END;
CREATE TRIGGER revision_changed AFTER UPDATE ON revisions BEGIN
    UPDATE indexes SET stamp = random() WHERE revision_id = new.id;
END;
CREATE TRIGGER collection_changed AFTER UPDATE ON collections BEGIN
    UPDATE indexes SET stamp = random() WHERE collection_id = new.id;
END;
