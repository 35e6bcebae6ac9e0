CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant_id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL REFERENCES revisions ON DELETE CASCADE,
    ordinal BIGINT NOT NULL,
    -- Stemmed words with spaces between. The engine makes them, so every database splits alike.
    terms TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX passages_by_revision ON passages (revision_id, ordinal);

CREATE VIRTUAL TABLE words USING fts5(terms, content = passages, content_rowid = id, tokenize = ascii);

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO words (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO words (words, rowid, terms) VALUES ('delete', old.id, old.terms);
END;

-- Each place where a term stands. Ranking is done on these, within one request's sources.
CREATE VIRTUAL TABLE word_instances USING fts5vocab(words, instance);

CREATE TABLE indexes (
    id BIGINT PRIMARY KEY,
    tenant_id BIGINT NOT NULL,
    revision_id BIGINT NOT NULL UNIQUE REFERENCES revisions ON DELETE CASCADE,
    contents BLOB NOT NULL
);

CREATE TABLE vectors (
    tenant_id BIGINT NOT NULL,
    index_id BIGINT NOT NULL REFERENCES indexes ON DELETE CASCADE,
    embedder TEXT NOT NULL,
    -- Which passages these are, and their vectors one after another, a byte a dimension.
    ordinals BLOB NOT NULL,
    pack BLOB NOT NULL
);
CREATE INDEX vectors_by_index ON vectors (index_id, embedder);
