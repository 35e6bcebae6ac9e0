-- The tables of 2_index.sqlite.sql, with vectors that pgvector can compare.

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
    content BYTEA NOT NULL,
    PRIMARY KEY (revision_id, ordinal)
);

CREATE TABLE postings (
    index_id BIGINT PRIMARY KEY REFERENCES indexes ON DELETE CASCADE,
    tenant_id BIGINT NOT NULL,
    contents BYTEA NOT NULL,
    words BYTEA NOT NULL
);
-- It hardly compresses, and trying would slow intake.
ALTER TABLE postings ALTER words SET STORAGE EXTERNAL;

CREATE TABLE vectors (
    tenant_id BIGINT NOT NULL,
    index_id BIGINT NOT NULL REFERENCES indexes ON DELETE CASCADE,
    embedder BIGINT NOT NULL,
    ordinal BIGINT NOT NULL,
    -- Whole numbers from -127 to 127, which a halfvec holds exactly.
    vector HALFVEC NOT NULL,
    PRIMARY KEY (index_id, embedder, ordinal)
);

-- The same vectors at two bits a dimension, many to a row.
CREATE TABLE sketches (
    tenant_id BIGINT NOT NULL,
    index_id BIGINT NOT NULL REFERENCES indexes ON DELETE CASCADE,
    embedder BIGINT NOT NULL,
    ordinals BYTEA NOT NULL,
    codes BYTEA NOT NULL
);
CREATE INDEX sketches_by_index ON sketches (index_id, embedder);

CREATE FUNCTION restamp() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    fresh CONSTANT bigint := random() * 2 ^ 62;
BEGIN
    CASE TG_TABLE_NAME
        WHEN 'sources' THEN UPDATE indexes SET stamp = fresh WHERE revision_id = new.revision_id;
        WHEN 'revisions' THEN UPDATE indexes SET stamp = fresh WHERE revision_id = new.id;
        WHEN 'collections' THEN UPDATE indexes SET stamp = fresh WHERE collection_id = new.id;
    END CASE;
    RETURN NULL;
END $$;
CREATE TRIGGER source_changed AFTER UPDATE ON sources FOR EACH ROW EXECUTE FUNCTION restamp();
CREATE TRIGGER revision_changed AFTER UPDATE ON revisions FOR EACH ROW EXECUTE FUNCTION restamp();
CREATE TRIGGER collection_changed AFTER UPDATE ON collections FOR EACH ROW EXECUTE FUNCTION restamp();
