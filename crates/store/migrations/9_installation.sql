-- One row about this database itself. A backup does not copy these three tables.
CREATE TABLE installation (
    single BIGINT PRIMARY KEY DEFAULT 1 CHECK (single = 1),
    -- Names its folder in the storage.
    id BIGINT NOT NULL,
    -- Whether that folder has been made.
    has_files BIGINT NOT NULL DEFAULT 0,
    key_fingerprint TEXT
);

-- Running backups and restores. While one holds, no file is removed.
CREATE TABLE file_holds (
    id BIGINT PRIMARY KEY,
    ends_at BIGINT NOT NULL
);

-- The revisions and uploads whose files are to go when no hold is left.
CREATE TABLE discarded_files (
    id BIGINT PRIMARY KEY
);
