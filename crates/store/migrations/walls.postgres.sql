-- Row-level security: a second wall between tenants, behind each query's own filter.
-- It runs after the migrations, and walls every table that has no wall yet. A table is walled by
-- its tenant, or else by a row that it belongs to. One with neither must be named as common.
--
-- `lazaret.tenant` is a tenant's id, or 0 for work on the whole installation. A connection that
-- has not set it can read nothing.
DO $$
DECLARE
    common CONSTANT text[] := ARRAY['_sqlx_migrations', 'counters', 'discarded_files', 'file_holds',
                                    'installation', 'plans', 'settings_versions'];
    reach CONSTANT text := '(SELECT current_setting(''lazaret.tenant'')::bigint)';
    bare record;
    wall text;
BEGIN
    FOR bare IN
        SELECT oid, relname FROM pg_class
        WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p')
          AND relowner = current_user::regrole AND NOT relrowsecurity AND relname <> ALL (common)
    LOOP
        IF bare.relname = 'tenants' THEN
            wall := reach || ' IN (id, 0)';
        ELSIF EXISTS (SELECT FROM pg_attribute WHERE attrelid = bare.oid AND attname = 'tenant_id') THEN
            wall := reach || ' IN (tenant_id, 0)';
        ELSE
            SELECT format('EXISTS (SELECT FROM %s parent WHERE parent.%I = %I.%I)',
                          link.confrelid::regclass, theirs.attname, bare.relname, ours.attname)
            INTO wall FROM pg_constraint link
            JOIN pg_attribute ours ON ours.attrelid = link.conrelid AND ours.attnum = link.conkey[1]
            JOIN pg_attribute theirs ON theirs.attrelid = link.confrelid AND theirs.attnum = link.confkey[1]
            WHERE link.conrelid = bare.oid AND link.contype = 'f' AND ours.attnotnull
              AND link.confrelid::regclass::text <> ALL (common)
            ORDER BY ours.attnum LIMIT 1;
        END IF;
        IF wall IS NULL THEN
            RAISE 'the table % belongs to no tenant, and is not named as common', bare.relname;
        END IF;
        EXECUTE format('CREATE POLICY tenant_wall ON %I USING (%s)', bare.relname, wall);
        -- FORCE, because a table's owner is otherwise let past.
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', bare.relname);
    END LOOP;
END $$;
