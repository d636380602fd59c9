select name from objects
union all select 'role ' || quote_ident(rolname) from pg_roles
