alter event trigger watch enable;
revoke set on parameter log_statement from etl;
revoke execute on function pg_catalog.pg_reload_conf() from etl;
alter extension cube update;
