select '', 'schema ' || quote_ident(nspname), '',
    format('create schema %I authorization %I', nspname, pg_get_userbyid(nspowner)), null
from pg_namespace n
where nspname !~ '^(duet(_dropped_[0-9]+)?$|pg_)'
    and not exists (select 1 from pg_depend d where (d.classid, d.objid, d.deptype) = (n.tableoid, n.oid, 'e'))
order by nspname
