select name, name, 'owner', format('alter %s owner to %I', name, pg_get_userbyid(owner)), null
from objects where owner is not null and not supplied
union all
select subject, subject, aspect, format('comment on %s is %L', target, description),
    format('comment on %s is null', target)
from (
    select name, 'comment', name, d.description
    from objects o join (
        select classoid, objoid, description from pg_description where objsubid = 0
        union all select classoid, objoid, description from pg_shdescription) d
        on (d.classoid, d.objoid) = (o.classid, o.oid)
    where not supplied
    union all
    select name, 'comment on ' || quote_ident(attname), format('column %s.%I', identity, attname), d.description
    from objects o join pg_type t on (t.tableoid, t.oid) = (o.classid, o.oid)
        join pg_attribute a on a.attrelid = t.typrelid
        join pg_description d on (d.classoid, d.objoid, d.objsubid) = ('pg_class'::regclass, a.attrelid, a.attnum)
    where not supplied
    union all
    select name, 'comment on ' || quote_ident(conname), format('constraint %I on domain %s', conname, identity),
        d.description
    from objects o join pg_constraint c on ('pg_type'::regclass, c.contypid) = (o.classid, o.oid)
        join pg_description d on (d.classoid, d.objoid) = (c.tableoid, c.oid)
    where not supplied
) comments (subject, aspect, target, description)
