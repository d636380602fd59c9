select name from objects
union all select 'role ' || quote_ident(rolname) from pg_roles
union all select name from catalogs
