-- The parts of a definition that can be altered in place.
, domains as (
    select o.name, o.identity, t.oid, t.typname, t.typnotnull, t.typdefaultbin
    from objects o join pg_type t on (t.tableoid, t.oid) = (o.classid, o.oid)
    where t.typtype = 'd' and not o.supplied
), options (classid, oid, options) as (
    select tableoid, oid, fdwoptions from pg_foreign_data_wrapper
    union all select tableoid, oid, srvoptions from pg_foreign_server
)
select name, name, 'default', format('alter domain %s set default %s', identity, ${operators typdefaultbin} || pg_get_expr(typdefaultbin, 0)),
    format('alter domain %s drop default', identity)
from domains where typdefaultbin is not null
union all
select name, name, 'not null', coalesce((
        -- Since PostgreSQL 17 it has a name.
        select format('alter domain %s add constraint %I not null', identity, conname) from pg_constraint
        where contypid = domains.oid and contype = 'n' and conname <> (typname || '_not_null')::name),
        format('alter domain %s set not null', identity)),
    format('alter domain %s drop not null', identity)
from domains where typnotnull
union all
select name, name, 'constraint ' || quote_ident(conname),
    format('alter domain %s add constraint %I %s', identity, conname, ${operators c.conbin} || pg_get_constraintdef(c.oid)),
    format('alter domain %s drop constraint %I', identity, conname)
from domains d join pg_constraint c on c.contypid = d.oid and c.contype = 'c'
union all
select name, name, 'option ' || quote_ident(option_name),
    format('alter %s options (add %I %L)', name, option_name, option_value),
    format('alter %s options (drop %I)', name, option_name)
from objects join options using (classid, oid), pg_options_to_table(options.options)
where not supplied
union all
select name, name, 'version', format('alter %s version %L', name, srvversion), format('alter %s version null', name)
from objects o join pg_foreign_server s on (s.tableoid, s.oid) = (o.classid, o.oid)
where srvversion is not null
union all
select name, name, aspect, format('alter %s %s', name, clause), null
from objects o join pg_extension e on (e.tableoid, e.oid) = (o.classid, o.oid)
    join pg_namespace n on n.oid = e.extnamespace,
    lateral (values ('version', 'update to ' || quote_literal(extversion)),
        ('schema', 'set schema ' || quote_ident(nspname))) v (aspect, clause)
