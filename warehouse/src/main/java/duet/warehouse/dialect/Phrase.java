package duet.warehouse.dialect;

import static duet.warehouse.dialect.Servers.CLOUDBERRY;
import static duet.warehouse.dialect.Servers.GREENPLUM;
import static duet.warehouse.dialect.Servers.GREENPLUM_6;
import static duet.warehouse.dialect.Servers.GREENPLUM_SINCE_7;
import static duet.warehouse.dialect.Servers.POSTGRESQL;
import static duet.warehouse.dialect.Servers.SINCE_12;
import static duet.warehouse.dialect.Servers.SINCE_13;
import static duet.warehouse.dialect.Servers.SINCE_14;
import static duet.warehouse.dialect.Servers.SINCE_15;

/**
 * SQL that some servers need in one form and the others in another, or not at all. A session does not send an empty
 * statement, and an empty query has no rows. Phrases about a relation call its row of pg_class c.
 */
public enum Phrase {
    // Nodes
    /** The coordinator, the segments and their mirrors. */
    NODES(GREENPLUM, "select content, hostname, port, role, status from gp_segment_configuration order by content"),
    SEGMENT_COUNT(GREENPLUM, "select count(distinct content) - 1 from gp_segment_configuration"),
    SEGMENT_ID(GREENPLUM, "gp_segment_id", "0"),
    /** What all processes of a session share in pg_stat_activity. */
    SESSION_ID(GREENPLUM, "sess_id", "pid"),
    /** A catalog as the nodes that store rows have it. */
    ON_STORAGE_NODES(GREENPLUM, "gp_dist_random('%s')", "%s"),
    /** The end of a select list, which sends the query to every segment. */
    REACH_SEGMENTS(GREENPLUM, ", count(*) from gp_dist_random('gp_id')"),
    /** Of the row l of pg_locks. A segment's process can have the pid of any session, since it runs on another host. */
    IS_COORDINATORS_LOCK(GREENPLUM, "l.gp_segment_id = -1", "true"),
    /** Takes a part's number and aggregates with their FROM. Grouping by a constant would cost a hash look-up for each row. */
    SUMS_BY_SEGMENT(
            GREENPLUM,
            "select part, segment, %2$s group by part, segment",
            "select %d as part, 0 as segment, %s having count(*) > 0"),
    DISTRIBUTED(GREENPLUM, " distributed %s"),
    /** Takes at once, or not at all, the lock that a DELETE of this table would wait for. */
    EXCLUSIVELY(GREENPLUM, "lock %s in exclusive mode nowait;"),
    AVOID_LEGACY_DEFAULTS(GREENPLUM, "set local gp_use_legacy_hashops = off; set local default_with_oids = off"),
    ALLOW_CATALOG_WRITES(GREENPLUM, "set local allow_system_table_mods = %s; "),
    /**
     * Takes an update of the catalog, the same as a function's body, and the calls of that function. A plain SELECT from
     * the driver would run in segment processes that may only read.
     */
    PATCH(GREENPLUM, """
            create function pg_temp.duet_patch() returns void language plpgsql
            set allow_system_table_mods = on set allow_segment_dml = on as %2$s;
            do $$ begin %3$s end $$;
            drop function pg_temp.duet_patch()""", "%s"),

    // The server and its sessions
    /** Its identifier and timeline. */
    HISTORY(
            GREENPLUM_6,
            "pg_read_binary_file('global/pg_control', 0, 8)::text || substr(pg_xlogfile_name(pg_current_xlog_location()), 1, 8)",
            "(pg_control_system()).system_identifier::text || substr(pg_walfile_name(pg_current_wal_lsn()), 1, 8)"),
    /** The lines of its files that set the time zone and the date style. The last for each counts. */
    TIME_SETTINGS(
            GREENPLUM_6,
            """
            select lower(line[1]), trim(line[2])
            from regexp_matches(pg_read_file('postgresql.conf') || pg_read_file('postgresql.auto.conf'),
                '^ *(timezone|datestyle)[ =]+''?([^''#]*)', 'gin') line""",
            "select lower(name), setting from pg_file_settings where lower(name) in ('timezone', 'datestyle') order by seqno"),
    /** The limits that a new resource group must name. */
    SMALL_RESOURCE_GROUP(GREENPLUM_6, "cpu_rate_limit = 10, memory_limit = 10", "cpu_max_percent = 20"),
    /** The numbers and names of a resource group's limits. Where releases have renamed one, the grammar tells which name holds. */
    GROUP_LIMITS(GREENPLUM_6, """
            values (1, 'concurrency'), (2, 'cpu_rate_limit'), (3, 'memory_limit'), (4, 'memory_shared_quota'),
                (5, 'memory_spill_ratio'), (6, 'memory_auditor'), (7, 'cpuset')""", """
            select distinct on (number) * from (values (1, 'concurrency'), (2, 'cpu_max_percent'), (2, 'cpu_hard_quota_limit'),
                (3, 'cpu_weight'), (3, 'cpu_soft_priority'), (4, 'cpuset'), (5, 'memory_quota'), (5, 'memory_limit'),
                (6, 'min_cost'), (7, 'io_limit')) names (number, name)
            where name in (select word from pg_get_keywords()) order by number, name desc"""),
    /** Who may set which parameter: its name, the privilege, the grantee, and whether it may be passed on. */
    PARAMETER_PRIVILEGES(SINCE_15, """
            select quote_ident(parname), privilege_type, case grantee when 0 then 'PUBLIC' else quote_ident(pg_get_userbyid(grantee)) end,
                bool_or(is_grantable)
            from pg_parameter_acl, aclexplode(paracl) where grantee <> 10 group by 1, 2, 3 order by 1, 2, 3"""),
    /** Has a row if roles have password profiles. */
    PROFILES(CLOUDBERRY, "select from pg_class where oid = to_regclass('pg_catalog.pg_profile')"),
    /** The catalogs of further kinds of objects that pg_dump leaves out, as far as this release has them. */
    FURTHER_CATALOGS(
            CLOUDBERRY,
            "select relname from pg_class where relnamespace = 11 and relname in ('pg_task', 'pg_tag', 'gp_storage_server') order by 1"),
    IS_CLIENT(SINCE_12, "backend_type = 'client backend'", "true"),
    BYPASSES_ROW_SECURITY(SINCE_12, "rolbypassrls", "false"),
    NO_BYPASS(SINCE_12, " nobypassrls"),
    /** The tag of the other command that renames a function. */
    ALTER_ROUTINE(SINCE_12, "ALTER ROUTINE", "ALTER AGGREGATE"),

    // Storage
    FILE_NAME(GREENPLUM, "concat_ws(':', gp_segment_id, relfilenode)", "relfilenode"),
    /** One more argument about the row a of pg_attribute. It moves when that column alone is written to new files. */
    COLUMN_REWRITE(
            GREENPLUM_SINCE_7,
            ", (select e.xmin from pg_attribute_encoding e where (e.attrelid, e.attnum) = (a.attrelid, a.attnum))"),
    /** The relations that list an append-optimized table's files and its deleted rows. */
    APPEND_OPTIMIZED_HELPERS(
            GREENPLUM,
            "(select array[segrelid::regclass::text, visimaprelid::regclass::text] from pg_appendonly where relid = c.oid and segrelid <> 0)",
            "null"),
    /** Where the statements that wrote such a table are counted. Takes its list of files, as a name and as a literal. */
    MODIFICATION_COUNTS(GREENPLUM_6, "%s", "gp_dist_random(%2$s)"),
    /**
     * VACUUM passes over the files that the coordinator remembers as empty, and a COPY through the coordinator does not
     * tell it otherwise. Made to forget those of the table with this OID, it reads the counts from its catalog.
     * Forgetting fails if it remembers none, as after a restart, or if a writer has the table. Neither must stop the VACUUM.
     */
    FORGET_ROW_COUNTS(GREENPLUM_6, """
            do $$ begin if exists (select from pg_appendonly where relid = '%1$d') then
                perform gp_toolkit.__gp_remove_ao_entry_from_cache('%1$d');
            end if; exception when internal_error then null; end $$"""),
    /**
     * VACUUM asks the coordinator for its exclusive lock without waiting. But one who reads a leaf through its parent holds it
     * only on the segments, where VACUUM does wait, with every new reader behind it.
     */
    VACUUM_YIELDS(GREENPLUM, "set lock_timeout = '20ms'"),
    /** Has a row if VACUUM would compact a file of the table with this OID. */
    WORTH_COMPACTING(GREENPLUM_6, """
            select 1 from gp_toolkit.__gp_aovisimap_compaction_info('%d') where compaction_possible
              and current_setting('gp_appendonly_compaction')::bool and current_setting('gp_appendonly_compaction_threshold') <> '0' limit 1"""),
    /**
     * For each node that stores rows: its snapshot, and the transaction before which it has frozen the table with this OID. That
     * is left out where the snapshot alone tells what a query sees.
     */
    SNAPSHOTS(
            GREENPLUM,
            "select duet.local_snapshot()::text, duet.xid_number(relfrozenxid) from gp_dist_random('pg_class') where oid = '%d' order by gp_segment_id",
            "select txid_current_snapshot()::text, null::int"),
    /** Lets a hash table of some 500,000 entries stay in memory, until the transaction ends. */
    ROOM_FOR_HASHES(POSTGRESQL, "set local work_mem = '64MB'"),

    /** Of the row i of pg_index: how many of its columns are its key. */
    KEY_COLUMNS(SINCE_12, "i.indnkeyatts", "i.indnatts"),
    /** What the server demands of the rows of the partition with this OID, beyond its checks. */
    PARTITION_CONSTRAINT(SINCE_12, "pg_get_partition_constraintdef(%s)", "null"),
    /** What a relation is, if it is of a kind that Duet does not copy. Older releases lack these columns. */
    UNCOPIED_KIND(CLOUDBERRY, """
            case when c.relkind = 'd' then 'a directory table' when c.relkind <> 'm' then null
                when (to_jsonb(c) ->> 'relisdynamic')::boolean then 'a dynamic table'
                when (to_jsonb(c) ->> 'relisivm')::boolean then 'an incremental materialized view' end""", "null"),
    /** Of a row of pg_trigger, and with its AND. Those that maintain an incremental view are not marked as internal, and hold its OID. */
    MAINTAINS_NO_VIEW(CLOUDBERRY, "and tgname !~ '^IVM_trigger_'"),
    /**
     * Says of the materialized view with this OID that its rows need not be what its query gives. The server would otherwise skip
     * its next REFRESH, and answer queries from it.
     */
    EXPIRE_VIEW(CLOUDBERRY, """
            do $$ begin if to_regclass('pg_catalog.gp_matview_aux') is not null then
                set local allow_system_table_mods = on;
                update pg_catalog.gp_matview_aux set datastatus = 'e' where mvoid = '%d';
                set local allow_system_table_mods = off;
            end if; end $$"""),
    USING_ACCESS_METHOD(SINCE_12, " USING %s"),
    OVERRIDING_IDENTITIES(SINCE_12, " overriding system value"),
    DISTRIBUTION_POLICY(GREENPLUM, """
            (select array[policytype::text, numsegments::text,
                    (numsegments < (select count(distinct content) - 1 from gp_segment_configuration))::text,
                    case when policytype = 'p' then pg_get_table_distributedby(c.oid) end]
                from gp_distribution_policy where localoid = c.oid)""", "null"),

    // Partitions and inheritance
    /**
     * The columns of a relation's storage and partitions. Takes the fields of an external table x, the mark of a
     * partition key's operators, and the name of partition i.inhrelid.
     */
    STRUCTURE(GREENPLUM_6, """
            null as security,
            case c.relstorage when 'a' then 'ao_row' when 'c' then 'ao_column' end as access_method,
            c.relhasoids as has_oids,
            case when c.relstorage = 'x' then (select %s from pg_exttable x where x.reloid = c.oid) end as external,
            (select nullif(pg_get_partition_template_def(c.oid, false, false), '') from pg_partition
             where parrelid = c.oid and paristemplate limit 1) as templates,
            (select case p.parkind when 'r' then 'RANGE' when 'l' then 'LIST' end || ' (' || array_to_string(array(
                        select (select quote_ident(attname) from pg_attribute where attrelid = p.parrelid and attnum = k)
                        from unnest(p.paratts::int2[]) k), ', ') || ')'
             from pg_partition p
             where p.oid = (select (select paroid from pg_partition_rule where parchildrelid = i.inhrelid)
                            from pg_inherits i where i.inhparent = c.oid limit 1)) as partition_key,
            (select pg_get_partition_rule_def(oid) from pg_partition_rule where parchildrelid = c.oid) as bound,
            array(select r.parchildrelid::text from pg_partition_rule r
                  where r.parchildrelid = any (array(select inhrelid from pg_inherits where inhparent = c.oid))
                  order by r.parisdefault, r.parruleord, r.parname) as partitions""", """
            array['ROW_SECURITY', case when c.relrowsecurity then '' end,
                  'FORCED_ROW_SECURITY', case when c.relforcerowsecurity then '' end] as security,
            nullif((select amname from pg_am where oid = c.relam), 'heap') as access_method,
            false as has_oids, null as external, null as templates,
            case when c.relkind = 'p' then %2$s || pg_get_partkeydef(c.oid) end as partition_key,
            case when c.relispartition then pg_get_expr(c.relpartbound, c.oid) end as bound,
            case when c.relkind = 'p' then array(
                select i.inhrelid::text from pg_inherits i where i.inhparent = c.oid
                order by %3$s collate "C") end as partitions"""),
    IS_LOCKABLE(GREENPLUM_6, "c.relkind = 'r' and c.relstorage not in ('x', 'f')", "c.relkind in ('r', 'p')"),
    IS_PARTITIONED(
            GREENPLUM_6, "exists (select 1 from pg_partition where parrelid = c.oid offset 0)", "c.relkind = 'p'"),
    IS_PARTITION(
            GREENPLUM_6, "exists (select 1 from pg_partition_rule where parchildrelid = c.oid)", "c.relispartition"),
    /** True if this OID is a partition's, and otherwise false or null. */
    PARTITION(
            GREENPLUM_6,
            "(select true from pg_partition_rule where parchildrelid = %s)",
            "(select relispartition from pg_class where oid = %s)"),
    PARTITION_DEPTH(
            GREENPLUM_6,
            "coalesce((select (select parlevel + 1 from pg_partition p where p.oid = paroid) from pg_partition_rule where parchildrelid = c.oid), 0)",
            "relispartition::int"),
    /** The OID of the root above the relation with this OID, or else that OID. */
    ROOT_OF(GREENPLUM_6, """
            coalesce((select (select parrelid from pg_partition where oid = rr.paroid) from pg_partition_rule rr
                where rr.parchildrelid = nullif(%1$s, 0)), %1$s)""", "coalesce(pg_partition_root(%1$s)::oid, %1$s)"),
    /** A classic root gets this clause together with its partitions. */
    PARTITION_BY(SINCE_12, "%s"),
    /** Takes a partition and a free name. A classic one can change its schema, but not its name. */
    MOVE_PARTITION_ASIDE(
            GREENPLUM_6, "CREATE SCHEMA %2$s; ALTER TABLE %1$s SET SCHEMA %2$s", "ALTER TABLE %s RENAME TO %s"),
    /** Of constraint k. Whether a classic partition also counts its parent's check as its own depends on how it was made. */
    IS_INHERITED(
            GREENPLUM_6,
            "(not k.conislocal or k.coninhcount > 0 and (select true from pg_partition_rule where parchildrelid = k.conrelid) is true)",
            "not k.conislocal"),
    /** Of constraint k. A foreign key has a hidden twin on the same table for each partition that it refers to. */
    IS_NO_TWIN(
            SINCE_12,
            "k.conrelid is distinct from (select conrelid from pg_constraint where oid = k.conparentid)",
            "true"),
    /** Whether trigger t is a partition's copy of its parent's. */
    IS_CLONE(SINCE_13, "t.tgparentid <> 0", "(t.tgisinternal and t.tgconstraint = 0)"),
    /** The NO INHERIT checks of the named table that its segments may demand of a child all the same. */
    UNINHERITED_CHECKS(
            GREENPLUM_6,
            "select oid from pg_constraint where conrelid = to_regclass(?::text::cstring) and contype = 'c' and connoinherit"),

    // Columns, of the row a of pg_attribute, and types
    /** Takes an expression of the row e of pg_attribute_encoding. */
    COLUMN_ENCODING(
            GREENPLUM,
            "(select 'ENCODING (' || %s || ')' from pg_attribute_encoding e where e.attrelid = a.attrelid and e.attnum = a.attnum)",
            "null"),
    COLUMN_COMPRESSION(SINCE_14, "case a.attcompression when 'p' then 'pglz' when 'l' then 'lz4' end", "null"),
    COLUMN_GENERATION(SINCE_12, """
            case a.attgenerated when 's' then 'STORED' when 'v' then 'VIRTUAL' end as computed,
            case when a.attidentity <> '' then (
                select 'GENERATED ' || case a.attidentity when 'a' then 'ALWAYS' else 'BY DEFAULT' end
                    || ' AS IDENTITY (SEQUENCE NAME ' || d.objid::regclass || ')'
                from pg_depend d
                where d.refclassid = 'pg_class'::regclass and d.refobjid = a.attrelid and d.refobjsubid = a.attnum
                    and (d.classid = 'pg_class'::regclass) is true and d.deptype = 'i' and d.objid <> a.attrelid)
            end as identity""", "null as computed, null as identity"),
    /** The types that the row r of pg_range describes. */
    RANGE_TYPES(SINCE_14, "r.rngtypid, r.rngmultitypid", "r.rngtypid"),
    REGCLASS_ARGUMENT(GREENPLUM_6, "pg_catalog.textout(%s)", "%s"),

    // Sequences
    /** The named one's state, with its options under their classic names. */
    SEQUENCE_ROW(GREENPLUM_6, "%s s", """
            %s s, lateral (select seqtypid, seqincrement as increment_by, seqmin as min_value, seqmax as max_value,
                seqstart as start_value, seqcache as cache_value, seqcycle as is_cycled
                from pg_sequence where seqrelid = s.tableoid offset 0) options"""),
    /** The AS clause for that row. */
    SEQUENCE_TYPE(SINCE_12, "'AS ' || format_type(seqtypid, null) || ' '", "''"),

    // Row security
    IS_SECURED(SINCE_12, "relrowsecurity or relforcerowsecurity or c.oid in (select polrelid from pg_policy)", "false"),
    SECURITY_STAMP(
            SINCE_12,
            "relrowsecurity, relforcerowsecurity, (select string_agg(xmin::text, ' ') from pg_policy where polrelid = c.oid)",
            "null"),
    /** Whether the current role sees all rows of this table. */
    UNHIDDEN(SINCE_12, "row_security_active(%s) is not true", "true"),
    /** An arm of a CASE on pg_depend's classid. */
    TABLE_OF_POLICY(SINCE_12, "when 'pg_policy'::regclass then (select polrelid from pg_policy where oid = objid)"),

    // Expressions that the server evaluates
    /** Continues a query for the texts of those of the table with this OID: its statistics and its ancestors' keys. */
    MORE_CODE(
            SINCE_12,
            " union all select pg_get_statisticsobjdef(s.oid) from pg_statistic_ext s where stxrelid = %1$s"
                    + " union all select pg_get_partkeydef(relid) from pg_partition_ancestors(%1$s) where relid <> %1$s"),
    STATISTICS_OF(SINCE_12, "select oid from pg_statistic_ext where stxrelid = any (?::oid[])"),
    GENERATIONS_OF(
            SINCE_12,
            "select d.oid from pg_attrdef d join pg_attribute on (attrelid, attnum) = (adrelid, adnum) where adrelid = any (?::oid[]) and attgenerated <> ''"),
    /** Takes a text that is made from pg_statistic_ext's stored expressions. */
    OF_STATISTICS_EXPRESSIONS(SINCE_14, "%s", "''"),
    STATISTICS_TARGET(SINCE_13, "s.stxstattarget", "-1"),

    // Further parts of the query for what a load switches off
    GENERATION_RESTRAINTS(SINCE_12, """
            union all
            select false, 'pg_attribute set attgenerated = ', '''''', '''s''', format('(attrelid, attnum) = (%%s, %%s)', attrelid, attnum)
            from tables, pg_attribute where attrelid = id and attgenerated = 's'
              and columns = (select count(*) from pg_attribute where attrelid = id and attnum > 0 and not attisdropped and attgenerated <> 'v')"""),
    /** A published table refuses DELETE unless it has a replica identity. */
    PUBLICATION_RESTRAINTS(SINCE_12, """
            union all
            select true, 'pg_class set relreplident = ', '''f''', quote_literal(relreplident::text), 'oid = ' || oid::text from pg_class
            where oid = any (array(select id from tables)) and relkind = 'r' and relreplident <> 'f' and exists (select from pg_publication)
              and pg_get_replica_identity_index(oid) is null"""),

    // Publications
    VIA_ROOT_OPTION(SINCE_13, "', publish_via_partition_root = ' || pubviaroot::text", "''"),
    /** A published table's column list and row filter. Takes what follows them. */
    PUBLISHED_PART(SINCE_15, """
            || coalesce((select ' (' || string_agg(quote_ident(attname), ', ' order by attnum) || ')' from pg_attribute
                where attrelid = prrelid and attnum = any (prattrs::int2[])), '')
            || coalesce(' where (' || pg_get_expr(prqual, prrelid) || ')', '') || %s"""),
    PUBLISHED_SCHEMAS(SINCE_15, """
            select pubname::text, format('alter publication %%I add tables in schema %%s', pubname, pnnspid::regnamespace)
            from pg_publication_namespace join pg_publication p on p.oid = pnpubid order by 1, 2""");

    final Servers servers;
    final String theirs;
    final String others;

    Phrase(Servers servers, String theirs) {
        this(servers, theirs, "");
    }

    Phrase(Servers servers, String theirs, String others) {
        this.servers = servers;
        this.theirs = theirs;
        this.others = others;
    }
}
